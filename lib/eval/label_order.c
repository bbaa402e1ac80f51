#include "eval/label_order.h"

void hg_label_order_add(hg_label_order *order, size_t truth, size_t pred)
{
    if (HG_MAX(truth, pred) < HG_MAX_ORDERED_CLASSES)
        order->counts[truth][pred]++;
}

static size_t usual_pred(const uint64_t counts[HG_MAX_ORDERED_CLASSES])
{
    size_t usual = 0;
    for (size_t pred = 1; pred < HG_MAX_ORDERED_CLASSES; pred++)
        if (counts[pred] > counts[usual])
            usual = pred;
    return usual;
}

static void name_class(hg_buffer *text, hg_labels labels, size_t class)
{
    hg_buffer_printf(text, "%zu", class);
    if (class < labels.count)
        hg_buffer_printf(text, " (%.*s)", HG_BRIEF(labels.names[class]));
}

void hg_label_order_check(const hg_label_order *order, hg_labels labels, hg_results *results)
{
    bool taken[HG_MAX_ORDERED_CLASSES] = {}, one_to_one = true;
    uint64_t all = 0, as_given = 0, reordered = 0;
    size_t present = 0;
    hg_buffer pairs = {};
    for (size_t truth = 0; truth < HG_MAX_ORDERED_CLASSES; truth++) {
        const uint64_t *counts = order->counts[truth];
        size_t usual = usual_pred(counts);
        if (!counts[usual])
            continue;
        present++;
        one_to_one &= !taken[usual];
        taken[usual] = true;
        for (size_t pred = 0; pred < HG_MAX_ORDERED_CLASSES; pred++)
            all += counts[pred];
        as_given += counts[truth];
        reordered += counts[usual];
        if (usual != truth) {
            hg_buffer_printf(&pairs, "%slabel %zu is mostly its ", pairs.size ? ", " : "", truth);
            name_class(&pairs, labels, usual);
        }
    }
    hg_estimate given = hg_wilson((double)as_given, (double)all);
    hg_estimate better = hg_wilson((double)reordered, (double)all);
    if (present > 1 && one_to_one && better.low > given.high)
        hg_results_warn(results,
                        "the labels look %s the model's: %s; read so, accuracy would be %.1f%%, "
                        "not %.1f%%. Give each label as the name of the model's class",
                        present == 2 ? "like the reverse of" : "to be in another order than",
                        pairs.data, 100 * better.value, 100 * given.value);
    hg_buffer_free(&pairs);
}
