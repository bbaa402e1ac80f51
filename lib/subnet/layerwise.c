#include "subnet/layerwise.h"

#include <math.h>

#include "model/trained_on.h"

static const hg_artefact KIND = {"headgate-layer-heads", 1, "lw-train"};

int hg_layer_heads_shape(hg_layer_heads *heads, const hg_model *model, hg_error *err)
{
    if (model->shape.layers < 2)
        return hg_fail(err, "the model has one layer, and layer-wise heads need two or more");
    for (size_t i = 0; i + 1 < model->shape.layers; i++)
        hg_push(&heads->layers, hg_linear_add(&heads->parameters, model->shape.hidden_size,
                                              model->labels.count, "layer.%zu", i));
    return 0;
}

int hg_layer_heads_save(const hg_layer_heads *heads, const hg_model *model, const hg_job *job,
                        hg_error *err)
{
    json_t *metadata = hg_model_metadata(KIND, job, model, err);
    int rc = metadata
                 ? hg_parameters_save(&heads->parameters, nullptr, 0, job->output, metadata, err)
                 : -1;
    json_decref(metadata);
    return rc;
}

int hg_layer_heads_load(hg_layer_heads *heads, const hg_model *model, const char *path,
                        hg_error *err)
{
    hg_tensor_file *file = hg_artefact_open(KIND, path, err);
    if (!file)
        return -1;
    int rc = hg_model_metadata_expect(file, model, "these heads", err);
    if (rc == 0)
        rc = hg_layer_heads_shape(heads, model, err);
    if (rc == 0)
        rc = hg_parameters_load(&heads->parameters, file, err);
    hg_tensor_file_close(file);
    return rc;
}

void hg_layer_heads_free(hg_layer_heads *heads)
{
    hg_parameters_free(&heads->parameters);
    free(heads->layers.items);
}

hg_fingerprint hg_layer_heads_fingerprint(const hg_layer_heads *heads)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < heads->parameters.list.count; i++) {
        const hg_parameter *parameter = heads->parameters.list.items[i];
        size_t bytes = hg_parameter_size(parameter) * sizeof(float);
        hash = hg_str_hash((hg_str){(const char *)parameter->matrix.values, bytes}, hash);
    }
    return hg_fingerprint_of(hash);
}

void hg_declare_layerwise(hg_header *header, const hg_layer_heads *heads, const hg_flip *flip)
{
    hg_fingerprint fingerprint = hg_layer_heads_fingerprint(heads);
    char *recipe = hg_format("%s heads=%s", flip->recipe.data, fingerprint.hex);
    hg_header_declare(header, "lw", recipe);
    free(recipe);
}

/* In doubles: early layers barely vary between inputs, so a head's terms nearly cancel. */
static int32_t classify(hg_linear head, const float *x)
{
    const hg_matrix *weights = &head.weight->matrix;
    size_t top = 0;
    double best = -INFINITY;
    for (size_t i = 0; i < weights->rows; i++) {
        double logit = head.bias->matrix.values[i];
        for (size_t j = 0; j < weights->columns; j++)
            logit += (double)weights->values[i * weights->columns + j] * x[j];
        if (logit > best) {
            best = logit;
            top = i;
        }
    }
    return (int32_t)top;
}

int hg_layerwise_step(const hg_layer_heads *heads, const hg_flip *flip, const hg_model_batch *batch,
                      hg_error *err)
{
    const hg_shape *shape = &batch->model->shape;
    size_t count = heads->layers.count, stride = shape->layers * shape->hidden_size;
    float *first_tokens = hg_arena_alloc(batch->arena, batch->count * stride, sizeof(float));
    int32_t *features = hg_arena_alloc(batch->arena, count + 2, sizeof *features);
    hg_flipped flipped;
    if (hg_flip_run(flip, batch, first_tokens, &flipped, err) < 0)
        return -1;
    for (size_t i = 0; i < batch->count; i++) {
        int32_t agreeing = 0, changes = 0;
        for (size_t j = 0; j < count; j++) {
            features[j] = classify(heads->layers.items[j],
                                   first_tokens + i * stride + j * shape->hidden_size);
            agreeing += (size_t)features[j] == flipped.targets[i];
            changes += j && features[j] != features[j - 1];
        }
        features[count] = agreeing;
        features[count + 1] = changes;
        hg_record_set_ints(batch->records[i], "lw", features, count + 2);
    }
    return 0;
}
