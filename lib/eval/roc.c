#include "eval/roc.h"

#include <math.h>

#include "base/memory.h"

static int by_falling_score(const void *first, const void *second)
{
    const hg_roc_point *a = first, *b = second;
    return HG_ORDER(b->score, a->score);
}

void hg_roc_sort(hg_roc_point *points, size_t count)
{
    qsort(points, count, sizeof *points, by_falling_score);
}

static bool ends_tie(const hg_roc_point *points, size_t count, size_t i)
{
    return i + 1 == count || points[i + 1].score != points[i].score;
}

static double recall_within(const hg_roc_point *points, size_t count, hg_resample resample,
                            hg_roc totals, double percent)
{
    double seen[2] = {}, caught = 0;
    for (size_t i = 0; i < count; i++) {
        seen[points[i].adversarial] += hg_resample_weight(resample, points[i].source);
        if (100 * seen[false] > percent * totals.clean)
            break;
        if (ends_tie(points, count, i))
            caught = seen[true];
    }
    return caught / totals.adversarial;
}

hg_roc hg_roc_measure(const hg_roc_point *points, size_t count, hg_resample resample)
{
    hg_roc roc = {.auroc = NAN, .recall_at_1 = NAN, .recall_at_5 = NAN};
    double clean = 0, adversarial = 0, area = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = hg_resample_weight(resample, points[i].source);
        double as_adversarial = weight * points[i].adversarial, as_clean = weight - as_adversarial;
        adversarial += as_adversarial;
        clean += as_clean;
        roc.caught += as_adversarial * points[i].flagged;
        roc.false_alarms += as_clean * points[i].flagged;
        if (ends_tie(points, count, i)) {
            area += (clean - roc.clean) * (adversarial + roc.adversarial) / 2;
            roc.clean = clean;
            roc.adversarial = adversarial;
        }
    }
    if (clean > 0 && adversarial > 0) {
        roc.auroc = area / (clean * adversarial);
        roc.recall_at_1 = recall_within(points, count, resample, roc, 1);
        roc.recall_at_5 = recall_within(points, count, resample, roc, 5);
    }
    return roc;
}

double hg_roc_best_threshold(const hg_roc_point *points, size_t count)
{
    hg_roc totals = hg_roc_measure(points, count, (hg_resample){});
    double seen[2] = {}, best = 0, threshold = INFINITY;
    for (size_t i = 0; i + 1 < count; i++) {
        seen[points[i].adversarial]++;
        double gain = seen[true] * totals.clean - seen[false] * totals.adversarial;
        if (gain > best && ends_tie(points, count, i)) {
            best = gain;
            threshold = points[i].score / 2 + points[i + 1].score / 2;
        }
    }
    return threshold;
}

size_t hg_roc_curve(const hg_roc_point *points, size_t count, double curve[HG_ROC_CORNERS][2])
{
    hg_roc totals = hg_roc_measure(points, count, (hg_resample){});
    if (isnan(totals.auroc))
        return 0;
    double seen[2] = {};
    size_t corners = 1, last_step = 0;
    curve[0][0] = curve[0][1] = 0;
    for (size_t i = 0; i < count; i++) {
        seen[points[i].adversarial]++;
        double alarms = seen[false] / totals.clean, recall = seen[true] / totals.adversarial;
        size_t step = (size_t)((alarms + recall) * HG_ROC_STEPS);
        if (ends_tie(points, count, i) && (step > last_step || i + 1 == count)) {
            curve[corners][0] = alarms;
            curve[corners++][1] = recall;
            last_step = step;
        }
    }
    return corners;
}
