/* Finds each input's attention subnetwork. */
#include "detect/subnetwork.h"

/* An input takes over twenty passes, so small batches keep threads busy and answers prompt.
 * OpenBLAS alone needs larger ones to reach its speed. */
enum { SMALL_BATCH_TOKENS = 128 };

static hg_model_request request = {.precision = HG_BEST_PRECISION, .backward = true};
static hg_subnetwork_settings settings = {HG_DEFAULT_GATE_SETTINGS, .beta = 0.8};

static const hg_option gate_options[] = {
    HG_CHOICE("optimizer", &settings.gates.minimiser, HG_MINIMISER_NAMES,
              "the minimiser; all but adam take one record at a time, in fp32"),
    HG_SIZE("steps", &settings.gates.steps, 1, 1000, "steps of the minimiser, the paper's eta"),
    HG_REAL("learning-rate", &settings.gates.learning_rate, 1e-6, 1,
            "how far the first step moves each p"),
    HG_REAL("alpha", &settings.gates.alpha, 0.01, 100, "steepness of the gate"),
    HG_CHOICE("gating", &settings.gates.gating, HG_GATING_NAMES,
              "what a gate scales: the head's output, or its attention scores"),
    HG_REAL("clip", &settings.gates.clip, 0, 1e9,
            "largest norm of a record's gradient under adam, or 0 for any"),
    HG_REAL("epsilon", &settings.gates.epsilon, 1e-30, 1, "what adam adds to its divisor"),
    HG_END,
};

static const hg_option mask_options[] = {
    HG_CHOICE("threshold", &settings.threshold, HG_THRESHOLD_NAMES,
              "what beta applies to: the gate, or how far p has risen"),
    HG_REAL("beta", &settings.beta, 0, 1, "keep heads that reach this share of the largest"),
    HG_END,
};

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_GROUP(gate_options),
    HG_GROUP(mask_options),
    HG_FLAG("trace", &settings.trace, "also write every p at every step"),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int start(const hg_model *model, hg_header *header, hg_error *err)
{
    (void)err;
    hg_declare_subnetwork(header, model, gate_options, mask_options, settings.trace);
    hg_record_set_int(header->notes, "heads_per_layer", (int64_t)model->config.shape.heads);
    return 0;
}

static int step(const hg_model_batch *batch, hg_error *err)
{
    return hg_subnetwork_step(batch, &settings, err);
}

static int run(const hg_cli *cli, hg_error *err)
{
    if (settings.gates.minimiser != HG_ADAM) {
        if (request.precision == HG_INT16)
            return hg_misuse(err, "a line search needs --precision fp32: int16 is too rough");
        request.precision = HG_FP32;
    }
    hg_model_filter filter = {.start = start, .step = step};
    if (settings.gates.minimiser != HG_ADAM || hg_precision_resolve(request.precision) == HG_INT16)
        filter.batch_tokens = SMALL_BATCH_TOKENS;
    return hg_model_filter_run(&filter, &request, cli, err);
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "bert-gate-opt",
                                .summary = "find each input's attention subnetwork",
                                .options = options,
                                .takes = HG_PER_RECORD,
                                .run = run};
    return hg_main(&program, argc, argv);
}
