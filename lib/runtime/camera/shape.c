/* The shape of a predicted map: its ellipse, where it is cut, its image and its surface. */
#include "runtime/camera/depth.h"

#include "runtime/core/numeric.h"

const float *isitl_depth_map(const isitl_depth *depth, isitl_map map)
{
    return depth && (map == ISITL_MELT_DEPTH || map == ISITL_KEYHOLE_DEPTH) ? depth->maps[map]
                                                                            : NULL;
}

itl_run itl_depth_measure(const isitl_depth *depth, const float *map, double sizes[3])
{
    const itl_optics *optics = &depth->view.optics;
    const itl_moments m = depth->view.kernels->moments(optics->side, map, depth->view.seen,
                                                       itl_footprint_depth(depth));
    sizes[0] = sizes[1] = 0;
    sizes[2] = m.deepest;
    if (!m.count)
        return m.rows;
    /* Each pixel is a unit square, whose own variance is a twelfth. */
    const double n = m.count, x = m.x / n, y = m.y / n, xy = m.xy / n - x * y;
    const double xx = m.xx / n - x * x + 1.0 / 12, yy = m.yy / n - y * y + 1.0 / 12;
    /* The length is the axis that lies nearer to the scan. */
    const double mean = (xx + yy) / 2,
                 spread = copysign(sqrt(itl_square(xx - mean) + xy * xy), xx - yy);
    sizes[0] = 4 * optics->pixel_size * sqrt(mean + spread);
    sizes[1] = 4 * optics->pixel_size * sqrt(mean - spread);
    return m.rows;
}

static bool molten_at(const isitl_depth *depth, int32_t row, int32_t column)
{
    return depth->maps[ISITL_MELT_DEPTH][(size_t)row * depth->view.optics.side + column] >
           itl_footprint_depth(depth);
}

/* Whether most of the pool's outermost row on one side has a neighbour that was not seen. */
static bool side_is_cut(const isitl_depth *depth, int32_t row, int32_t outward)
{
    const int32_t next = row + outward;
    const itl_run own = depth->view.seen[row];
    const itl_run outer =
        next >= 0 && next < depth->view.optics.side ? depth->view.seen[next] : (itl_run){0, 0};
    int32_t balance = 0;
    for (int32_t column = own.first; column < own.end; column++)
        if (molten_at(depth, row, column))
            balance += column < outer.first || column >= outer.end ? 1 : -1;
    return balance > 0;
}

int32_t itl_depth_cuts(const isitl_depth *depth, itl_run rows)
{
    if (rows.first == rows.end)
        return 0;
    bool leaves = false;
    for (int32_t row = rows.first; row < rows.end; row++) {
        const itl_run run = depth->view.seen[row];
        leaves |= run.first < run.end &&
                  (molten_at(depth, row, run.first) || molten_at(depth, row, run.end - 1));
    }
    return (leaves ? ISITL_LENGTH_CUT : 0) |
           (side_is_cut(depth, rows.end - 1, 1) || side_is_cut(depth, rows.first, -1)
                ? ISITL_WIDTH_CUT
                : 0);
}

isitl_status isitl_depth_project(const isitl_depth *depth, isitl_map map, float *pixels,
                                 isitl_error *error)
{
    ITL_REQUIRE(isitl_depth_map(depth, map) && pixels, error);
    const int32_t side = depth->view.optics.side, columns = depth->camera->columns;
    if (depth->flags & (ISITL_REFUSED | ISITL_NO_POOL)) {
        for (size_t i = 0; i < itl_camera_pixels(depth->camera); i++)
            pixels[i] = depth->maps[map][0];
        return ISITL_OK;
    }
    const itl_affine to_camera = itl_view_affine(&depth->view),
                     to_window = itl_affine_inverse(&to_camera);
    depth->view.kernels->warp(&(itl_image){depth->maps[map], side, side, side}, &to_window, columns,
                              depth->camera->rows, pixels);
    const float least = itl_footprint_depth(depth);
    for (int32_t row = 0; row < depth->camera->rows; row++, pixels += columns) {
        const itl_run inside = itl_affine_run(&to_window, row, columns, (int32_t[]){side, side});
        for (int32_t i = 0; i < inside.first; i++)
            pixels[i] = pixels[i] > least ? NAN : 0;
        for (int32_t i = inside.end; i < columns; i++)
            pixels[i] = pixels[i] > least ? NAN : 0;
    }
    return ISITL_OK;
}

isitl_status isitl_depth_mesh(const isitl_depth *depth, isitl_map map, double *vertices,
                              int32_t *triangles, int32_t *triangle_count, isitl_error *error)
{
    ITL_REQUIRE(isitl_depth_map(depth, map) && vertices && (!triangles || triangle_count), error);
    if (depth->flags & ISITL_REFUSED)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "there is no surface, since the last frame gave no result");
    const int32_t side = depth->view.optics.side;
    const double pixel = depth->view.optics.pixel_size, centre = (side - 1) / 2.0;
    int32_t count = 0;
    for (int32_t row = 0, at = 0; row < side; row++)
        for (int32_t column = 0; column < side; column++, at++) {
            const double vertex[3] = {(column - centre) * pixel, (row - centre) * pixel,
                                      0 - depth->maps[map][at]};
            memcpy(vertices + 3 * (size_t)at, vertex, sizeof vertex);
            if (!triangles || !row || !column ||
                !(molten_at(depth, row, column) || molten_at(depth, row - 1, column) ||
                  molten_at(depth, row, column - 1) || molten_at(depth, row - 1, column - 1)))
                continue;
            const int32_t pair[6] = {at - side - 1, at - side, at, at - side - 1, at, at - 1};
            memcpy(triangles + 3 * (size_t)count, pair, sizeof pair);
            count += 2;
        }
    if (triangle_count)
        *triangle_count = count;
    return ISITL_OK;
}
