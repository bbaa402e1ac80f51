/* bert-train: fine-tune an encoder on one task, or on many at once as MT-DNN does. */
#include "cli/model_options.h"
#include "train/trainer.h"

static hg_training training = {
    .model.precision = HG_BEST_PRECISION,
    .epochs = 3,
    .batch_size = 32,
    .adam = {HG_ADAMW, 0.9, 0.999, 1e-8, .decay = 0.01, .clip = 1},
    .rate = 2e-5,
    .warmup = 0.1,
    .dropout = HG_UNSAID,
    .mask_rate = 0.15,
    .freelb = {.steps = 2, .rate = 0.1, .start = 0.6},
    .shuffle = true,
    .checkpoint_seconds = 300,
};
static hg_task_request single = {.name = "", .kind = HG_UNSAID, .dropout = HG_UNSAID};
static const char *task_file;

static const hg_option options[] = {
    HG_MODEL_OPTION(&training.model, .required = true),
    HG_STRING("valid", &single.valid, "FILE", "a tokenized stream that picks the best epoch"),
    HG_KIND_OPTION(&single),
    HG_LABELS_OPTION(&single),
    HG_STRING("task", &single.earlier, "NAME", "go on from this head of a multi-task model"),
    HG_STRING("tasks", &task_file, "FILE", "train on a YAML list of tasks, not on standard input"),
    HG_SIZE("epochs", &training.epochs, 1, 10000, "passes over the data"),
    HG_SIZE("batch", &training.batch_size, 1, 65536, "examples a step"),
    HG_CHOICE("optimizer", &training.adam.rule, "adamw|adamax", "the update rule"),
    HG_REAL("learning-rate", &training.rate, 0, 1e30, "the rate at the end of the warm-up"),
    HG_REAL("warmup", &training.warmup, 0, 0.99, "share of the steps over which the rate rises"),
    HG_REAL("weight-decay", &training.adam.decay, 0, 10, "decoupled decay of the matrices"),
    HG_REAL("clip", &training.adam.clip, 0, 1e9, "the largest gradient norm; 0 for any"),
    HG_REAL("dropout", &training.dropout, 0, 0.9, "every dropout rate (default: the model's)"),
    HG_REAL("mask-rate", &training.mask_rate, 0, 1, "share of the tokens that masked-words hides"),
    HG_FLAG("freelb", &training.freelb.enabled, "train adversarially, with FreeLB"),
    HG_SIZE("freelb-steps", &training.freelb.steps, 1, 100, "passes over each batch"),
    HG_REAL("freelb-rate", &training.freelb.rate, 0, 1e3, "norm of each step of the shift"),
    HG_REAL("freelb-start", &training.freelb.start, 0, 1e3, "size of the random first shift"),
    HG_REAL("freelb-bound", &training.freelb.bound, 0, 1e3, "the shift's largest norm; 0 for any"),
    HG_FLAG("shuffle", &training.shuffle, "on unless --no-shuffle keeps the input's order"),
    HG_REAL("checkpoint-seconds", &training.checkpoint_seconds, 0, 1e9, "time between checkpoints",
            .incidental = true),
    HG_PRECISION_OPTION(&training.model.precision),
    HG_END,
};

static int train_on_file(const hg_job *job, hg_error *err)
{
    if (single.valid || single.labels || single.earlier || single.kind != HG_UNSAID)
        return hg_misuse(err, "with --tasks, --valid, --kind, --labels and --task do not apply: "
                              "each task has its own settings in the file");
    hg_arena arena = {};
    hg_task_requests requests = {};
    int rc = hg_task_requests_load(task_file, &arena, &requests, err);
    if (rc == 0)
        rc = hg_train(&training, requests.items, requests.count, job, err);
    free(requests.items);
    hg_arena_free(&arena);
    return rc;
}

static int run(const hg_job *job, hg_error *err)
{
    if (!job->output || !*job->output || strcmp(job->output, "-") == 0)
        return hg_misuse(err, "-o DIR is required");
    if (task_file)
        return train_on_file(job, err);
    if (!single.earlier)
        single.earlier = "";
    return hg_train(&training, &single, 1, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "bert-train",
        .summary = "fine-tune a BERT-family model on tokenized records",
        .output_help = "the model folder to write (required)",
        .options = options,
        .takes = HG_TAKES_THREADS | HG_TAKES_SEED | HG_TAKES_PROGRESS,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
