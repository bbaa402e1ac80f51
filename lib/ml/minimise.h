/* GSL's gradient minimisers, with Adam as one more type beside them. */
#ifndef HG_ML_MINIMISE_H
#define HG_ML_MINIMISE_H

#include "nn/optimizer.h"

typedef enum : int { HG_ADAM, HG_BFGS2, HG_CONJUGATE_PR, HG_STEEPEST } hg_minimiser;
#define HG_MINIMISER_NAMES "adam|bfgs2|conjugate-pr|steepest"

typedef struct {
    size_t size;
    void *context;
    /* Returns the value at x, and sets the gradient unless it is nullptr. */
    double (*evaluate)(void *context, const double *x, double *gradient);
    /* Optional: sees x after each step, which counts from 1. */
    void (*observe)(void *context, size_t step, const double *x);
} hg_objective;

typedef struct {
    hg_minimiser minimiser;
    size_t steps;
    double step_size; /* Adam's rate, or the length of a line search's first trial */
    double tolerance; /* a line search stops once the gradient's norm is below this */
    hg_adam adam;
    double least, most; /* Adam clamps x to these after each step */
} hg_descent;

/* Moves x downhill and returns the steps taken: fewer than asked if a line search can do no
 * better. Adam evaluates once a step, before it, and treats each element on its own. */
size_t hg_minimise(const hg_objective *objective, const hg_descent *descent, double *x);

#endif
