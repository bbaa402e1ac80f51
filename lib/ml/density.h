/* Robust density estimation (Yoo et al. 2022): kernel PCA of a classifier's features, then one
 * Gaussian a class, fitted to the most concentrated half of its examples. */
#ifndef HG_ML_DENSITY_H
#define HG_ML_DENSITY_H

#include "nn/parameters.h"

constexpr int HG_MAX_LANDMARKS = 384;
constexpr int HG_MAX_COMPONENTS = 100;
constexpr int HG_LEAST_PER_CLASS = 8;

typedef struct {
    hg_parameter *landmarks;  /* [landmarks][hidden_size]: examples that span the space */
    hg_parameter *projection; /* [components][landmarks] */
    hg_parameter *means;      /* [classes][components] */
    hg_parameter *factors;    /* [classes × components][components]: Cholesky's, of covariances */
} hg_density;

/* Adds the parameters, with no values. */
hg_density hg_density_add(hg_parameters *set, size_t hidden_size, size_t classes, size_t landmarks,
                          size_t components);
/* Fits to x[count][hidden_size]. A class with under HG_LEAST_PER_CLASS examples gets the Gaussian
 * of all of them; there must be that many in all. */
hg_density hg_density_fit(hg_parameters *set, const float *x, const size_t *targets, size_t count,
                          size_t hidden_size, size_t classes);
/* Minus the log density of x under the class's Gaussian. */
double hg_density_surprise(const hg_density *density, const float *x, size_t class_index);

#endif
