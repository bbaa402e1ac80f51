/* AdamW and Adamax, with PyTorch's formulae. Without decay, AdamW is plain Adam. */
#ifndef HG_NN_OPTIMIZER_H
#define HG_NN_OPTIMIZER_H

#include "nn/parameters.h"

typedef enum : int { HG_ADAMW, HG_ADAMAX } hg_update_rule;

typedef struct {
    hg_update_rule rule;
    double beta1, beta2, epsilon;
    double decay; /* decoupled from the gradient */
    double clip;  /* the largest gradient norm, or 0 for any; hg_optimizer_step applies it */
} hg_adam;

#define HG_STANDARD_ADAM ((hg_adam){HG_ADAMW, 0.9, 0.999, 1e-8, 0, 0})

/* Step number `step`, from 1, on doubles, for GSL. The two moments start at zero. */
void hg_adam_step(const hg_adam *adam, double rate, uint64_t step, double *values,
                  const double *gradient, double *first, double *second, size_t count);

double hg_sum_of_squares(const float *x, size_t count);

typedef struct {
    uint64_t steps;
    float *first, *second;
} hg_moments;

typedef struct {
    hg_adam adam;
    hg_parameters *set;
    hg_moments *moments; /* one a parameter */
    bool *resting;       /* set it to leave a parameter out of steps, as when its task is idle */
} hg_optimizer;

/* Unfreezes the set, which it borrows. */
hg_optimizer *hg_optimizer_new(hg_parameters *set, hg_adam adam);
/* Clips, updates, zeroes the gradients and repacks what was packed. False if a gradient was not
 * finite, after which the weights are of no use. The result is the same for any thread count. */
[[nodiscard]] bool hg_optimizer_step(hg_optimizer *optimizer, hg_compute *compute, double rate);
/* Steps only these rows, in ascending order, of the resting parameter at `place`, given
 * gradient[count][columns] and without clipping. The others keep their values and moments. Repacks
 * for hg_multiply alone. */
void hg_optimizer_step_rows(hg_optimizer *optimizer, hg_compute *compute, double rate, size_t place,
                            const int32_t *rows, size_t count, const float *gradient);
/* Accepts nullptr. */
void hg_optimizer_free(hg_optimizer *optimizer);

#endif
