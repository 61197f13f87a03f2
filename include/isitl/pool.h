/* A pool: one thread's prediction from a model, and everything that can be asked of it.
 *
 * isitl_pool_create is the last allocation. Pool coordinates have their origin under the beam at
 * the substrate surface, x along the scan and z up. Points and vectors are in host coordinates,
 * which are the same until isitl_pool_place. `level` is an index into the model's levels.
 */
#ifndef ISITL_POOL_H
#define ISITL_POOL_H

#include <isitl/field.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_MESH_VERTICES = 2 + 47 * 33,
    ISITL_MESH_TRIANGLES = 2 * 47 * 32
};

typedef struct isitl_pool isitl_pool;

/* Only a point that is inside has a temperature. The others get NaN, unless clamping or the whole
 * field is on. */
typedef enum isitl_region {
    ISITL_INSIDE = 0, /* between the coldest and the hottest level */
    ISITL_COLDER = 1,
    ISITL_HOTTER = 2,
    ISITL_GAS = 3
} isitl_region;

/* The model must outlive the pool. */
ISITL_API isitl_status isitl_pool_create(const isitl_model *model, isitl_pool **pool,
                                         isitl_error *error);

/* The same in the caller's memory, of which it needs exactly isitl_pool_memory bytes. */
ISITL_API size_t isitl_pool_memory(const isitl_model *model);
ISITL_API isitl_status isitl_pool_create_in(const isitl_model *model, void *memory, size_t size,
                                            isitl_pool **pool, isitl_error *error);

ISITL_API void isitl_pool_destroy(isitl_pool *pool);

/* `inputs` are in the model's order. After a failure the pool holds no prediction. */
ISITL_API isitl_status isitl_pool_predict(isitl_pool *pool, const double *inputs, int32_t count,
                                          isitl_error *error);

/* Sets the plate's temperature for later predictions whose inputs leave it out. It fails for a
 * model that cannot answer for this preheat, or that has it among its required inputs. */
ISITL_API isitl_status isitl_pool_set_preheat(isitl_pool *pool, double preheat, isitl_error *error);

/* Puts the pool's origin at `position`, scanning anticlockwise from +x by `heading`. */
ISITL_API isitl_status isitl_pool_place(isitl_pool *pool, const double position[3], double heading,
                                        isitl_error *error);

/* When on, hotter points get the hottest level's temperature, and colder ones and gas
 * the coldest. */
ISITL_API void isitl_pool_set_clamping(isitl_pool *pool, int32_t on);

/* When on, all metal has a temperature: up to the peak inside the hottest level, and down to the
 * preheat outside the coldest, by joining the solution for conduction. Gas gets NaN, or with
 * clamping the preheat. Regions do not change. It applies at once to every call that gives
 * temperatures or their derivatives, and to isitl_pool_save. Nested recipe only. */
ISITL_API isitl_status isitl_pool_set_whole_field(isitl_pool *pool, int32_t on, isitl_error *error);

/* Whether the inputs, or a material's properties, lay outside those of training. */
ISITL_API int32_t isitl_pool_extrapolated(const isitl_pool *pool);

/* NaN where the model has none: the paper recipe has neither, and a keyhole needs a
 * free surface. */
ISITL_API double isitl_pool_peak(const isitl_pool *pool);
ISITL_API double isitl_pool_keyhole_depth(const isitl_pool *pool);

/* The power that stays in the metal, the height of the solid bead above the plate, and the standard
 * deviation of the keyhole's depth in time. Only a material's model has them; others give NaN. */
ISITL_API double isitl_pool_absorbed_power(const isitl_pool *pool);
ISITL_API double isitl_pool_bead_height(const isitl_pool *pool);
ISITL_API double isitl_pool_keyhole_fluctuation(const isitl_pool *pool);

/* The share of the pool's pixels where a hotter surface lay outside a colder one, before repair. */
ISITL_API double isitl_pool_penetration(const isitl_pool *pool);

/* ---- Sizes, indexed by isitl_dimension. A level that is not reached has size 0. ----
 *
 * The nested recipe predicts them directly, so they match the mesh only to within the model's
 * error. */

ISITL_API isitl_status isitl_pool_size(const isitl_pool *pool, int32_t level, double sizes[3],
                                       isitl_error *error);

/* 90% intervals, for what isitl_model_reference says. Nested recipe only. */
ISITL_API isitl_status isitl_pool_size_interval(const isitl_pool *pool, int32_t level,
                                                double low[3], double high[3], isitl_error *error);

/* The same for the keyhole's depth, or NaN with no free surface. */
ISITL_API isitl_status isitl_pool_keyhole_interval(const isitl_pool *pool, double *low,
                                                   double *high, isitl_error *error);

