#include "ml/calibration.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "base/memory.h"

constexpr double RISK = 0.05;
constexpr double DEVIATIONS_AT_RISK = 1.645;

size_t hg_texts_for_rate(double rate)
{
    return (size_t)ceil(log(RISK) / log1p(-rate));
}

double hg_rate_for_texts(size_t count)
{
    return -expm1(log(RISK) / (double)count);
}

/* More than `rate` of all text lies above the score with k above it just when the sample holds at
 * most k of that top share, and that count is binomial. Infinite if the scores are too few. */
static double threshold_for(const double *sorted, size_t count, double rate)
{
    double n = (double)count, log_term = n * log1p(-rate), risk = exp(log_term);
    if (rate <= 0 || count < hg_texts_for_rate(rate))
        return INFINITY;
    size_t alarms = 0;
    for (; alarms + 1 < count; alarms++) {
        double k = (double)alarms;
        log_term += log((n - k) / (k + 1) * rate / (1 - rate));
        risk += exp(log_term);
        if (risk > RISK)
            break;
    }
    return sorted[count - 1 - alarms];
}

static int by_falling_score(const void *a, const void *b)
{
    return HG_ORDER(((const hg_repeat *)b)->score, ((const hg_repeat *)a)->score);
}

/* As Good and Turing found, the texts that came once stand for those yet to come. Each repeated
 * text that is flagged spends some of the false alarms, and leaves the new ones a lower rate. */
static double threshold_with(hg_traffic traffic, const double *sorted, size_t count, double rate)
{
    double single = (double)traffic.records, flagged = 0, lowest = INFINITY;
    for (size_t i = 0; i < traffic.count; i++)
        single -= (double)traffic.repeats[i].copies;
    for (size_t i = 0; i <= traffic.count; i++) {
        double left = rate * (double)traffic.records - flagged - DEVIATIONS_AT_RISK * sqrt(flagged);
        if (left < 0)
            break;
        double for_new =
            threshold_for(sorted, count, i && left < rate * single ? left / single : rate);
        if (i == traffic.count)
            return fmin(lowest, for_new);
        lowest = fmin(lowest, fmax(for_new, traffic.repeats[i].score));
        flagged += (double)traffic.repeats[i].copies;
    }
    return lowest;
}

hg_calibration hg_calibrate(double *scores, size_t count, hg_traffic traffic, double rate)
{
    gsl_sort(scores, 1, count);
    if (traffic.count)
        qsort(traffic.repeats, traffic.count, sizeof *traffic.repeats, by_falling_score);
    hg_calibration found = {threshold_with(traffic, scores, count, rate),
                            threshold_for(scores, count, rate), 0};
    while (found.alarms < count && scores[count - 1 - found.alarms] > found.threshold)
        found.alarms++;
    return found;
}
