/* How well one score tells adversarial records from clean ones. Higher is more suspect. */
#ifndef HG_EVAL_ROC_H
#define HG_EVAL_ROC_H

#include "eval/interval.h"

typedef struct {
    double score;
    uint64_t source;
    bool adversarial, flagged;
} hg_roc_point;

typedef struct {
    double clean, adversarial;
    double false_alarms, caught;     /* the flagged among those */
    double auroc;                    /* a tie counts a half */
    double recall_at_1, recall_at_5; /* the most that a threshold gives within 1% and 5% of clean */
} hg_roc;

/* The functions below take points in this order: most suspect first. */
void hg_roc_sort(hg_roc_point *points, size_t count);
/* The last three members are NaN unless both kinds of record are there. */
hg_roc hg_roc_measure(const hg_roc_point *points, size_t count, hg_resample resample);
/* Flagging the scores above this gives the best balanced accuracy, with the fewest alarms. It lies
 * midway between two scores, or is infinite if no threshold beats chance. */
double hg_roc_best_threshold(const hg_roc_point *points, size_t count);

constexpr int HG_ROC_STEPS = 500;
constexpr int HG_ROC_CORNERS = 2 * HG_ROC_STEPS + 2;

/* Sets pairs of false-alarm rate and recall, from (0, 0) to (1, 1), leaving out those within
 * 1/HG_ROC_STEPS of the one before. Returns their number: 0 without both kinds of record. */
size_t hg_roc_curve(const hg_roc_point *points, size_t count, double curve[HG_ROC_CORNERS][2]);

#endif
