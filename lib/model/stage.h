/* What every stage that runs a model on a tokenized stream has in common. */
#ifndef HG_MODEL_STAGE_H
#define HG_MODEL_STAGE_H

#include "model/session.h"
#include "stream/filter.h"

/* Refuses a stream whose tokens came from another tokenizer. */
[[nodiscard]] int hg_stage_check_tokens(const hg_model *model, const hg_header *header,
                                        hg_error *err);
/* The record's `tokens` and `segments`, checked against the model. */
[[nodiscard]] int hg_record_get_sequence(const hg_record *rec, const hg_model *model,
                                         hg_sequence *sequence, hg_error *err);
/* Declares `logits`, `pred`, `pred_label` and `confidence`, and names the classes. */
void hg_declare_prediction(hg_header *header, const hg_model *model);
/* Sets those fields. Fails if a logit is not finite. */
[[nodiscard]] int hg_record_set_prediction(hg_record *rec, const hg_model *model,
                                           const float *logits, hg_error *err);

typedef struct {
    const hg_model *model;
    hg_session *session; /* this thread's */
    hg_record **records;
    const hg_sequence *sequences;
    size_t count;
    hg_arena *arena; /* scratch memory for this batch */
} hg_model_batch;

typedef struct {
    int (*start)(const hg_model *model, hg_header *header, hg_error *err);
    /* Optional: refuses a record that the step could not handle, like hg_filter's `each`. */
    int (*check)(const hg_model *model, const hg_record *rec, hg_error *err);
    int (*step)(const hg_model_batch *batch, hg_error *err);
    size_t batch_tokens; /* HG_BATCH_TOKENS by default */
} hg_model_filter;

/* Loads the model and drives the filter from stdin to job->output. */
[[nodiscard]] int hg_model_filter_run(const hg_model_filter *filter,
                                      const hg_model_request *request, const hg_job *job,
                                      hg_error *err);

#endif
