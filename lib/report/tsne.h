/* Exact t-SNE into the plane (van der Maaten and Hinton 2008), on scikit-learn's schedule. Time and
 * memory grow with the square of the count. Pairs are listed as (0,1), (0,2)… (1,2)… */
#ifndef HG_REPORT_TSNE_H
#define HG_REPORT_TSNE_H

#include <stddef.h>
#include <stdint.h>

/* The joint probability of each pair of x[count][width]; they add up to a half. The caller frees
 * them. */
double *hg_tsne_affinities(const float *x, size_t count, size_t width, double perplexity);
/* KL(P‖Q) for the places y[count][2]. */
double hg_tsne_divergence(const double *p, const double *y, size_t count);
/* Sets gradient[count][2]: the divergence's, if `exaggeration`, a factor on P, is 1. */
void hg_tsne_gradient(const double *p, double exaggeration, const double *y, size_t count,
                      double *gradient);
/* Sets y[count][2] from a seeded start. */
void hg_tsne_embed(const double *p, size_t count, uint64_t seed, double *y);

#endif
