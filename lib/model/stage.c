#include "model/stage.h"

#include "nn/loss.h"
#include "tokenizer/tokenizer.h"

int hg_stage_check_tokens(const hg_model *model, const hg_header *header, hg_error *err)
{
    hg_fingerprint tokenizer;
    if (hg_tokenizer_fingerprint(model->folder, &tokenizer, err) < 0)
        return -1;
    return hg_header_expect(header, "tokens", tokenizer.hex, err);
}

int hg_record_get_sequence(const hg_record *rec, const hg_model *model, hg_sequence *sequence,
                           hg_error *err)
{
    int32_t *tokens, *segments;
    size_t length, segment_count;
    if (hg_record_get_ints(rec, "tokens", &tokens, &length, err) < 0 ||
        hg_record_get_ints(rec, "segments", &segments, &segment_count, err) < 0)
        return -1;
    if (segment_count != length)
        return hg_fail(err, "\"tokens\" and \"segments\" differ in length");
    *sequence = (hg_sequence){.tokens = tokens, .segments = segments, .length = length};
    return hg_model_check_sequence(model, *sequence, err);
}

void hg_declare_prediction(hg_header *header, const hg_model *model)
{
    static const char *const fields[] = {"logits", "pred", "pred_label", "confidence"};
    for (size_t i = 0; i < HG_COUNT(fields); i++)
        hg_header_declare(header, fields[i], model->fingerprint.hex);
    hg_header_set_labels(header, model->labels);
    hg_record_set_text(header->metadata, "task_kind",
                       hg_str_of(hg_task_kind_name(model->head->task.kind)));
}

static void set_tags(hg_record *rec, const float *logits, size_t tokens, size_t classes)
{
    int32_t *tags = hg_arena_alloc(rec->arena, tokens, sizeof *tags);
    for (size_t i = 0; i < tokens; i++)
        tags[i] = (int32_t)hg_top_class(logits + i * classes, classes);
    hg_record_set_ints(rec, "pred", tags, tokens);
}

int hg_record_set_prediction(hg_record *rec, const hg_model *model, const float *logits,
                             hg_error *err)
{
    hg_task_kind kind = model->head->task.kind;
    size_t classes = model->head->outputs;
    size_t rows = kind == HG_TAGGING ? hg_record_value(rec, "tokens").count : 1;
    if (!hg_all_finite(logits, rows * classes))
        return hg_fail(err, "record %" PRIu64 ": the model's output is not finite", rec->position);
    hg_record_set_floats(rec, "logits", logits, rows * classes);
    if (hg_kind_classifies(kind)) {
        size_t top = hg_top_class(logits, classes);
        hg_record_set_int(rec, "pred", (int64_t)top);
        hg_record_set_text(rec, "pred_label", model->labels.names[top]);
        hg_record_set_float(rec, "confidence", (float)hg_probability(logits, classes, top));
        return 0;
    }
    /* An earlier model may have left these. */
    hg_record_remove(rec, hg_str_of("pred_label"));
    hg_record_remove(rec, hg_str_of("confidence"));
    if (kind == HG_TAGGING)
        set_tags(rec, logits, rows, classes);
    else
        hg_record_set_float(rec, "pred", logits[0]);
    return 0;
}

typedef struct {
    const hg_model_filter *filter;
    const hg_model *model;
} stage;

typedef struct {
    stage stage;
    hg_session *session;
    HG_VECTOR(hg_sequence) sequences; /* of the records accepted into this batch */
    hg_arena arena;
} worker;

static int start(void *context, hg_header *header, hg_error *err)
{
    const stage *s = context;
    if (hg_stage_check_tokens(s->model, header, err) < 0)
        return -1;
    return s->filter->start(s->model, header, err);
}

static void *new_worker(void *context)
{
    worker *w = hg_alloc(1, sizeof *w);
    w->stage = *(const stage *)context;
    w->session = hg_session_new(w->stage.model);
    return w;
}

static void free_worker(void *state)
{
    worker *w = state;
    hg_session_free(w->session);
    hg_arena_free(&w->arena);
    free(w->sequences.items);
    free(w);
}

static int accept_record(void *state, hg_record *rec, hg_error *err)
{
    worker *w = state;
    const hg_model_filter *filter = w->stage.filter;
    hg_sequence sequence;
    if (hg_record_get_sequence(rec, w->stage.model, &sequence, err) < 0 ||
        (filter->check && filter->check(w->stage.model, rec, err) < 0))
        return -1;
    hg_push(&w->sequences, sequence);
    return 0;
}

static int step_batch(void *state, const hg_batch *batch, hg_error *err)
{
    worker *w = state;
    hg_arena_reset(&w->arena);
    w->sequences.count = 0;
    return w->stage.filter->step(&(hg_model_batch){w->stage.model, w->session, batch->records,
                                                   w->sequences.items, batch->count, &w->arena},
                                 err);
}

static size_t count_tokens(const hg_record *rec)
{
    return hg_record_value(rec, "tokens").count;
}

int hg_model_filter_run(const hg_model_filter *filter, const hg_model_request *request,
                        const hg_job *job, hg_error *err)
{
    hg_model *model = hg_model_load(request, err);
    if (!model)
        return -1;
    hg_filter driven = {
        .context = &(stage){filter, model},
        .start = start,
        .new_worker = new_worker,
        .free_worker = free_worker,
        .each = accept_record,
        .batch = step_batch,
        .batch_weight = filter->batch_tokens ? filter->batch_tokens : HG_BATCH_TOKENS,
        .weigh = count_tokens,
    };
    int rc = hg_filter_run(&driven, job, err);
    hg_model_free(model);
    return rc;
}
