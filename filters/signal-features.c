/* Adds evidence of an attack, and the scores of published detectors. */
#include "cli/model_options.h"
#include "guard/signal_filter.h"
#include "guard/signals.h"

static hg_guard_models_request request = {.model.precision = HG_BEST_PRECISION, .percentile = 90};
static const char *names = "guard";
static hg_signals signals;
static hg_guard_models models;

static hg_option slot_options[HG_SLOT_COUNT];
static const hg_option options[] = {
    HG_STRING("signals", &names, "A,B", "the fields to add; \"guard\" is the default detector's"),
    HG_GUARD_MODEL_OPTIONS(&request),
    HG_REAL("percentile", &request.percentile, 0, 100, "fgws: words less frequent are replaced"),
    HG_STRING("vectors", &request.vectors, "FILE",
              "fgws, nws: GloVe or word2vec text (default: the model's embeddings)"),
    HG_GROUP(slot_options),
    HG_END,
};

static int start(void *context, hg_header *header, hg_error *err)
{
    (void)context, (void)err;
    hg_guard_models_meet(&models, header);
    hg_signals_declare(&signals, &models, header);
    return 0;
}

static int step(void *, hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    for (size_t i = 0; i < signals.count; i++)
        if (hg_signal_measure(signals.items[i], x, all, err) < 0)
            return -1;
    return 0;
}

static int run(const hg_job *job, hg_error *err)
{
    request.seed = job->seed;
    if (hg_signals_add(&signals, hg_str_of(names), err) < 0)
        return -1;
    int rc = hg_guard_models_open(&models, &request, signals.uses, err);
    if (rc == 0)
        rc = hg_signal_filter_run(&(hg_signal_filter){&models, .start = start, .step = step}, job,
                                  err);
    hg_guard_models_free(&models);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "signal-features",
                                .summary = "add evidence of an attack, and baseline scores",
                                .options = options,
                                .takes = HG_PER_RECORD | HG_TAKES_SEED,
                                .run = run};
    hg_slot_options(&request, slot_options);
    return hg_main(&program, argc, argv);
}
