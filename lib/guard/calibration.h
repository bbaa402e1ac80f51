/* A threshold that keeps to a false-alarm rate, with no assumption about the scores' distribution.
 */
#ifndef HG_GUARD_CALIBRATION_H
#define HG_GUARD_CALIBRATION_H

#include <stddef.h>

typedef struct {
    double threshold; /* scores above it are flagged */
    double rate;      /* the one asked for, or the lowest that so few scores support */
    size_t alarms;    /* at most this many of the scores are above the threshold */
} hg_calibration;

/* From the scores of one or more independent clean texts, which it sorts. In 95% of such samples,
 * at most `rate` of all clean text lies above the threshold. */
hg_calibration hg_calibrate(double *scores, size_t count, double rate);
/* The fewest texts that support the rate. */
size_t hg_texts_for_rate(double rate);

#endif
