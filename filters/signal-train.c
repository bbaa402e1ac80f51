/* Learns what ordinary text looks like, for signal-features. */
#include "cli/model_options.h"
#include "guard/profile.h"

static hg_model_request request = {.precision = HG_BEST_PRECISION};

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    return hg_profile_train(&request, job, err);
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "signal-train",
                                .summary = "profile ordinary text: its words and its features",
                                .output_help = "where to write the profile (required)",
                                .options = options,
                                .takes = HG_NEEDS_OUTPUT | HG_TAKES_THREADS | HG_TAKES_PROGRESS,
                                .run = run};
    return hg_main(&program, argc, argv);
}
