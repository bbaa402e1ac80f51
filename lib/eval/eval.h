/* Evaluations of a stream. Each mode reads its records into an hg_sample and adds columns. */
#ifndef HG_EVAL_EVAL_H
#define HG_EVAL_EVAL_H

#include "eval/results.h"
#include "eval/sample.h"

typedef struct {
    const char *mode, *by;
    hg_bootstrap bootstrap;
    hg_strings scores; /* detection: fields, each perhaps several with commas between */
    const char *valid; /* detection: the stream to pick thresholds on */
    size_t folds;      /* detection: unless 0, each fold has thresholds from the others */
    const char *path;  /* nullptr for stdin */
    hg_preparation preparation;
} hg_eval_settings;

/* Evaluates the stream. Free the results after a failure too. */
[[nodiscard]] int hg_eval(const hg_eval_settings *settings, hg_results *results, hg_error *err);

/* What a mode works with. */
typedef struct {
    const hg_eval_settings *settings;
    hg_reader *reader;
    hg_results *results;
} hg_evaluation;

/* hg_sample_read on the evaluation's stream, with its records and errors counted in the results. */
[[nodiscard]] int hg_evaluation_read(const hg_evaluation *eval, hg_sample *sample, void *context,
                                     hg_error *err);

[[nodiscard]] int hg_eval_classification(const hg_evaluation *eval, hg_error *err);
[[nodiscard]] int hg_eval_regression(const hg_evaluation *eval, hg_error *err);
[[nodiscard]] int hg_eval_ranking(const hg_evaluation *eval, hg_error *err);
[[nodiscard]] int hg_eval_attack(const hg_evaluation *eval, hg_error *err);
[[nodiscard]] int hg_eval_detection(const hg_evaluation *eval, hg_error *err);
[[nodiscard]] int hg_eval_repair(const hg_evaluation *eval, hg_error *err);

/* For the modes that judge a model: warns if its output was the same for every text. */
void hg_evaluation_check_variety(const hg_evaluation *eval, hg_variety outputs);
/* The lone output of a regression or ranking head: the first of `logits`. */
[[nodiscard]] int hg_record_get_output(const hg_record *rec, double *output, hg_error *err);

#endif
