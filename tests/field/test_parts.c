/* A field divided between ranks, with threads standing in for them. */
#include "fixtures.h"

#include "runtime/core/random.h"
#include "surrogate/imaging/dataset.h"

#include <pthread.h>

enum {
    MAX_RANKS = 8
};

static const double levels[] = {1200, 1700, 2400};

typedef struct {
    const sampled *whole;
    isitl_recipe recipe;
    bool particles;
    int splits[3], ghosts;

    pthread_barrier_t barrier;
    double *offers[MAX_RANKS];
    long calls, values;
} world;

typedef struct {
    world *world;
    int number;
    isitl_status status;
    isitl_error error;
    isitl_dataset *dataset;
} rank;

static int rank_count(const world *w)
{
    return w->splits[0] * w->splits[1] * w->splits[2];
}

static int32_t reduce(void *user, isitl_reduction reduction, double *values, int32_t count)
{
    const rank *r = user;
    world *w = r->world;
    w->offers[r->number] = values;
    pthread_barrier_wait(&w->barrier);
    for (int other = 1; r->number == 0 && other < rank_count(w); other++)
        for (int32_t i = 0; i < count; i++)
            values[i] = reduction == ISITL_REDUCE_SUM ? values[i] + w->offers[other][i]
                                                      : fmax(values[i], w->offers[other][i]);
    pthread_barrier_wait(&w->barrier);
    if (r->number) {
        memcpy(values, w->offers[0], count * sizeof *values);
    } else {
        w->calls++;
        w->values += count;
    }
    pthread_barrier_wait(&w->barrier);
    return 0;
}

/* A particle near each metal node, but only those within the ghosts' reach of the box. */
static isitl_status set_particles(const sampled *s, const double low[3], const double high[3],
                                  isitl_field *field, itl_arena *arena, isitl_error *failure)
{
    const int64_t size = s->counts[0] * s->counts[1] * s->counts[2];
    double (*particles)[4] = itl_allocate(arena, size, sizeof *particles);
    itl_random random = itl_random_stream(1, 0, 0);
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++) {
        const int64_t index[3] = {i % s->counts[0], i / s->counts[0] % s->counts[1],
                                  i / s->counts[0] / s->counts[1]};
        double *p = particles[count];
        bool near = true;
        for (int axis = 0; axis < 3; axis++) {
            p[axis] = s->origin[axis] + s->cell * ((double)index[axis] +
                                                   itl_random_between(&random, -0.2, 0.2) *
                                                       (index[axis] % (s->counts[axis] - 1) > 0));
            near &= p[axis] > low[axis] - 3.5 * s->cell && p[axis] < high[axis] + 3.5 * s->cell;
        }
        p[3] = blob_temperature(&plain_blob, p);
        count += near;
    }
    ITL_TRY(isitl_field_set_points(field, count, ISITL_FLOAT64, *particles, *particles + 1,
                                   *particles + 2, sizeof *particles, failure));
    ITL_TRY(isitl_field_set_point_kind(field, ISITL_PARTICLES, s->cell, failure));
    return isitl_field_set_temperature(field, ISITL_FLOAT64, *particles + 3,
                                       (int64_t[]){sizeof *particles}, failure);
}

static isitl_status set_part(rank *r, isitl_field *field, itl_arena *arena)
{
    const world *w = r->world;
    const sampled *s = w->whole;
    const int64_t strides[3] = {8, 8 * s->counts[0], 8 * s->counts[0] * s->counts[1]};
    double low[3], high[3], origin[3];
    int64_t counts[3], offset = 0;
    for (int axis = 0, rest = r->number; axis < 3; rest /= w->splits[axis++]) {
        const int parts = w->splits[axis], place = rest % parts;
        const int64_t first = s->counts[axis] * place / parts,
                      end = s->counts[axis] * (place + 1) / parts;
        const int64_t start = ITL_MAX(first - w->ghosts, 0);
        low[axis] = place ? s->origin[axis] + ((double)first - 0.5) * s->cell : -INFINITY;
        high[axis] = place + 1 < parts ? s->origin[axis] + ((double)end - 0.5) * s->cell : INFINITY;
        origin[axis] = s->origin[axis] + (double)start * s->cell;
        counts[axis] = ITL_MIN(end + w->ghosts, s->counts[axis]) - start;
        offset += start * strides[axis] / 8;
    }
    ITL_TRY(isitl_field_set_part(field, low, high, reduce, r, &r->error));
    field->placement = s->field->placement;
    if (w->particles)
        return set_particles(s, low, high, field, arena, &r->error);
    ITL_TRY(isitl_field_set_grid(field, counts, origin, (double[]){s->cell, s->cell, s->cell},
                                 s->centring, &r->error));
    ITL_TRY(isitl_field_set_temperature(field, ISITL_FLOAT64, s->temperature + offset, strides,
                                        &r->error));
    return s->field->grid.metal.data
               ? isitl_field_set_metal_fraction(field, ISITL_FLOAT64, s->metal + offset, strides,
                                                &r->error)
               : ISITL_OK;
}

