/* Writing a grid, in each format. */
#ifndef ITL_FIELD_FILES_SAVING_H
#define ITL_FIELD_FILES_SAVING_H

#include "field/field.h"

/* `regions` is [z][y][x], or NULL. */
isitl_status itl_write_hdf5_field(const isitl_field *field, const uint8_t *regions,
                                  const char *path, isitl_error *error);

/* In the format that the path's ending names. `regions`, unless NULL, are a predicted pool's. */
isitl_status itl_field_save(const isitl_field *field, const uint8_t *regions, const char *path,
                            isitl_error *error);

#endif
