/* A heat history as bytes, of which it takes only as many as it is using. */
#ifndef ITL_SCAN_PACKING_H
#define ITL_SCAN_PACKING_H

#include "runtime/history/history.h"

/* The most that a history with this capacity for puffs can take. */
size_t itl_most_packed_bytes(int32_t puffs);

/* Returns their number. */
size_t itl_pack_history(const itl_heat_history *history, char *bytes);

/* Into a history whose medium is set. False, with nothing changed, if they cannot be one's. */
bool itl_unpack_history(const char *bytes, size_t size, itl_heat_history *history);

#endif
