/* Notes what each layer's head says on the mutated subnetwork. */
#include "cli/model_options.h"
#include "ml/feature_recipe.h"
#include "subnet/layerwise.h"

static hg_model_request request = {.precision = HG_BEST_PRECISION};
static const char *path, *layers;
static hg_layer_heads heads;
static hg_flip flip;

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_STRING("heads", &path, "FILE", "the heads that lw-train wrote", .required = true),
    HG_STRING("layers", &layers, "LIST",
              "layers to flip (default: as flip-features did, or else the middle third)"),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int start(const hg_model *model, hg_header *header, hg_error *err)
{
    hg_str flipped = hg_feature_recipe_setting(hg_header_fingerprint(header, "flip"), "layers");
    if (hg_layer_heads_load(&heads, model, path, err) < 0 ||
        hg_flip_start(&flip, model, header, layers ? hg_str_of(layers) : flipped, err) < 0)
        return -1;
    hg_declare_layerwise(header, &heads, &flip);
    return 0;
}

static int step(const hg_model_batch *batch, hg_error *err)
{
    return hg_layerwise_step(&heads, &flip, batch, err);
}

static int run(const hg_job *job, hg_error *err)
{
    const hg_model_filter filter = {.start = start, .check = hg_flip_check, .step = step};
    int rc = hg_model_filter_run(&filter, &request, job, err);
    hg_layer_heads_free(&heads);
    hg_flip_free(&flip);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "lw-features",
                                .summary = "classify each layer of the mutated subnetwork",
                                .options = options,
                                .takes = HG_PER_RECORD,
                                .run = run};
    return hg_main(&program, argc, argv);
}
