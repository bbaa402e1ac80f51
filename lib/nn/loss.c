#include "nn/loss.h"

#include <math.h>

size_t hg_top_class(const float *logits, size_t classes)
{
    size_t top = 0;
    for (size_t i = 1; i < classes; i++)
        if (logits[i] > logits[top])
            top = i;
    return top;
}

size_t hg_runner_up(const float *logits, size_t classes, size_t own)
{
    size_t runner_up = !own;
    for (size_t i = 0; i < classes; i++)
        if (i != own && logits[i] > logits[runner_up])
            runner_up = i;
    return runner_up;
}

double hg_margin_of(const float *logits, size_t classes, size_t own)
{
    return (double)logits[own] - logits[hg_runner_up(logits, classes, own)];
}

double hg_log_probability(const float *logits, size_t classes, size_t target)
{
    size_t top = hg_top_class(logits, classes);
    double others = 0;
    for (size_t i = 0; i < classes; i++)
        if (i != top)
            others += exp((double)logits[i] - logits[top]);
    return (double)logits[target] - logits[top] - log1p(others);
}

double hg_probability(const float *logits, size_t classes, size_t target)
{
    return exp(hg_log_probability(logits, classes, target));
}

double hg_cross_entropy(const float *logits, size_t classes, size_t target, double weight,
                        float *dlogits)
{
    double log_target = hg_log_probability(logits, classes, target);
    double shift = log_target - logits[target];
    for (size_t i = 0; i < classes; i++)
        dlogits[i] = (float)(weight * (i == target ? expm1(log_target) : exp(logits[i] + shift)));
    return -log_target;
}
