/* A table of points, with columns x, y and z, and a pool's temperatures at them. */
#ifndef ISITL_POINT_TABLE_H
#define ISITL_POINT_TABLE_H

#include <isitl/pool.h>
#include <isitl/table.h>

ISITL_BEGIN_DECLS

typedef struct isitl_point_table isitl_point_table;

/* A bare number is in metres. If every point but the origin would then lie half a metre or more
 * from the beam, the table is refused as lacking its unit. */
ISITL_API isitl_status isitl_point_table_load(const isitl_context *context, const char *path,
                                              isitl_point_table **table, isitl_error *error);
ISITL_API void isitl_point_table_destroy(isitl_point_table *table);

ISITL_API int64_t isitl_point_table_count(const isitl_point_table *table);

/* [count][3], in metres. */
ISITL_API const double *isitl_point_table_points(const isitl_point_table *table);

/* isitl_pool_temperature at the points, with a warning if none lies in the pool. */
ISITL_API isitl_status isitl_point_table_predict(const isitl_point_table *table,
                                                 const isitl_pool *pool, double *temperatures,
                                                 uint8_t *regions, isitl_error *error);

/* The same as CSV with the columns x, y, z, temperature and region, to a file or to a callback. */
ISITL_API isitl_status isitl_point_table_save(const isitl_point_table *table,
                                              const isitl_pool *pool, const char *path,
                                              isitl_error *error);
ISITL_API isitl_status isitl_point_table_write(const isitl_point_table *table,
                                               const isitl_pool *pool, isitl_write_fn write,
                                               void *user, isitl_error *error);

/* "inside", "colder", "hotter" or "gas", as in that table, or NULL. */
ISITL_API const char *isitl_region_name(isitl_region region);

ISITL_END_DECLS
#endif
