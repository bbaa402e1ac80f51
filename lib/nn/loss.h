/* From one row of logits to a class, its probability and its loss. */
#ifndef HG_NN_LOSS_H
#define HG_NN_LOSS_H

#include <stddef.h>

/* The first of the largest. */
size_t hg_top_class(const float *logits, size_t classes);
/* The first of the largest but `own`, and how far `own` is above it. Needs two classes or more. */
size_t hg_runner_up(const float *logits, size_t classes, size_t own);
double hg_margin_of(const float *logits, size_t classes, size_t own);
/* ln softmax(logits)[target], accurate even when the probability is nearly 1. */
double hg_log_probability(const float *logits, size_t classes, size_t target);
double hg_probability(const float *logits, size_t classes, size_t target);
/* Returns the loss, and sets dlogits to its gradient times `weight`. */
double hg_cross_entropy(const float *logits, size_t classes, size_t target, double weight,
                        float *dlogits);

#endif
