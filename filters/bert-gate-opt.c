/* Finds each input's attention subnetwork. */
#include "cli/model_options.h"
#include "subnet/subnetwork.h"

/* An input takes over twenty passes, so small batches keep threads busy and answers prompt.
 * OpenBLAS alone needs larger ones to reach its speed. */
constexpr int SMALL_BATCH_TOKENS = 128;

static hg_model_request request = {.precision = HG_BEST_PRECISION, .backward = true};
static hg_subnetwork_settings settings = {HG_DEFAULT_SUBNETWORK_SETTINGS};

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_GATE_OPTIONS(&settings),
    HG_MASK_OPTIONS(&settings),
    HG_FLAG("trace", &settings.trace, "also write every p at every step"),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int start(const hg_model *model, hg_header *header, hg_error *)
{
    hg_declare_subnetwork(header, model, settings);
    hg_record_set_int(header->metadata, "heads_per_layer", (int64_t)model->config.shape.heads);
    return 0;
}

static int step(const hg_model_batch *batch, hg_error *err)
{
    return hg_subnetwork_step(batch, &settings, err);
}

static int run(const hg_job *job, hg_error *err)
{
    if (settings.gates.minimiser != HG_ADAM) {
        if (request.precision == HG_INT16)
            return hg_misuse(err, "a line search needs --precision fp32: int16 is too rough");
        request.precision = HG_FP32;
    }
    hg_model_filter filter = {.start = start, .step = step};
    if (settings.gates.minimiser != HG_ADAM || hg_precision_resolve(request.precision) == HG_INT16)
        filter.batch_tokens = SMALL_BATCH_TOKENS;
    return hg_model_filter_run(&filter, &request, job, err);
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
