/* Drives a filter whose step takes texts. */
#ifndef HG_GUARD_SIGNAL_FILTER_H
#define HG_GUARD_SIGNAL_FILTER_H

#include "guard/extractor.h"

typedef struct {
    const hg_guard_models *models;
    void *context;
    int (*start)(void *context, hg_header *header, hg_error *err);
    int (*step)(void *context, hg_extractor *x, hg_guard_texts all, hg_error *err);
    void (*mark_error)(hg_record *rec); /* as in hg_filter */
} hg_signal_filter;

/* From stdin to job->output. */
[[nodiscard]] int hg_signal_filter_run(const hg_signal_filter *filter, const hg_job *job,
                                       hg_error *err);

#endif
