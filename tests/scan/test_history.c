/* The compressed history against a quadrature of every segment, in double precision. */
#include "runtime/history/terms.h"
#include "support.h"

#include <stdio.h>

enum {
    MOST = 2000
};

static const struct scene {
    const char *name;
    double diffusivity, source_depth, spot, speed, length, hatch, delay;
    int count;
} scenes[] = {{"steel", 5e-6, 0, 8e-5, 1, 2e-3, 1e-4, 5e-4, 60},
              {"short tracks", 5e-6, 4e-5, 7e-5, 0.96, 4e-4, 1.1e-4, 0, 200},
              {"aluminium", 6e-5, 0, 1e-4, 1.5, 5e-3, 1.5e-4, 2e-4, 40},
              {"tiny vectors", 8e-6, 0, 6e-5, 2, 1e-5, 1e-5, 0, MOST},
              {"slow and wide", 5e-6, 0, 1e-3, 0.02, 5e-3, 5e-4, 0.05, 12}};

static itl_segment segments[MOST];
static itl_heat_history history;
static itl_terms terms;

/* A serpentine that is turned by 30 degrees, with changes of power and a rest at each fifth turn.
 */
static void lay_path(const struct scene *s)
{
    double time = 0;
    for (int i = 0; i < s->count; i++) {
        const double x[] = {i % 2 * s->length, (i % 5 == 4 ? i : i + 1) % 2 * s->length};
        const double y = i * s->hatch, cosine = sqrt(0.75);
        const itl_vector vector = {.from = {0.1 + cosine * x[0] - y / 2, x[0] / 2 + cosine * y},
                                   .to = {0.1 + cosine * x[1] - y / 2, x[1] / 2 + cosine * y},
                                   .power = 150 + 50 * (i % 3),
                                   .speed = s->speed,
                                   .spot = s->spot,
                                   .exposure = s->length / s->speed / 4};
        segments[i] = itl_vector_segment(&vector, time + s->delay, 0.4);
        time = segments[i].end;
    }
}

/* By the midpoint rule in the root of the age. */
static double exact_rise(int count, double time, const double place[2], double depth)
{
    const itl_medium *m = &history.medium;
    double rise = 0;
    for (const itl_segment *s = segments; s < segments + count; s++) {
        const double young = sqrt(fmax(time - s->end, 0)), old = sqrt(time - s->start);
        const int nodes = 8 + (int)(3000 * (old - young) / old);
        for (int i = 0; i < nodes; i++) {
            const double root = young + (old - young) * (i + 0.5) / nodes;
            const double grown = 2 * m->diffusivity * root * root;
            const double plane = s->variance + grown, down = m->depth_variance + grown;
            double centre[2];
            itl_segment_place(s, time - root * root, centre);
            rise += s->power * 2 * root * (old - young) / nodes / (plane * sqrt(down)) *
                    exp(-itl_squared_distance(place, centre, 2) / (2 * plane) -
                        depth * depth / (2 * down));
        }
    }
    return 2 * rise / m->heat_capacity / pow(2 * ITL_PI, 1.5);
}

static void begin(const struct scene *s, int32_t puffs, itl_arena *arena)
{
    OK(itl_heat_history_init(&history, puffs, arena, &error));
    OK(itl_terms_init(&terms, puffs, 1024, arena, &error));
    itl_heat_history_clear(&history,
                           (itl_medium){s->diffusivity, 5e6, itl_square(s->source_depth / 2)});
}

/* The largest relative error on a grid around the beam, where the rise is over 50 K. */
static double worst_error(const struct scene *s, int count, double time)
{
    double beam[2], worst = 0;
    itl_segment_place(&segments[count - 1], fmin(time, segments[count - 1].end), beam);
    itl_heat_history_compress(&history, time, time - ITL_RECENT_AGE);
    OK(itl_terms_build(&terms, &history, &(itl_terms_request){time, time, beam}, &error));
    static const double offsets[] = {-5, -1.5, 0, 0.5, 3};
    for (int i = 0; i < 75; i++) {
        const double place[] = {beam[0] + offsets[i % 5] * s->spot,
                                beam[1] + offsets[i / 5 % 5] * s->spot};
        const int level = i / 25;
        const double depth = level * level * s->spot / 2,
                     exact = exact_rise(count, time, place, depth);
        const double miss = fabs(itl_terms_sample(&terms, place, depth).rise - exact);
        ck_assert(isfinite(miss));
        worst = fmax(worst, miss / fmax(exact, 50));
    }
    return worst;
}

START_TEST(the_rise_is_within_half_a_percent)
{
    const struct scene *s = &scenes[_i];
    itl_arena arena = itl_arena_on(context);
    begin(s, 1024, &arena);
    lay_path(s);
    double worst = 0;
    for (int i = 0; i < s->count; i++) {
        const itl_segment *last = &segments[i];
        itl_heat_history_add(&history, last);
        if (i % ITL_MAX(s->count / 6, 2) == 1)
            worst =
                fmax(worst, worst_error(s, i + 1, last->start + 0.4 * (last->end - last->start)));
        itl_heat_history_compress(&history, last->end, last->end - ITL_RECENT_AGE);
    }
    for (int i = 0; i < 4; i++)
        worst =
            fmax(worst, worst_error(s, s->count, segments[s->count - 1].end + 1e-4 * pow(8, i)));
    printf("%s: %.3f%% with %d puffs\n", s->name, 100 * worst, history.puff_count);
    fflush(stdout);
    ck_assert_double_lt(worst, 0.005);
    ck_assert(!history.coarsened);
    itl_arena_free(&arena);
}

/* Adds tracks of 10 mm, and returns the energy that the history holds over what was added. */
static double hatch(int first, int count)
{
    for (int i = first; i < count; i++) {
        const itl_segment s = {{0, i * 1e-4}, {1, 0}, i * 0.01, (i + 1) * 0.01, 80, 4e-10};
        itl_heat_history_add(&history, &s);
        itl_heat_history_compress(&history, s.end, s.end - ITL_RECENT_AGE);
    }
    double energy = history.recent[0].power * (history.recent[0].end - history.recent[0].start);
    for (int32_t i = 0; i < history.puff_count; i++)
        energy += history.puffs[ITL_PUFF_ENERGY][i];
    return energy / (0.8 * count);
}

START_TEST(a_longer_path_needs_hardly_more_puffs_and_no_allocation)
{
    itl_arena arena = itl_arena_on(context);
    begin(scenes, 1024, &arena);
    const long allocations = allocations_made();
    CLOSE(hatch(0, 300), 1, 1e-5);
    const int32_t before = history.puff_count;
    CLOSE(hatch(300, 3000), 1, 1e-5);
    printf("%d puffs after 3 m, and %d after 30 m\n", before, history.puff_count);
    fflush(stdout);
    ck_assert_int_lt(history.puff_count, 1.6 * before);
    ck_assert(!history.coarsened && allocations_made() == allocations);
    itl_arena_free(&arena);
}

START_TEST(a_full_history_says_so_and_keeps_its_energy)
{
    itl_arena arena = itl_arena_on(context);
    begin(scenes, 96, &arena);
    CLOSE(hatch(0, 200), 1, 1e-5);
    ck_assert(history.coarsened && history.puff_count <= 96);
    itl_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_rise_is_within_half_a_percent, 0, ITL_LENGTH(scenes));
    tcase_add_test(tests, a_longer_path_needs_hardly_more_puffs_and_no_allocation);
    tcase_add_test(tests, a_full_history_says_so_and_keeps_its_energy);
}
