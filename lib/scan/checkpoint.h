/* A run's state at the end of a layer, in a file from which a later run can resume.
 *
 * The file is a cache, for one version of the library on one kind of machine. It has the heat and
 * the report so far. The part's shape is rebuilt from the path.
 */
#ifndef ITL_SCAN_CHECKPOINT_H
#define ITL_SCAN_CHECKPOINT_H

#include "scan/part/part.h"

typedef struct {
    const itl_timeline *timeline;
    itl_part *part;
    uint64_t fingerprint;
    size_t first_layer;  /* of the report */
    size_t saved_layers; /* how far the file has come */
} itl_checkpoint;

/* Restores the scan's checkpoint, if there is one that ends by `first_needed_layer` and reports on
 * the chosen layers before its end. `layer` gets the one to go on from. */
isitl_status itl_checkpoint_resume(itl_checkpoint *checkpoint, size_t first_needed_layer,
                                   size_t *layer, isitl_error *error);

/* The state before `end_layer`, unless the file has come farther. */
isitl_status itl_checkpoint_save(itl_checkpoint *checkpoint, size_t end_layer, isitl_error *error);

#endif
