/* Trains the default detector's cascade, and calibrates it on clean text. */
#include "cli/model_options.h"
#include "guard/guard.h"

static hg_guard_settings settings = {.models.model.precision = HG_BEST_PRECISION,
                                     .plan = HG_DEFAULT_STAGES,
                                     .passed_on = "0.25,0.02",
                                     .rate = 0.01};

static const hg_option options[] = {
    HG_GUARD_MODEL_OPTIONS(&settings.models),
    HG_STRING("stages", &settings.plan, "A,B/C", "the signals that each stage adds"),
    HG_STRING("doubt", &settings.passed_on, "X,Y",
              "the share of clean text that each stage passes on"),
    HG_STRING("calibrate", &settings.calibrate, "FILE", "a stream of other clean texts"),
    HG_STRING("traffic", &settings.traffic, "FILE",
              "clean texts as they come, copies and all (default: those of --calibrate)"),
    HG_REAL("fpr", &settings.rate, 1e-6, HG_HIGHEST_RATE,
            "the false-alarm rate to hold, with 95% confidence"),
    HG_FLAG("check", &settings.check_only,
            "only check that --calibrate has texts enough for --fpr"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    if (!settings.calibrate &&
        (hg_cli_given(&settings.rate) || settings.traffic || settings.check_only))
        return hg_misuse(err, "--fpr, --traffic and --check need --calibrate");
    return hg_guard_train(&settings, job, err);
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "guard-train",
                                .summary = "train a cascade of detectors and set its false alarms",
                                .output_help = "where to write the detector (required)",
                                .options = options,
                                .takes = HG_NEEDS_OUTPUT | HG_TAKES_THREADS,
                                .run = run};
    return hg_main(&program, argc, argv);
}
