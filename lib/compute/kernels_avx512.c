/* AVX-512 with VNNI: a 6×64 tile takes 29 of its 32 registers. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES 16
#define TILE_VECTORS 4
#define LOW_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#include "compute/kernels/lanes.h"

INLINE floats load_first(const float *at, size_t count)
{
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), at);
}

INLINE void store_first(float *at, floats x, size_t count)
{
    _mm512_mask_storeu_ps(at, (__mmask16)((1U << count) - 1), x);
}

INLINE floats fused(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE floats larger(floats a, floats b)
{
    return _mm512_max_ps(a, b);
}

INLINE ints add_pair_products(ints sums, ints a, ints b)
{
    return (ints)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
}

#include "compute/kernels/table.h"

#include "compute/kernels/winograd.h"

const hg_kernels hg_avx512_kernels = KERNEL_TABLE("avx512", true, nullptr, multiply);
const hg_kernels hg_zen_kernels = KERNEL_TABLE("zen", true, add_row_terms, multiply_winograd);
#endif
