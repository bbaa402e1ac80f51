#include "guard/signal_filter.h"

/* In bytes of text: enough that the few records which go on to a later stage fill a pass too. */
constexpr int BATCH_BYTES = 4096;
constexpr int RECORD_BYTES = 8;

typedef struct {
    const hg_signal_filter *filter;
    hg_extractor *extractor;
    HG_VECTOR(hg_guard_text *) texts;
} worker;

static int start(void *context, hg_header *header, hg_error *err)
{
    const hg_signal_filter *filter = context;
    return filter->start(filter->context, header, err);
}

static void *new_worker(void *context)
{
    worker *w = hg_alloc(1, sizeof *w);
    w->filter = context;
    w->extractor = hg_extractor_new(w->filter->models);
    return w;
}

static void free_worker(void *state)
{
    worker *w = state;
    hg_extractor_free(w->extractor);
    free((void *)w->texts.items);
    free(w);
}

static int accept_record(void *state, hg_record *rec, hg_error *err)
{
    worker *w = state;
    if (!w->texts.count)
        hg_extractor_reset(w->extractor);
    hg_guard_text *text = hg_guard_text_new(w->extractor, rec, err);
    if (!text)
        return -1;
    hg_push(&w->texts, text);
    return 0;
}

static int step_batch(void *state, const hg_batch *, hg_error *err)
{
    worker *w = state;
    hg_guard_texts all = {w->texts.items, w->texts.count};
    w->texts.count = 0;
    return w->filter->step(w->filter->context, w->extractor, all, err);
}

static size_t weigh(const hg_record *rec)
{
    return RECORD_BYTES + hg_record_value(rec, "text").text.size +
           hg_record_value(rec, "text2").text.size;
}

int hg_signal_filter_run(const hg_signal_filter *filter, const hg_job *job, hg_error *err)
{
    hg_filter driven = {.context = (void *)filter,
                        .start = start,
                        .new_worker = new_worker,
                        .free_worker = free_worker,
                        .each = accept_record,
                        .batch = step_batch,
                        .mark_error = filter->mark_error,
                        .batch_weight = BATCH_BYTES,
                        .weigh = weigh};
    return hg_filter_run(&driven, job, err);
}
