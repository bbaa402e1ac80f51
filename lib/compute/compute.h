/* One thread's means to compute: its kernels, precision, helpers and scratch memory. Models touch
 * their activations only through the operations that this folder declares.
 *
 * With int16, each row's result depends on that row alone: not on the batch or the threads. */
#ifndef HG_COMPUTE_COMPUTE_H
#define HG_COMPUTE_COMPUTE_H

#include "base/memory.h"
#include "base/options.h"
#include "base/team.h"

typedef enum : int { HG_INT16, HG_FP32, HG_BEST_PRECISION } hg_precision;

/* Marks a function of plain loops for the compiler to vectorise for each instruction set. Without
 * fused or reordered arithmetic, all versions give the same bits. ThreadSanitizer starts
 * too late for the resolver. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define HG_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define HG_VECTORISED
#endif

/* A block of memory that only grows, and forgets its contents when it does. Start it zeroed. */
typedef struct {
    void *data;
    size_t size;
} hg_scratch;

void *hg_scratch_reserve(hg_scratch *scratch, size_t count, size_t size);
/* Frees an array of them. */
void hg_scratch_free(hg_scratch *scratch, size_t count);

static inline float *hg_scratch_floats(hg_scratch *scratch, size_t count)
{
    return hg_scratch_reserve(scratch, count, sizeof(float));
}

typedef struct {
    const struct hg_kernels *kernels;
    hg_precision precision;
    hg_team *own_team;
    bool team_varies; /* it borrows a worker's, whose size follows the timing of other threads */
    hg_scratch operands[5]; /* see hg_operand */
    HG_VECTOR(hg_scratch) members;
} hg_compute;

/* Refuses a HEADGATE_KERNELS that no processor has. */
[[nodiscard]] int hg_check_wanted_kernels(hg_error *err);
/* Turns HG_BEST_PRECISION into what is fastest on this CPU. */
hg_precision hg_precision_resolve(hg_precision precision);
hg_compute *hg_compute_new(hg_precision precision);
/* Splits later operations over this many threads. */
void hg_compute_use_threads(hg_compute *compute, size_t threads);
/* On a filter's worker: over its share of the threads that have no batch just now. */
void hg_compute_use_idle_threads(hg_compute *compute);
/* The threads for the next operation. */
hg_team *hg_compute_team(const hg_compute *compute);
/* Accepts nullptr. */
void hg_compute_free(hg_compute *compute);

#endif
