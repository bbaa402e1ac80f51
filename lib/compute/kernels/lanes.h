/* Vector types for the including file's LANES. That file then defines the few operations which
 * need its instruction set, and includes table.h. */
#include <math.h>

#include "compute/kernels.h"

#define INLINE [[gnu::always_inline]] static inline
/* Given a count, clang would unroll before it inlines and learns the real one, and spill the tiles.
 */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 24")
#endif

typedef float floats [[gnu::vector_size(4 * LANES)]];
typedef int32_t ints [[gnu::vector_size(4 * LANES)]];
typedef uint32_t words [[gnu::vector_size(4 * LANES)]];
typedef int16_t shorts [[gnu::vector_size(2 * LANES)]];

INLINE floats load(const float *at)
{
    floats x;
    memcpy(&x, at, sizeof x);
    return x;
}

INLINE void store(float *at, floats x)
{
    memcpy(at, &x, sizeof x);
}

INLINE ints load_pairs(const void *at)
{
    ints pairs;
    memcpy(&pairs, at, sizeof pairs);
    return pairs;
}

INLINE int32_t word_at(const void *at)
{
    int32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

INLINE floats splat(float x)
{
    return x - (floats){};
}

INLINE ints lane_numbers()
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ints lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

/* All ones in the first `count` lanes. */
INLINE ints first_lanes(size_t count)
{
    return lane_numbers() < (int32_t)HG_MIN(count, LANES);
}

INLINE floats choose(ints condition, floats yes, floats no)
{
    return (floats)((condition & (ints)yes) | (~condition & (ints)no));
}

INLINE floats magnitude(floats x)
{
    return (floats)((ints)x & INT32_MAX);
}