/* Of the metal hotter than the level. */
ISITL_API isitl_status isitl_pool_volume(const isitl_pool *pool, int32_t level, double *volume,
                                         isitl_error *error);

/* ---- The field. `points` is [count][3]; `regions` holds isitl_region and may be NULL. ---- */

ISITL_API isitl_status isitl_pool_temperature(const isitl_pool *pool, const double *points,
                                              int64_t count, double *temperatures, uint8_t *regions,
                                              isitl_error *error);

/* The same on the host's own layout. `coordinates` has the first x, y and z. Strides are
 * in bytes. */
ISITL_API isitl_status isitl_pool_temperature_strided(const isitl_pool *pool, isitl_scalar type,
                                                      const void *const coordinates[3],
                                                      int64_t point_stride, int64_t count,
                                                      void *temperatures, int64_t stride,
                                                      uint8_t *regions, isitl_error *error);

/* The same on a rectilinear grid; the results are [z][y][x]. */
ISITL_API isitl_status isitl_pool_temperature_grid(const isitl_pool *pool, const int64_t counts[3],
                                                   const double *x, const double *y,
                                                   const double *z, double *temperatures,
                                                   uint8_t *regions, isitl_error *error);

/* The same for arrays on the device of the context's backend. It is queued on `stream`, or with
 * NULL on the thread's own, and the pool may change at once. A point that is not finite gets
 * NaN. */
ISITL_API isitl_status isitl_pool_temperature_device(const isitl_pool *pool, isitl_scalar type,
                                                     const void *points, int64_t count,
                                                     void *temperatures, uint8_t *regions,
                                                     void *stream, isitl_error *error);

/* Makes later work on `stream` wait for all that is now queued on `awaited`, for hosts that fill
 * the points on one stream and query on another without linking CUDA. NULL is the thread's own. */
ISITL_API isitl_status isitl_pool_wait_for_stream(const isitl_pool *pool, void *stream,
                                                  void *awaited, isitl_error *error);

/* `gradients` is [count][3], in K/m. Outside it is NaN, or 0 with clamping. */
ISITL_API isitl_status isitl_pool_gradient(const isitl_pool *pool, const double *points,
                                           int64_t count, double *gradients, isitl_error *error);

/* A level as a surface, open at the top: [ISITL_MESH_VERTICES][3] and, unless NULL,
 * [ISITL_MESH_TRIANGLES][3] with outward normals. Fails for a level that is not reached. */
ISITL_API isitl_status isitl_pool_mesh(const isitl_pool *pool, int32_t level, double *vertices,
                                       int32_t *triangles, isitl_error *error);

/* Writes the field on a grid around the coldest level, in pool coordinates, as isitl_field_save
 * does, with a `region` for each node. `cell` may be 0 for a fortieth of the width. This
 * allocates. */
ISITL_API isitl_status isitl_pool_save(const isitl_pool *pool, const char *path, double cell,
                                       isitl_error *error);

/* Writes the mesh of each level that is reached as VTK's polydata (.vtp) or Wavefront objects
 * (.obj). This allocates. */
ISITL_API isitl_status isitl_pool_save_mesh(const isitl_pool *pool, const char *path,
                                            isitl_error *error);

/* ---- Derivatives. These predict nearby settings and then restore the pool. ---- */

/* `derivatives` is [inputs][3]: of each size, with respect to each input that the prediction was
 * given. */
ISITL_API isitl_status isitl_pool_size_derivatives(isitl_pool *pool, int32_t level,
                                                   double *derivatives, isitl_error *error);

/* `derivatives` is [inputs][count]: of the temperature at each point. */
ISITL_API isitl_status isitl_pool_temperature_derivatives(isitl_pool *pool, const double *points,
                                                          int64_t count, double *derivatives,
                                                          isitl_error *error);

/* The solidification front, at each vertex of a level's mesh: `front` is [ISITL_MESH_VERTICES][3]
 * with the gradient G (K/m), the growth rate R (m/s) and the cooling rate G R (K/s). R is negative
 * where the metal is melting, and all are NaN in gas. It needs a setting named speed, and uses one
 * named time. */
ISITL_API isitl_status isitl_pool_solidification(isitl_pool *pool, int32_t level, double *vertices,
                                                 double *front, isitl_error *error);

/* Writes the vertices at which the metal is freezing as CSV, with those three. This allocates. */
ISITL_API isitl_status isitl_pool_save_solidification(isitl_pool *pool, int32_t level,
                                                      const char *path, isitl_error *error);

ISITL_END_DECLS
#endif
