/* The transforms are small, since the latent vector has only 32 numbers to encode them in. */
#include "surrogate/paper/augment.h"

#include "runtime/pool/surfaces.h"

isitl_status itl_augmenter_init(itl_augmenter *augmenter, const itl_imaging *imaging,
                                const float *images, int32_t count, itl_arena *arena,
                                isitl_error *error)
{
    const itl_window *window = &imaging->window;
    const itl_imaging one_level = {
        .recipe = ISITL_RECIPE_PAPER, .level_count = 1, .window = *window};
    augmenter->images = images;
    for (int axis = 0; axis < 2; axis++)
        augmenter->beam[axis] =
            -window->low[axis] / (window->high[axis] - window->low[axis]) * ITL_SIDE - 0.5;
    ITL_NEW(augmenter->squares, (size_t)count * ITL_PIXELS, arena, error);
    memcpy(augmenter->squares, images, (size_t)count * ITL_PIXELS * sizeof(float));
    for (size_t i = 0; i < (size_t)count; i++)
        itl_surfaces_from_depths(&(itl_surfaces){.imaging = &one_level},
                                 augmenter->squares + i * ITL_PIXELS);
    return ISITL_OK;
}

static float bilinear(const float *image, float row, float column)
{
    const float last = ITL_SIDE - 1.001f;
    row = ITL_MIN(ITL_MAX(row, 0), last);
    column = ITL_MIN(ITL_MAX(column, 0), last);
    const int32_t i = (int32_t)row, j = (int32_t)column;
    const float *near = image + (ptrdiff_t)i * ITL_SIDE + j, *far = near + ITL_SIDE;
    const float along = row - (float)i, across = column - (float)j;
    return (1 - along) * (near[0] + across * (near[1] - near[0])) +
           along * (far[0] + across * (far[1] - far[0]));
}

static double uniform_within(itl_random *random, double limit)
{
    return itl_random_between(random, -limit, limit);
}

/* A reflection across the scan, a rotation and a scaling about the beam, and a translation. The
 * paper does not name the scaling. It shows the decoder pools beyond the trained range, and the
 * smaller ones of hotter levels. */
static void transform(const itl_augmenter *augmenter, const float *squares, itl_random *random,
                      float *image)
{
    const double angle = uniform_within(random, 0.02),
                 growth = itl_random_between(random, -0.45, 0.15);
    const double flip = uniform_within(random, 1) < 0 ? -1 : 1;
    const double along = exp(-growth + uniform_within(random, 0.04));
    const double across = flip * exp(-growth / 2 + uniform_within(random, 0.04));
    const float depth = (float)exp(growth + uniform_within(random, 0.04));
    const float map[2][2] = {{(float)(along * cos(angle)), (float)(-along * sin(angle))},
                             {(float)(across * sin(angle)), (float)(across * cos(angle))}};
    const float beam[2] = {(float)augmenter->beam[0], (float)augmenter->beam[1]};
    const float from[2] = {beam[0] + (float)uniform_within(random, 0.2),
                           beam[1] + (float)uniform_within(random, 0.2)};
    for (int32_t row = 0; row < ITL_SIDE; row++)
        for (int32_t column = 0; column < ITL_SIDE; column++) {
            const float x = (float)row - beam[0], y = (float)column - beam[1];
            const float square = bilinear(squares, from[0] + map[0][0] * x + map[0][1] * y,
                                          from[1] + map[1][0] * x + map[1][1] * y);
            *image++ = square > 0 ? depth * sqrtf(square) : 0;
        }
}

void itl_augmented_example(const void *source, int32_t index, itl_random *random,
                           const itl_example *example)
{
    const itl_augmenter *augmenter = source;
    const size_t start = (size_t)index * ITL_PIXELS;
    if (uniform_within(random, 1) < 0)
        memcpy(example->input, augmenter->images + start, ITL_PIXELS * sizeof(float));
    else
        transform(augmenter, augmenter->squares + start, random, example->input);
    memcpy(example->target, example->input, ITL_PIXELS * sizeof(float));
}
