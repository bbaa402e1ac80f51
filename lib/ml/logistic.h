/* Multinomial logistic regression, and the column statistics that it and AdvNet scale by. */
#ifndef HG_ML_LOGISTIC_H
#define HG_ML_LOGISTIC_H

#include "nn/linear.h"

/* For each column of x[rows][width], its mean and the factor that then gives it a variance of 1.
 * A constant column's factor is 1. */
void hg_column_scaling(const float *x, size_t rows, size_t width, float *mean, float *scale);

/* Sets the layer's values, by BFGS, to minimise the mean cross-entropy plus penalty / 2 times the
 * squared weights that it would have on standardised columns. Overwrites x[rows][inputs]. Returns
 * the share of rows whose target comes out on top. */
double hg_logistic_fit(hg_linear layer, float *x, const size_t *targets, size_t rows,
                       double penalty);

#endif
