/* Prints the name of the kernels that this CPU gets, and the operations a second of their int16
 * multiply-add on one thread, with nothing to load or store. The plain kernels have none: 0. */
#include <stdio.h>
#include <time.h>

#include "compute/kernels.h"

/* Enough independent sums to hide the instruction's latency. */
constexpr int SUMS = 12;
constexpr int ROUNDS = 1 << 20;
constexpr int OPERATIONS_A_LANE = 4;

#ifdef __x86_64__
#define UNROLLED _Pragma("GCC unroll 12")

/* Each returns how many 32-bit lanes it has added to. */
[[gnu::target("avx512f,avx512vnni")]] static double burst_avx512()
{
    typedef int32_t ints [[gnu::vector_size(64)]];
    ints sums[SUMS] = {}, a = (ints){} + 0x1234cdef, b = ~a;
    for (size_t round = 0; round < ROUNDS; round++) {
        UNROLLED for (size_t i = 0; i < SUMS; i++)
        {
            __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(sums[i]) : "v"(a), "v"(b));
        }
    }
    return 16.0 * SUMS * ROUNDS;
}

/* Three steps' worth at a time, two of them by Winograd's identity. */
[[gnu::target("avx512bw,avx512vnni")]] static double burst_zen()
{
    typedef int32_t ints [[gnu::vector_size(64)]];
    ints sums[2 * SUMS] = {}, a = (ints){} + 0x1234cdef, b = ~a, first, second;
    for (size_t round = 0; round < ROUNDS; round++) {
        UNROLLED for (size_t i = 0; i < SUMS; i++)
        {
            __asm__ volatile("vpaddw %5, %4, %2\n\tvpaddw %4, %5, %3\n\t"
                             "vpdpwssd %3, %2, %0\n\tvpdpwssd %5, %4, %1"
                             : "+v"(sums[2 * i]), "+v"(sums[2 * i + 1]), "=&v"(first), "=&v"(second)
                             : "v"(a), "v"(b));
        }
    }
    return 3 * 16.0 * SUMS * ROUNDS;
}

[[gnu::target("avx2")]] static double burst_avx2()
{
    typedef int32_t ints [[gnu::vector_size(32)]];
    ints sums[SUMS] = {}, a = (ints){} + 0x1234cdef, b = ~a, products;
    for (size_t round = 0; round < ROUNDS; round++) {
        UNROLLED for (size_t i = 0; i < SUMS; i++)
        {
            __asm__ volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                             : "+x"(sums[i]), "=&x"(products)
                             : "x"(a), "x"(b));
        }
    }
    return 8.0 * SUMS * ROUNDS;
}

static double now()
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double over_a_second(double (*burst)())
{
    double began = now(), lanes = 0;
    while (now() - began < 1)
        lanes += burst();
    return OPERATIONS_A_LANE * lanes / (now() - began);
}
#endif

int main()
{
    hg_compute *compute = hg_compute_new(HG_INT16);
    double peak = 0;
#ifdef __x86_64__
    if (compute->kernels == &hg_zen_kernels)
        peak = over_a_second(burst_zen);
    else if (compute->kernels->fast_int16)
        peak = over_a_second(compute->kernels == &hg_avx512_kernels ? burst_avx512 : burst_avx2);
#endif
    printf("%s %.0f\n", compute->kernels->name, peak);
    hg_compute_free(compute);
    return 0;
}
