/* rec-eval: metrics of a stream, with 95% intervals. */
#include "base/output.h"
#include "cli/cli.h"
#include "eval/eval.h"

static hg_eval_settings settings = {.bootstrap.resamples = 1000};
static enum : int { TABLE, JSON } format;

static const hg_option options[] = {
    HG_STRING("by", &settings.by, "FIELD", "also give the figures for each value of FIELD"),
    HG_CHOICE("format", &format, "table|json", "how to write the figures"),
    HG_LIST("score", &settings.scores, "FIELD[,FIELD]",
            "detection: the scores to compare, higher being more suspect, or lower with -FIELD "
            "(default: score)"),
    HG_STRING("valid", &settings.valid, "FILE", "detection: pick the thresholds on this stream"),
    HG_SIZE("folds", &settings.folds, 2, 100,
            "detection: pick each fold's thresholds on the other folds"),
    HG_SIZE("resamples", &settings.bootstrap.resamples, 0, 1e5,
            "draws of the bootstrap; 0 leaves its intervals out"),
    HG_END,
};

static int write_results(const hg_results *results, hg_output *output, hg_error *err)
{
    hg_buffer text = {};
    (format == JSON ? hg_results_json : hg_results_table)(results, &text);
    if (format == JSON || !hg_output_is_terminal(output))
        for (size_t i = 0; i < results->warnings.count; i++)
            hg_say("warning: %s", results->warnings.items[i]);
    int rc = hg_output_write(output, hg_buffer_str(&text), err);
    hg_buffer_free(&text);
    return rc < 0 ? -1 : hg_output_commit(output, err);
}

static int run(const hg_job *job, hg_error *err)
{
    settings.mode = job->inputs.count == 1 ? job->inputs.items[0] : nullptr;
    settings.bootstrap.seed = job->seed;
    hg_results results = {};
    hg_output *output = hg_output_open(job->output, err);
    int rc = output ? hg_eval(&settings, &results, err) : -1;
    if (rc == 0)
        rc = write_results(&results, output, err);
    hg_output_free(output);
    hg_results_free(&results);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-eval",
        .summary = "measure a model, attacks, detectors or correctors, with 95% intervals",
        .operands = "accuracy|attack|detection|repair",
        .options = options,
        .takes = HG_TAKES_SEED,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
