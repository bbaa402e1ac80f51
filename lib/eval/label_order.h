/* Notices labels that number the classes in another order than the model does. */
#ifndef HG_EVAL_LABEL_ORDER_H
#define HG_EVAL_LABEL_ORDER_H

#include "eval/results.h"
#include "stream/labels.h"

constexpr int HG_MAX_ORDERED_CLASSES = 32;

/* How often each label met each prediction. Start it zeroed. */
typedef struct {
    uint64_t counts[HG_MAX_ORDERED_CLASSES][HG_MAX_ORDERED_CLASSES];
} hg_label_order;

void hg_label_order_add(hg_label_order *order, size_t truth, size_t pred);
/* Warns if another pairing of labels and classes fits far better than the given one. */
void hg_label_order_check(const hg_label_order *order, hg_labels labels, hg_results *results);

#endif
