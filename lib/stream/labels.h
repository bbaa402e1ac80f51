/* Class names, and how a user's `label` is matched to one. */
#ifndef HG_STREAM_LABELS_H
#define HG_STREAM_LABELS_H

#include "stream/header.h"

typedef struct {
    const hg_str *names;
    size_t count;
} hg_labels;

/* The class of the record's `label`: by name, ignoring case and padding and with 1.0 equal to 1,
 * or else by index where the names are not numbers themselves. The error lists the names. */
[[nodiscard]] int hg_labels_match(hg_labels labels, const hg_record *rec, size_t *class_index,
                                  hg_error *err);
/* The same, for a label already in hand. */
[[nodiscard]] int hg_labels_find(hg_labels labels, hg_str label, size_t *class_index,
                                 hg_error *err);
/* The same names in the same order, ignoring case. */
bool hg_labels_alike(hg_labels a, hg_labels b);

/* Tells later stages, which may have no model, what `pred` counts. */
void hg_header_set_labels(hg_header *header, hg_labels labels);
/* They live as long as the header. The count is 0 if it names none. */
hg_labels hg_header_labels(hg_header *header);

#endif
