/* Fits a classifier to each layer but the last, toward the model's own predictions. */
#include "cli/model_options.h"
#include "subnet/layerwise.h"

static hg_model_request request = {.precision = HG_BEST_PRECISION};
static double penalty = 0.01;

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_REAL("penalty", &penalty, 1e-6, 1e3, "strength of the L2 penalty on the weights"),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    hg_model *model = hg_model_load(&request, err);
    hg_layer_heads heads = {};
    hg_buffer agreement = {};
    int rc = model ? hg_layer_heads_train(&heads, model, penalty, job, &agreement, err) : -1;
    if (rc == 0)
        rc = hg_layer_heads_save(&heads, model, job, err);
    if (rc == 0)
        hg_say("agreement with the model on the training text, by layer: %s", agreement.data);
    hg_buffer_free(&agreement);
    hg_layer_heads_free(&heads);
    hg_model_free(model);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "lw-train",
                                .summary = "train a classifier on each layer of a model",
                                .output_help = "where to write the heads (required)",
                                .options = options,
                                .takes = HG_NEEDS_OUTPUT | HG_TAKES_THREADS | HG_TAKES_PROGRESS,
                                .run = run};
    return hg_main(&program, argc, argv);
}
