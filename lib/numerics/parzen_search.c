#include "numerics/parzen_search.h"

enum {
    RANDOM_TRIALS = 4 /* trials chosen at random, before the densities are estimated */
};

/* The Parzen density of some trials along one axis. Each trial's kernel also gives some weight to
 * the two neighbouring choices. */
static double density(const itl_trial *trials, int32_t count, int axis, int32_t choice,
                      int32_t size)
{
    double sum = 1.0 / size;
    for (int32_t i = 0; i < count; i++) {
        const int32_t distance = abs(trials[i].choices[axis] - choice);
        sum += distance == 0 ? 0.7 : distance == 1 ? 0.15 : 0;
    }
    return sum / (count + 1);
}

/* How much likelier the choices are among the best quarter than among the rest. The expected
 * improvement rises with that. */
static double density_ratio(const itl_search *search, const int32_t *choices)
{
    const int32_t good = (search->count + 3) / 4;
    double ratio = 1;
    for (int axis = 0; search->count >= RANDOM_TRIALS && axis < ITL_SEARCH_AXES; axis++)
        ratio *= density(search->trials, good, axis, choices[axis], search->sizes[axis]) /
                 density(search->trials + good, search->count - good, axis, choices[axis],
                         search->sizes[axis]);
    return ratio;
}

bool itl_search_propose(const itl_search *search, itl_random *random, itl_trial *trial)
{
    int32_t total = 1;
    for (int axis = 0; axis < ITL_SEARCH_AXES; axis++)
        total *= search->sizes[axis];
    double best = 0;
    for (int32_t index = 0; index < total; index++) {
        itl_trial candidate = {0};
        for (int32_t axis = 0, rest = index; axis < ITL_SEARCH_AXES; rest /= search->sizes[axis++])
            candidate.choices[axis] = rest % search->sizes[axis];
        bool tried = false;
        for (int32_t i = 0; i < search->count; i++)
            tried |=
                !memcmp(search->trials[i].choices, candidate.choices, sizeof candidate.choices);
        const double score =
            density_ratio(search, candidate.choices) * itl_random_between(random, 1, 2);
        if (!tried && score > best) {
            best = score;
            *trial = candidate;
        }
    }
    return best > 0;
}

void itl_search_record(itl_search *search, const itl_trial *trial)
{
    int32_t place = search->count++;
    for (; place > 0 && search->trials[place - 1].loss > trial->loss; place--)
        search->trials[place] = search->trials[place - 1];
    search->trials[place] = *trial;
}
