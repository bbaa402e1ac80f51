#include "guard/calibration.h"

#include <gsl/gsl_sort.h>
#include <math.h>

constexpr double RISK = 0.05;

size_t hg_texts_for_rate(double rate)
{
    return (size_t)ceil(log(RISK) / log1p(-rate));
}

/* More than `rate` of all text lies above the score with k above it just when the sample holds at
 * most k of that top share, and that count is binomial. */
hg_calibration hg_calibrate(double *scores, size_t count, double rate)
{
    gsl_sort(scores, 1, count);
    double n = (double)count;
    if (count < hg_texts_for_rate(rate))
        return (hg_calibration){scores[count - 1], -expm1(log(RISK) / n), 0};
    double log_term = n * log1p(-rate), risk = exp(log_term);
    size_t alarms = 0;
    for (; alarms + 1 < count; alarms++) {
        double k = (double)alarms;
        log_term += log((n - k) / (k + 1) * rate / (1 - rate));
        risk += exp(log_term);
        if (risk > RISK)
            break;
    }
    return (hg_calibration){scores[count - 1 - alarms], rate, alarms};
}
