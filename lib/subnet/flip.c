#include "subnet/flip.h"

#include <math.h>

#include "ml/feature_recipe.h"
#include "nn/loss.h"

static bool parse_layer(hg_str text, size_t count, size_t *layer)
{
    double number;
    if (!hg_str_to_real(text, &number) || number != floor(number) || number < 0 ||
        number >= (double)count)
        return false;
    *layer = (size_t)number;
    return true;
}

static int choose_layers(bool *chosen, size_t count, hg_str list, hg_error *err)
{
    if (!list.size) {
        size_t third = (count + 2) / 3;
        for (size_t i = 0; i < third; i++)
            chosen[(count - third) / 2 + i] = true;
        return 0;
    }
    for (hg_str range; hg_str_split(&list, ',', &range);) {
        hg_str to = range, from = range;
        hg_str_split(&to, '-', &from);
        size_t first, last;
        if (!parse_layer(from, count, &first) ||
            !parse_layer(from.size < range.size ? to : from, count, &last) || last < first)
            return hg_misuse(err, "--layers: \"%.*s\" is not a layer or a range within 0-%zu",
                             HG_BRIEF(range), count - 1);
        while (first <= last)
            chosen[first++] = true;
    }
    return 0;
}

int hg_flip_start(hg_flip *flip, const hg_model *model, const hg_header *header, hg_str layers,
                  hg_error *err)
{
    hg_str masks = hg_header_fingerprint(header, "mask"), ours = hg_str_of(model->fingerprint.hex);
    if (!masks.size)
        masks = ours;
    if (!hg_str_equal(hg_feature_recipe_model(masks), ours))
        return hg_feature_recipe_expect(header, "mask", ours, "--model", err);
    flip->layers = hg_alloc(model->shape.layers, sizeof *flip->layers);
    if (hg_header_expect(header, "pred", ours.data, err) < 0 ||
        choose_layers(flip->layers, model->shape.layers, layers, err) < 0)
        return -1;
    bool scores = hg_str_is(hg_feature_recipe_setting(masks, "gating"), "score");
    flip->gating = scores ? HG_GATE_SCORES : HG_GATE_OUTPUTS;

    hg_buffer_add(&flip->recipe, masks);
    const char *separator = " layers=";
    for (size_t i = 0; i < model->shape.layers; i++)
        if (flip->layers[i]) {
            hg_buffer_printf(&flip->recipe, "%s%zu", separator, i);
            separator = ",";
        }
    return 0;
}

static int read_subnetwork(const hg_model *model, const hg_record *rec, float **mask,
                           size_t *target, hg_error *err)
{
    size_t size;
    int64_t pred;
    if (hg_record_get_floats(rec, "mask", mask, &size, err) < 0 ||
        hg_record_get_int(rec, "pred", &pred, err) < 0)
        return -1;
    if (size != hg_gate_count(model))
        return hg_fail(err, "\"mask\" has %zu values, but the model has %zu heads", size,
                       hg_gate_count(model));
    for (size_t i = 0; i < size; i++)
        if ((*mask)[i] != 0 && (*mask)[i] != 1)
            return hg_fail(err, "\"mask\" holds a value other than 0 and 1");
    if (pred < 0 || (size_t)pred >= model->labels.count)
        return hg_fail(err, "\"pred\" is not one of the model's %zu classes", model->labels.count);
    *target = (size_t)pred;
    return 0;
}

int hg_flip_check(const hg_model *model, const hg_record *rec, hg_error *err)
{
    float *mask;
    size_t target;
    return read_subnetwork(model, rec, &mask, &target, err);
}

int hg_flip_run(const hg_flip *flip, const hg_model_batch *batch, float *first_tokens,
                hg_flipped *result, hg_error *err)
{
    const hg_model *model = batch->model;
    size_t gate_count = hg_gate_count(model), classes = model->labels.count;
    float *gates = hg_arena_alloc(batch->arena, batch->count * gate_count, sizeof *gates);
    size_t *targets = hg_arena_alloc(batch->arena, batch->count, sizeof *targets);
    for (size_t i = 0; i < batch->count; i++) {
        float *mask;
        if (read_subnetwork(model, batch->records[i], &mask, &targets[i], err) < 0)
            return -1;
        for (size_t j = 0; j < gate_count; j++)
            gates[i * gate_count + j] =
                flip->layers[j / model->shape.heads] ? 1 - mask[j] : mask[j];
    }
    hg_pass pass = {.sequences = batch->sequences,
                    .count = batch->count,
                    .gates = gates,
                    .gating = flip->gating};
    pass.first_tokens = first_tokens;
    *result = (hg_flipped){hg_session_forward(batch->session, &pass), targets};
    for (size_t i = 0; i < batch->count * classes; i++)
        if (!isfinite(result->logits[i]))
            return hg_fail(err, "record %" PRIu64 ": the mutated subnetwork's output is not finite",
                           batch->records[i / classes]->position);
    return 0;
}

int hg_flip_step(const hg_flip *flip, const hg_model_batch *batch, hg_error *err)
{
    hg_flipped flipped;
    if (hg_flip_run(flip, batch, nullptr, &flipped, err) < 0)
        return -1;
    size_t classes = batch->model->labels.count;
    for (size_t i = 0; i < batch->count; i++) {
        const float *logits = flipped.logits + i * classes;
        size_t top = hg_top_class(logits, classes), target = flipped.targets[i];
        float features[] = {(float)top, (float)target, (float)hg_probability(logits, classes, top),
                            top == target ? 1 : 0};
        hg_record_set_floats(batch->records[i], "flip", features, HG_COUNT(features));
        hg_record_remove(batch->records[i], hg_str_of("flip_target"));
        if (flip->with_target)
            hg_record_set_float(batch->records[i], "flip_target",
                                (float)hg_probability(logits, classes, target));
    }
    return 0;
}

void hg_flip_free(hg_flip *flip)
{
    free(flip->layers);
    hg_buffer_free(&flip->recipe);
}
