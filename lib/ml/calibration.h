/* A threshold that keeps to a false-alarm rate, whatever the scores' distribution. */
#ifndef HG_ML_CALIBRATION_H
#define HG_ML_CALIBRATION_H

#include <stddef.h>

typedef struct {
    double threshold; /* scores above it are flagged */
    double for_new;   /* the threshold, were there no repeats */
    size_t alarms;    /* how many of the independent scores are above it */
} hg_calibration;

typedef struct {
    double score;
    size_t copies;
} hg_repeat;

/* A sample of clean traffic as it comes. */
typedef struct {
    hg_repeat *repeats; /* the texts that came more than once */
    size_t count;
    size_t records; /* those and all others */
} hg_traffic;

/* From the scores of at least hg_texts_for_rate(rate) independent clean texts. In 95% of such
 * samples, at most `rate` of all new clean text lies above the threshold. So does at most that
 * share of the traffic, in which one flagged text can be many false alarms. Sorts both lists. */
hg_calibration hg_calibrate(double *scores, size_t count, hg_traffic traffic, double rate);
/* The fewest texts that support the rate, and the lowest rate that so many support. */
size_t hg_texts_for_rate(double rate);
double hg_rate_for_texts(size_t count);

#endif
