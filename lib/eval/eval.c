#include "eval/eval.h"

#include <inttypes.h>

static int eval_accuracy(const hg_evaluation *eval, hg_error *err)
{
    hg_str kind = hg_record_value(hg_reader_header(eval->reader)->metadata, "task_kind").text;
    if (hg_str_is(kind, "regression"))
        return hg_eval_regression(eval, err);
    return hg_str_is(kind, "ranking") ? hg_eval_ranking(eval, err)
                                      : hg_eval_classification(eval, err);
}

typedef struct {
    const char *name;
    int (*run)(const hg_evaluation *eval, hg_error *err);
    bool takes_scores;
} mode;

static const mode modes[] = {
    {"accuracy", eval_accuracy, false},
    {"attack", hg_eval_attack, false},
    {"detection", hg_eval_detection, true},
    {"repair", hg_eval_repair, false},
};

static const mode *find_mode(const char *name, hg_error *err)
{
    for (size_t i = 0; name && i < HG_COUNT(modes); i++)
        if (strcmp(modes[i].name, name) == 0)
            return &modes[i];
    hg_buffer names = {};
    for (size_t i = 0; i < HG_COUNT(modes); i++)
        hg_buffer_printf(&names, "%s%s", i ? ", " : "", modes[i].name);
    hg_misuse(err, "name one mode of %s; the stream comes on standard input", names.data);
    hg_buffer_free(&names);
    return nullptr;
}

int hg_eval(const hg_eval_settings *settings, hg_results *results, hg_error *err)
{
    const mode *chosen = find_mode(settings->mode, err);
    if (!chosen)
        return -1;
    if (!chosen->takes_scores && (settings->scores.count || settings->valid))
        return hg_misuse(err, "--score and --valid do not apply to %s", chosen->name);
    hg_evaluation eval = {settings, hg_reader_open(settings->path, err), results};
    if (!eval.reader)
        return -1;
    results->mode = chosen->name;
    int rc = chosen->run(&eval, err);
    hg_reader_free(eval.reader);
    return rc;
}

int hg_evaluation_read(const hg_evaluation *eval, hg_sample *sample, void *context, hg_error *err)
{
    sample->preparation = eval->settings->preparation;
    if (hg_sample_read(sample, eval->reader, context, err) < 0)
        return -1;
    hg_results *results = eval->results;
    results->by = sample->by;
    results->records = sample->count;
    results->errors = sample->errors;
    if (sample->errors)
        hg_results_warn(results, "error records are in no figure: %" PRIu64 " left out",
                        sample->errors);
    return 0;
}

void hg_evaluation_check_variety(const hg_evaluation *eval, hg_variety outputs)
{
    if (hg_variety_is_constant(outputs))
        hg_results_warn(eval->results,
                        "the model's output is constant over these texts, so the figures say "
                        "nothing about its skill or how it stands up to attack");
}

int hg_record_get_output(const hg_record *rec, double *output, hg_error *err)
{
    float *logits;
    size_t count;
    if (hg_record_get_floats(rec, "logits", &logits, &count, err) < 0)
        return -1;
    if (!count)
        return hg_fail(err, "\"logits\" is empty");
    *output = logits[0];
    return 0;
}