static isitl_status image(const isitl_field *field, isitl_imager *imager, isitl_dataset **dataset,
                          isitl_error *failure)
{
    ITL_TRY(isitl_imager_set_levels(imager, levels, 3, failure));
    ITL_TRY(isitl_imager_survey(imager, field, failure));
    ITL_TRY(isitl_dataset_create(imager, dataset, failure));
    ITL_TRY(isitl_dataset_add_setting(*dataset, "power", NULL, failure));
    return isitl_dataset_add(*dataset, field, (double[]){100}, 1, -1, failure);
}

static void *run_rank(void *argument)
{
    rank *r = argument;
    itl_arena arena = itl_arena_on(context);
    isitl_field *field;
    isitl_imager *imager;
    isitl_field_create(context, &field, NULL);
    isitl_imager_create(context, r->world->recipe, &imager, NULL);
    r->status = set_part(r, field, &arena);
    if (r->status == ISITL_OK)
        r->status = image(field, imager, &r->dataset, &r->error);
    isitl_imager_destroy(imager);
    isitl_field_destroy(field);
    itl_arena_free(&arena);
    return NULL;
}

static void run_world(world *w, rank ranks[MAX_RANKS])
{
    pthread_t threads[MAX_RANKS];
    pthread_barrier_init(&w->barrier, NULL, rank_count(w));
    for (int i = 0; i < rank_count(w); i++) {
        ranks[i] = (rank){w, i};
        pthread_create(&threads[i], NULL, run_rank, &ranks[i]);
    }
    for (int i = 0; i < rank_count(w); i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&w->barrier);
}

/* The first rank's dataset, once every other's is found to be the same. */
static isitl_dataset *image_parts(world *w)
{
    rank ranks[MAX_RANKS];
    run_world(w, ranks);
    for (int i = rank_count(w) - 1; i >= 0; i--) {
        ck_assert_msg(ranks[i].status == ISITL_OK, "%s", ranks[i].error.message);
        ck_assert(!memcmp((void *)ranks[i].dataset->images, (void *)ranks[0].dataset->images,
                          itl_image_size(&ranks[0].dataset->imaging) * sizeof(float)));
        isitl_dataset_destroy(i ? ranks[i].dataset : NULL);
    }
    return ranks[0].dataset;
}

/* Images within `worst` at every pixel and `mean` on average, and measures within `sizes`. */
static void compare(const isitl_dataset *a, const isitl_dataset *b, double worst, double mean,
                    double sizes)
{
    const size_t size = itl_image_size(&a->imaging);
    const double unit = a->imaging.recipe == ISITL_RECIPE_PAPER ? 40 * MICRON : 1;
    double total = 0;
    for (size_t i = 0; i < size; i++) {
        NEAR(a->images[i] / unit, b->images[i] / unit, worst);
        total += fabsf(a->images[i] - b->images[i]) / unit;
    }
    NEAR(total / (double)size, 0, mean);
    const itl_measures *x = &a->snapshots->measures, *y = &b->snapshots->measures;
    ck_assert_int_eq(x->reached, 3);
    CLOSE(x->ray_basis.peak, y->ray_basis.peak, sizes);
    NEAR(x->ray_basis.keyhole_depth, y->ray_basis.keyhole_depth, 40 * MICRON * sizes);
    NEAR(x->misrepresented, y->misrepresented, 5 * sizes);
    for (int i = 0; i < 9; i++)
        CLOSE(x->sizes[i / 3][i % 3], y->sizes[i / 3][i % 3], sizes);
}

enum {
    PLAIN,
    TURNED,
    HALF_CELLS,
    KEYHOLE,
    PAPER,
    PARTICLES,
    CASES
};

static sampled sample_case(int which)
{
    blob b = plain_blob;
    sampled s = plain_grid();
    if (which == TURNED)
        s = (sampled){{71, 71, 18},
                      {820 * MICRON, -80 * MICRON, -85 * MICRON},
                      5 * MICRON,
                      .beam = {1002 * MICRON, 97 * MICRON},
                      .heading = 2};
    if (which == HALF_CELLS)
        s = (sampled){
            {81, 20, 17}, {-232 * MICRON, 2.5 * MICRON, -82.5 * MICRON}, 5 * MICRON, ISITL_CELLS};
    if (which == KEYHOLE) {
        b.keyhole_depth = 17 * MICRON;
        b.keyhole_radius = 25 * MICRON;
    }
    sample_blob(&s, &b);
    OK(isitl_field_set_surface(s.field, 0, &error));
    return s;
}

