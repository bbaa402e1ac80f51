/* SplitMix64: one word of state, so every record can afford a generator of its own. */
#ifndef HG_BASE_RANDOM_H
#define HG_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* the seed, at first */
} hg_random;

static inline uint64_t hg_random_next(hg_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* An independent seed for one numbered use of `seed`. */
static inline uint64_t hg_seed_for(uint64_t seed, uint64_t use)
{
    hg_random first = {seed}, second = {hg_random_next(&first) ^ use};
    return hg_random_next(&second);
}

/* In [0, bound). */
static inline size_t hg_random_below(hg_random *random, size_t bound)
{
    return (size_t)(((__uint128_t)hg_random_next(random) * bound) >> 64);
}

/* In [0, 1). */
static inline double hg_random_unit(hg_random *random)
{
    return (double)(hg_random_next(random) >> 11) * 0x1p-53;
}

static inline void hg_random_shuffle(hg_random *random, void *items, size_t count, size_t size)
{
    for (char *bytes = items; count > 1; count--) {
        char *last = bytes + (count - 1) * size;
        char *drawn = bytes + hg_random_below(random, count) * size;
        for (size_t i = 0; i < size; i++) {
            char held = last[i];
            last[i] = drawn[i];
            drawn[i] = held;
        }
    }
}

#endif
