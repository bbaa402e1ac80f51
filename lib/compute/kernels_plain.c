/* For any CPU: the compiler maps four lanes onto whatever it has. */
#define LANES 4
#define TILE_VECTORS 2
#define LOW_HALVES 0, 4, 1, 5
#define HIGH_HALVES 2, 6, 3, 7
#include "compute/kernels/lanes.h"

INLINE floats load_first(const float *at, size_t count)
{
    floats x = {};
    memcpy(&x, at, count * sizeof *at);
    return x;
}

INLINE void store_first(float *at, floats x, size_t count)
{
    memcpy(at, &x, count * sizeof *at);
}

INLINE floats fused(floats a, floats b, floats c)
{
    return a * b + c;
}

INLINE floats larger(floats a, floats b)
{
    return choose(a > b, a, b);
}

INLINE words low_halves(ints pairs)
{
    return (words)((ints)((words)pairs << 16) >> 16);
}

/* In unsigned lanes, since the integers behind a non-finite row are arbitrary and may wrap. */
INLINE ints add_pair_products(ints sums, ints a, ints b)
{
    return (ints)((words)sums + low_halves(a) * low_halves(b) +
                  (words)(a >> 16) * (words)(b >> 16));
}

#include "compute/kernels/table.h"

const hg_kernels hg_plain_kernels = KERNEL_TABLE("plain", false, nullptr, multiply);
