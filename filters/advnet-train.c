/* Trains the detector on features of original and attacked texts. */
#include "cli/cli.h"
#include "subnet/detector.h"

static hg_detector_settings settings = {.fit = {.epochs = 100,
                                                .patience = 10,
                                                .batch_size = 32,
                                                .learning_rate = 0.001,
                                                .balance = true,
                                                .scale = true}};

static const hg_option options[] = {
    HG_STRING("features", &settings.features, "A,B",
              "the fields to read (default: those that cutmix mixed, or " HG_PAPER_FEATURES ")"),
    HG_STRING("valid", &settings.valid, "FILE",
              "the stream that decides when to stop (default: one training source in eight)"),
    HG_SIZE("epochs", &settings.fit.epochs, 1, 1e6, "most passes over the training records"),
    HG_SIZE("patience", &settings.fit.patience, 1, 1e6,
            "stop after this many epochs without a lower validation loss"),
    HG_SIZE("batch-size", &settings.fit.batch_size, 1, 4096, "records in a step"),
    HG_REAL("learning-rate", &settings.fit.learning_rate, 1e-9, 1, "Adam's rate"),
    HG_FLAG("balance", &settings.fit.balance,
            "weigh originals and attacks equally (default: on; --no-balance)"),
    HG_FLAG("scale", &settings.fit.scale, "standardise each value (default: on; --no-scale)"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    hg_detector detector = {};
    int rc = hg_detector_train(&detector, &settings, job, err);
    if (rc == 0)
        rc = hg_detector_save(&detector, job, err);
    hg_detector_free(&detector);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "advnet-train",
                                .summary = "train the detector of attacked text",
                                .output_help = "where to write the detector (required)",
                                .options = options,
                                .takes = HG_NEEDS_OUTPUT | HG_TAKES_SEED | HG_TAKES_PROGRESS,
                                .run = run};
    return hg_main(&program, argc, argv);
}
