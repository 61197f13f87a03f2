/* Following the melt of linear conduction on a lattice, from one time to the next.
 *
 * Only tiles that hold melt, those beside them and those under the beam are evaluated. The
 * temperature falls with depth, so each is evaluated only as far down as it is molten.
 */
#ifndef ITL_SCAN_SOLIDIFICATION_MELT_H
#define ITL_SCAN_SOLIDIFICATION_MELT_H

#include "scan/rows.h"
#include "scan/solidification/lattice.h"
#include "scan/solidification/tiles.h"

typedef struct itl_lattice_melt itl_lattice_melt;

/* `rise` is from the plate's temperature to the liquidus. Each melting goes to `rows` as it ends.
 */
isitl_status itl_lattice_melt_create(const itl_heat_history *history, double rise,
                                     itl_result_rows *rows, itl_arena *arena,
                                     itl_lattice_melt **melt, isitl_error *error);

/* Starts at a time when nothing is molten, or is taken to be. */
isitl_status itl_lattice_melt_start(itl_lattice_melt *melt, itl_lattice lattice, double time,
                                    const itl_segment *beam, isitl_error *error);

/* Moves on to a later time. `beam` is the segment that has been on since the last, or NULL. */
isitl_status itl_lattice_melt_advance(itl_lattice_melt *melt, double time, const itl_segment *beam,
                                      isitl_error *error);

bool itl_lattice_melt_is_frozen(const itl_lattice_melt *melt);

#endif
