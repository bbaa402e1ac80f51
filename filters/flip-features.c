/* Inverts the middle layers of each input's subnetwork, and notes what the model then says. */
#include "cli/model_options.h"
#include "subnet/flip.h"

static hg_model_request request = {.precision = HG_BEST_PRECISION};
static const char *layers;
static hg_flip flip;

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_STRING("layers", &layers, "LIST",
              "layers to flip, from 0, as in 0,4-7 (default: the middle third)"),
    HG_FLAG("target", &flip.with_target, "also write the probability left to the model's class"),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int start(const hg_model *model, hg_header *header, hg_error *err)
{
    if (hg_flip_start(&flip, model, header, hg_str_of(layers ? layers : ""), err) < 0)
        return -1;
    hg_header_declare(header, "flip", flip.recipe.data);
    if (flip.with_target)
        hg_header_declare(header, "flip_target", flip.recipe.data);
    return 0;
}

static int step(const hg_model_batch *batch, hg_error *err)
{
    return hg_flip_step(&flip, batch, err);
}

static int run(const hg_job *job, hg_error *err)
{
    const hg_model_filter filter = {.start = start, .check = hg_flip_check, .step = step};
    int rc = hg_model_filter_run(&filter, &request, job, err);
    hg_flip_free(&flip);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "flip-features",
                                .summary = "run each input's subnetwork with some layers inverted",
                                .options = options,
                                .takes = HG_PER_RECORD,
                                .run = run};
    return hg_main(&program, argc, argv);
}