START_TEST(any_division_gives_the_same_images_as_the_whole_field)
{
    sampled s = sample_case(_i);
    const world plan = {
        &s, _i == PAPER ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED, _i == PARTICLES, {1, 1, 1}, 1};
    world alone = plan;
    isitl_dataset *one = image_parts(&alone), *whole;
    const int divisions[][3] = {{2, 1, 1}, {1, 2, 2}, {2, 2, 2}, {7, 1, 1}};
    for (size_t i = 0; i < ITL_LENGTH(divisions); i++) {
        world w = plan;
        memcpy(w.splits, divisions[i], sizeof w.splits);
        isitl_dataset *parts = image_parts(&w);
        compare(parts, one, 1e-6, 1e-8, 1e-8);
        ck_assert(w.calls == alone.calls && w.values < 7000);
        ck_assert_int_le(w.calls, 30);
        isitl_dataset_destroy(parts);
    }
    isitl_imager *imager;
    OK(isitl_imager_create(context, plan.recipe, &imager, &error));
    OK(image(s.field, imager, &whole, &error));
    const double tolerances[CASES][3] = {{2e-3, 3e-4, 1e-3}, {2e-3, 3e-4, 1e-3},
                                         {2e-3, 3e-4, 1e-3}, {0.1, 3e-3, 0.01},
                                         {0.05, 3e-4, 1e-3}, {0.05, 0.01, 0.015}};
    compare(one, whole, tolerances[_i][0], tolerances[_i][1], tolerances[_i][2]);
    isitl_imager_destroy(imager);
    isitl_dataset_destroy(whole);
    isitl_dataset_destroy(one);
    sampled_free(&s);
}
END_TEST

START_TEST(a_failure_on_one_rank_stops_them_all)
{
    sampled s = sample_case(PLAIN);
    world w = {&s, ISITL_RECIPE_NESTED, false, {4, 1, 1}, _i != 1};
    rank ranks[MAX_RANKS] = {0};
    s.temperature[30] = _i == 0 ? NAN : _i == 2 ? 1500 : 300;
    run_world(&w, ranks);
    for (int i = 0; i < 4; i++) {
        const bool elsewhere = _i == 0 && i != 1;
        ck_assert_int_eq(ranks[i].status, elsewhere ? ISITL_ERROR_ELSEWHERE
                                          : _i == 2 ? ISITL_ERROR_CLIPPED
                                                    : ISITL_ERROR_DATA);
        ck_assert_ptr_nonnull(strstr(
            ranks[i].error.message,
            elsewhere ? "another rank" : (const char *[]){"NaN", "ghost layer", "-y side"}[_i]));
        ck_assert_int_eq(isitl_dataset_count(ranks[i].dataset), 0);
        isitl_dataset_destroy(ranks[i].dataset);
    }
    OK(isitl_field_set_part(s.field, (double[3]){0}, (double[]){1, 1, 1}, reduce, NULL, &error));
    FAILS(isitl_field_save(s.field, scratch_path("part.h5"), &error), ISITL_ERROR_UNSUPPORTED,
          "whole field");
    sampled_free(&s);
}
END_TEST

START_TEST(datasets_append_to_a_file)
{
    sampled s = sample_case(PLAIN);
    const char *path = scratch_path("runs.h5");
    isitl_dataset *datasets[2], *all;
    for (int i = 0; i < 2; i++) {
        isitl_imager *imager = new_imager(i ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED, levels, 3);
        OK(image(s.field, imager, &datasets[i], &error));
        isitl_imager_destroy(imager);
    }
    OK(isitl_dataset_append(datasets[0], path, &error));
    datasets[0]->snapshots->settings[0] = 150;
    OK(isitl_dataset_append(datasets[0], path, &error));
    FAILS(isitl_dataset_append(datasets[1], path, &error), ISITL_ERROR_DATA, "another recipe");
    OK(isitl_dataset_append(datasets[0], path, &error));
    OK(isitl_dataset_load(context, path, &all, &error));
    ck_assert(all->count == 3 && all->snapshots[0].settings[0] == 100 &&
              all->snapshots[2].settings[0] == 150);
    ck_assert(!memcmp((const void *)itl_snapshot_images(all, 2), (void *)datasets[0]->images,
                      itl_image_size(&all->imaging) * sizeof(float)));
    isitl_dataset_destroy(all);
    isitl_dataset_destroy(datasets[0]);
    isitl_dataset_destroy(datasets[1]);
    sampled_free(&s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_division_gives_the_same_images_as_the_whole_field, 0, CASES);
    tcase_add_loop_test(tests, a_failure_on_one_rank_stops_them_all, 0, 3);
    tcase_add_test(tests, datasets_append_to_a_file);
}
