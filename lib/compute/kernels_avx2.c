/* AVX2 with FMA: a 6×16 tile fills its 16 registers. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define TILE_VECTORS 2
#define LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#include "compute/kernels/lanes.h"

INLINE floats load_first(const float *at, size_t count)
{
    return _mm256_maskload_ps(at, (__m256i)first_lanes(count));
}

INLINE void store_first(float *at, floats x, size_t count)
{
    _mm256_maskstore_ps(at, (__m256i)first_lanes(count), x);
}

INLINE floats fused(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE floats larger(floats a, floats b)
{
    return _mm256_max_ps(a, b);
}

INLINE ints add_pair_products(ints sums, ints a, ints b)
{
    return (ints)((words)sums + (words)_mm256_madd_epi16((__m256i)a, (__m256i)b));
}

#include "compute/kernels/table.h"

const hg_kernels hg_avx2_kernels = KERNEL_TABLE("avx2", true, nullptr, multiply);
#endif
