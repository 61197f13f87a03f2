/* A part: one rank's share of a partitioned field, which is imaged in place. Each node has a box:
 * the points that are nearer to it than to any other. Inside it, log T is the triquadratic through
 * the node's 3x3x3 neighbourhood. That needs one ghost layer, and gives the same numbers however
 * the field is partitioned. Every result is then a maximum over the boxes, which one reduction
 * combines. */
#ifndef ITL_FIELD_PARTS_PART_H
#define ITL_FIELD_PARTS_PART_H

#include "field/grid/block.h"
#include "runtime/pool/extent.h"

enum {
    ITL_MAP_SIDE = 32
};

struct itl_rank_part {
    const isitl_field *field;
    itl_block *block;         /* has no nodes, only the coordinates, cell sizes and ceiling */
    itl_grid grid;            /* with one ghost layer, except at the whole field's faces */
    int32_t first[3], end[3]; /* the nodes that are its own */
    double low[3], high[3];   /* the whole field's outermost nodes */
    itl_grid_survey survey;   /* of the whole field, without `hottest` */
    float *hottest[3];        /* of this part */
    int32_t hot_first[3], hot_end[3]; /* its own nodes that lie next to the coldest level */

    const double *levels;
    int32_t level_count;
    double peak, peak_at[3], keyhole_depth;
    itl_extent extents[ISITL_MAX_LEVELS];

    /* The free surface over the coldest level's box. Gas has the temperature of the metal below. */
    double heights[ITL_MAP_SIDE * ITL_MAP_SIDE], surface_logs[ITL_MAP_SIDE * ITL_MAP_SIDE];
};

/* ---- reduction.c: every rank calls these together ---- */

/* Combines values over the ranks, unless one has failed. For a whole field it does nothing. */
isitl_status itl_field_combine(const isitl_field *field, isitl_reduction reduction, double *values,
                               size_t count, isitl_error *error);

/* Ends a public call on a field. A failure on any rank becomes one on all. */
isitl_status itl_field_agree(const isitl_field *field, isitl_status status, isitl_error *error);

/* ---- part.c: every rank calls this together ---- */

/* Surveys the whole field. Particles are first put on a grid around `level`, or with 0 around all
 * that is warm. */
isitl_status itl_part_survey(itl_rank_part *part, const isitl_field *field, double level,
                             itl_arena *arena, isitl_error *error);

/* ---- part_particles.c ---- */

/* The nodes of a lattice common to all ranks that lie in or next to this one's box. */
isitl_status itl_part_lattice(const isitl_field *field, double level, itl_grid *grid,
                              itl_arena *arena, isitl_error *error);

/* ---- part_measure.c ---- */

/* As itl_block_build, and it measures the peak, the levels and the free surface as well. */
isitl_status itl_part_build(const isitl_field *field, const double *levels, int32_t count,
                            itl_block *block, itl_arena *arena, isitl_error *error);

/* ---- part_sample.c ---- */

/* Rotates a direction from pool coordinates to the host's. */
void itl_part_direction(const itl_rank_part *part, const double in_pool[3], double direction[3]);

/* Reflects a point in host coordinates, and a direction unless NULL, in the symmetry plane. False
 * if the field has none. */
bool itl_part_reflect(const itl_rank_part *part, double point[3], double direction[3]);

/* Finds the nearest point of the data, and its node. Returns 3 if this rank owns that node, 2 if it
 * owns only its x and y, and less otherwise. */
int itl_part_locate(const itl_rank_part *part, const double in_pool[3], double point[3],
                    int32_t node[3]);

void itl_map_place(const itl_rank_part *part, double row, double column, double point[2]);

/* This rank's share of itl_block_cast and itl_block_height: the largest over the ranks is the
 * whole. */
void itl_part_cast(const itl_rank_part *part, const double origin[3], const double direction[3],
                   const double *log_levels, int32_t count, double *distances);
double itl_part_height(const itl_rank_part *part, double x, double y);

/* ---- part_boxes.c: one node's box. Points are in host coordinates. ---- */

typedef struct {
    double low[3], high[3];
    double nodes[3][3], factors[3][3];
    float logs[27], hottest;
} itl_box;

/* The faces of a node's box along one axis. */
void itl_box_faces(const itl_rank_part *part, int axis, int32_t node, double *low, double *high);

/* The node whose box holds a place, or else the nearer end of the grid. */
int32_t itl_box_at(const itl_rank_part *part, int axis, double place);

/* False if there is no metal around the node. */
bool itl_box_build(const itl_rank_part *part, const int32_t node[3], itl_box *box);
double itl_box_sample(const itl_box *box, const double point[3]);

typedef struct {
    double origin[3], direction[3];
} itl_line;

/* The interval of a line inside the box between two corners. False if it misses the box. */
bool itl_line_clip(const itl_line *line, const double low[3], const double high[3], double span[2]);

/* The largest multiple of the direction, within `span`, at which the box reaches the level, or
 * -infinity. */
double itl_box_cross(const itl_box *box, const itl_line *line, const double span[2],
                     double log_level);

#endif
