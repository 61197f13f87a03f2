/* Random numbers by SplitMix64. A stream is named by its seed and two counters, so threads draw the
 * same numbers however the work is shared between them. */
#ifndef ITL_RUNTIME_CORE_RANDOM_H
#define ITL_RUNTIME_CORE_RANDOM_H

#include "runtime/core/numeric.h"

typedef struct {
    uint64_t state;
} itl_random;

ITL_ANYWHERE static inline void itl_random_skip(itl_random *random, uint64_t count)
{
    random->state += count * 0x9e3779b97f4a7c15u;
}

ITL_ANYWHERE static inline uint64_t itl_random_bits(itl_random *random)
{
    itl_random_skip(random, 1);
    uint64_t bits = random->state;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static inline itl_random itl_random_stream(uint64_t seed, uint64_t major, uint64_t minor)
{
    itl_random random = {seed};
    random.state = itl_random_bits(&random) + major;
    random.state = itl_random_bits(&random) + minor;
    random.state = itl_random_bits(&random);
    return random;
}

/* Uniform in [low, high). */
ITL_ANYWHERE static inline double itl_random_between(itl_random *random, double low, double high)
{
    return low + (high - low) * (double)(itl_random_bits(random) >> 11) * 0x1p-53;
}

ITL_ANYWHERE static inline double itl_random_normal(itl_random *random)
{
    const double radius = sqrt(-2 * log(1 - itl_random_between(random, 0, 1)));
    return radius * cos(itl_random_between(random, 0, 2 * ITL_PI));
}

static inline void itl_random_shuffle(itl_random *random, int32_t *items, int32_t count)
{
    for (int32_t i = count - 1; i > 0; i--) {
        const int32_t other = (int32_t)(itl_random_bits(random) % (uint64_t)(i + 1));
        const int32_t item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

#endif
