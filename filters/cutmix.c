/* Enlarges a detector's training set with records spliced from others. */
#include "subnet/cutmix.h"
#include "cli/cli.h"
#include "ml/features.h"

static hg_cutmix_settings settings = {.features = HG_PAPER_FEATURES, .ratio = 1, .pieces = 2};

static const hg_option options[] = {
    HG_STRING("features", &settings.features, "A,B", "the fields to mix, in this order"),
    HG_REAL("ratio", &settings.ratio, 0, 1000, "mixed records to add for each one read"),
    HG_SIZE("pieces", &settings.pieces, 2, HG_MAX_PIECES, "records that make up a mixed one"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    return hg_cutmix_run(&settings, job, err);
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "cutmix",
                                .summary = "add training records spliced from others' features",
                                .options = options,
                                .takes = HG_TAKES_SEED,
                                .run = run};
    return hg_main(&program, argc, argv);
}
