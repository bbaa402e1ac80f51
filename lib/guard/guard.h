/* The default detector: a cascade whose every stage adds costlier signals, and sees only the texts
 * that the stage before left uncertain. A text's score is that of the last stage it reached. */
#ifndef HG_GUARD_GUARD_H
#define HG_GUARD_GUARD_H

#include "guard/signals.h"
#include "ml/features.h"
#include "ml/forest.h"

#define HG_GUARD_FILE "guard.safetensors"

constexpr int HG_MAX_STAGES = 4;
constexpr double HG_HIGHEST_RATE = 0.5;

typedef struct {
    size_t signal_count, width; /* its own and those of earlier stages */
    hg_forest forest;
    double uncertain_from, uncertain_to; /* scores strictly between go on to the next stage */
} hg_guard_stage;

/* Start it zeroed, and free it even after a failure. Any number of threads may share it. */
typedef struct {
    hg_guard_models models;
    hg_signals signals;
    hg_features features; /* the same, with their sizes and recipes */
    hg_guard_stage stages[HG_MAX_STAGES];
    size_t stage_count;
    double threshold;
    double rate;   /* of false alarms; 0 unless it is calibrated */
    bool outdated; /* it was made by a release whose signals differ, so that rate may not hold */
    hg_parameters parameters;
    hg_arena arena;
} hg_guard;

/* From a plan such as "margin,rarity/masking": the signals that each stage adds. */
[[nodiscard]] int hg_guard_plan(hg_guard *guard, hg_str plan, hg_error *err);
/* Once its models are open: gives each feature its recipe, or fails if other files made it. */
[[nodiscard]] int hg_guard_bind(hg_guard *guard, hg_error *err);
/* Once the features have their sizes. */
void hg_guard_set_widths(hg_guard *guard);
/* To job->output. */
[[nodiscard]] int hg_guard_save(hg_guard *guard, const char *plan, const hg_job *job,
                                hg_error *err);
/* From a file, or a folder with HG_GUARD_FILE. Of `moved`, the model's name and the corrector stand
 * in for those that the file names unless they are nullptr, and the precision always counts. */
[[nodiscard]] int hg_guard_load(hg_guard *guard, const char *path,
                                const hg_guard_models_request *moved, hg_error *err);
void hg_guard_free(hg_guard *guard);

/* Which signals a stream's records may hold already, a bit for each. */
typedef unsigned hg_measured;

/* Refuses a stream whose signals were made another way. Those of a release that noted less of the
 * way do not count as measured. */
[[nodiscard]] int hg_guard_expect(const hg_guard *guard, const hg_header *header,
                                  hg_measured *measured, hg_error *err);
/* Sets scores[all.count], and each record's `stage`. Measures what it needs and does not find. */
[[nodiscard]] int hg_guard_score(const hg_guard *guard, hg_extractor *x, hg_guard_texts all,
                                 hg_measured measured, double *scores, hg_error *err);
/* The same, but sets `score`, `flagged` and `suspects`. */
[[nodiscard]] int hg_guard_judge(const hg_guard *guard, hg_extractor *x, hg_guard_texts all,
                                 hg_measured measured, hg_error *err);
/* What could not be checked must not pass for clean, nor carry a verdict of its sender's. */
void hg_guard_mark_error(hg_record *rec);

typedef struct {
    hg_guard_models_request models;
    const char *plan;
    const char *passed_on; /* the share of clean text, for each stage but the last */
    const char *calibrate; /* a stream of clean text, or nullptr */
    const char *traffic;   /* one with its copies, or nullptr if `calibrate` has them */
    double rate;
    bool check_only; /* that `calibrate` has texts enough for the rate */
} hg_guard_settings;

/* Trains on the stream at stdin, calibrates, and saves to job->output. */
[[nodiscard]] int hg_guard_train(const hg_guard_settings *settings, const hg_job *job,
                                 hg_error *err);

#endif
