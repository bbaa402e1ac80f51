/* Classifies each text, and judges it with the default detector. */
#include "cli/model_options.h"
#include "guard/guard.h"
#include "guard/signal_filter.h"

static const char *path;
static hg_guard_models_request moved = {.model.precision = HG_BEST_PRECISION};
static hg_guard guard;
static hg_measured measured;

static const hg_option options[] = {
    HG_STRING("detector", &path, "PATH", "guard-train's file, or headgate detector's folder",
              .required = true),
    HG_STRING("model", &moved.model.name, "MODEL", "the detector's model, if it has moved"),
    HG_STRING("corrector", &moved.corrector, "FILE", "the detector's corrector, if it has moved"),
    HG_PRECISION_OPTION(&moved.model.precision),
    HG_END,
};

static int start(void *, hg_header *header, hg_error *err)
{
    if (hg_guard_expect(&guard, header, &measured, err) < 0)
        return -1;
    hg_signals_declare(&guard.signals, &guard.models, header);
    return 0;
}

static int step(void *, hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    return hg_guard_judge(&guard, x, all, measured, err);
}

static int run(const hg_job *job, hg_error *err)
{
    const hg_signal_filter filter = {&guard.models, nullptr, start, step, hg_guard_mark_error};
    int rc = hg_guard_load(&guard, path, &moved, err);
    if (rc == 0 && guard.outdated && guard.rate)
        hg_say("%s was calibrated by a release that measured texts differently, so its false-alarm "
               "rate of %.3g%% is no longer promised: build it again",
               path, 100 * guard.rate);
    if (rc == 0)
        rc = hg_signal_filter_run(&filter, job, err);
    hg_guard_free(&guard);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "guard-predict",
                                .summary = "classify texts and flag those that look attacked",
                                .options = options,
                                .takes = HG_PER_RECORD,
                                .run = run};
    return hg_main(&program, argc, argv);
}
