#include "subnet/subnetwork.h"

#include <math.h>

#include "ml/feature_recipe.h"
#include "nn/loss.h"

constexpr double BETA_STEP = 0.2;

/* One batch's results, each with a row an input. */
typedef struct {
    const hg_model_batch *batch;
    const hg_subnetwork_settings *settings;
    size_t gate_count;
    size_t *targets;
    float *p, *masks, *trace;
    double *betas;
} subnetworks;

static double strength(const hg_subnetwork_settings *settings, float p)
{
    return settings->threshold == HG_BY_GATE ? hg_gate_of(p, settings->gates.alpha)
                                             : p - HG_GATE_START;
}

void hg_mask_of(const hg_subnetwork_settings *settings, const hg_shape *shape, const float *p,
                double beta, float *mask)
{
    size_t gate_count = shape->layers * shape->heads;
    double bar = beta * strength(settings, p[hg_top_class(p, gate_count)]);
    for (size_t i = 0; i < gate_count; i++)
        mask[i] = strength(settings, p[i]) >= bar ? 1 : 0;
    /* A layer with any head on has this one on already. */
    for (size_t first = 0; first < gate_count; first += shape->heads)
        mask[first + hg_top_class(p + first, shape->heads)] = 1;
}

void hg_declare_subnetwork(hg_header *header, const hg_model *model,
                           hg_subnetwork_settings settings)
{
    const hg_option gate_options[] = {HG_GATE_OPTIONS(&settings), HG_END};
    const hg_option mask_options[] = {HG_MASK_OPTIONS(&settings), HG_END};
    hg_declare_prediction(header, model);
    hg_buffer recipe = {};
    hg_buffer_printf(&recipe, "%s", model->fingerprint.hex);
    hg_str tokenizer = hg_header_fingerprint(header, "tokens");
    if (tokenizer.size)
        hg_buffer_printf(&recipe, " tokenizer=%.*s", HG_SHOW(tokenizer));
    hg_feature_recipe_add_options(&recipe, gate_options);
    hg_header_declare(header, "gates", recipe.data);
    if (settings.trace)
        hg_header_declare(header, "trace", recipe.data);
    hg_feature_recipe_add_options(&recipe, mask_options);
    hg_header_declare(header, "mask", recipe.data);
    hg_header_declare(header, "beta", recipe.data);
    hg_buffer_free(&recipe);
}

static int predict_targets(const subnetworks *found, hg_error *err)
{
    const hg_model_batch *batch = found->batch;
    size_t classes = batch->model->labels.count;
    hg_pass pass = {.sequences = batch->sequences, .count = batch->count};
    const float *logits = hg_session_forward(batch->session, &pass);
    for (size_t i = 0; i < batch->count; i++, logits += classes) {
        if (hg_record_set_prediction(batch->records[i], batch->model, logits, err) < 0)
            return -1;
        found->targets[i] = hg_top_class(logits, classes);
    }
    return 0;
}

/* Runs the pending inputs' subnetworks at `beta`. Keeps those that miss their target in `pending`,
 * and returns how many they are. */
static size_t try_beta(const subnetworks *found, double beta, size_t *pending, size_t count,
                       bool same_sequences)
{
    const hg_model_batch *batch = found->batch;
    size_t gate_count = found->gate_count, classes = batch->model->labels.count, left = 0;
    hg_sequence *sequences = hg_arena_alloc(batch->arena, count, sizeof *sequences);
    float *masks = hg_arena_alloc(batch->arena, count * gate_count, sizeof *masks);
    for (size_t i = 0; i < count; i++) {
        sequences[i] = batch->sequences[pending[i]];
        hg_mask_of(found->settings, &batch->model->shape, found->p + pending[i] * gate_count, beta,
                   masks + i * gate_count);
    }
    hg_pass pass = {.sequences = sequences,
                    .count = count,
                    .gates = masks,
                    .gating = found->settings->gates.gating,
                    .same_sequences = same_sequences};
    const float *logits = hg_session_forward(batch->session, &pass);
    for (size_t i = 0; i < count; i++) {
        size_t input = pending[i];
        if (hg_top_class(logits + i * classes, classes) == found->targets[input]) {
            memcpy(found->masks + input * gate_count, masks + i * gate_count,
                   gate_count * sizeof *masks);
            found->betas[input] = beta;
        } else {
            pending[left++] = input;
        }
    }
    return left;
}

/* An input that no β settles keeps the whole model, which is right by definition. */
static void settle(const subnetworks *found)
{
    const hg_subnetwork_settings *settings = found->settings;
    size_t count = found->batch->count;
    size_t *pending = hg_arena_alloc(found->batch->arena, count, sizeof *pending);
    for (size_t i = 0; i < count; i++) {
        pending[i] = i;
        found->betas[i] = 0;
    }
    for (size_t i = 0; i < count * found->gate_count; i++)
        found->masks[i] = 1;

    bool same_sequences = settings->gates.minimiser == HG_ADAM;
    for (double beta = settings->beta; count;) {
        if (beta > 0 || settings->threshold != HG_BY_GATE)
            count = try_beta(found, beta, pending, count, same_sequences);
        if (beta == 0)
            break;
        same_sequences = same_sequences && count == found->batch->count;
        beta = fmax(round((beta - BETA_STEP) * 1e9) / 1e9, 0); /* 0.6, not 0.6000000000000001 */
    }
}

static void store(const subnetworks *found, size_t input, hg_buffer *packed)
{
    hg_record *rec = found->batch->records[input];
    size_t gate_count = found->gate_count, rows = found->settings->gates.steps + 1;
    const char *outdated[] = {"trace", "flip", "flip_target", "lw"};
    for (size_t i = 0; i < HG_COUNT(outdated); i++)
        hg_record_remove(rec, hg_str_of(outdated[i]));

    int32_t *mask = hg_arena_alloc(found->batch->arena, gate_count, sizeof *mask);
    for (size_t i = 0; i < gate_count; i++)
        mask[i] = found->masks[input * gate_count + i] != 0;
    hg_record_set_floats(rec, "gates", found->p + input * gate_count, gate_count);
    hg_record_set_ints(rec, "mask", mask, gate_count);
    packed->size = 0;
    hg_pack_double(packed, found->betas[input]);
    hg_record_set_packed(rec, hg_str_of("beta"), hg_buffer_str(packed));
    if (!found->trace)
        return;
    packed->size = 0;
    hg_pack_array(packed, rows);
    for (size_t row = 0; row < rows; row++)
        hg_pack_floats(packed, found->trace + (input * rows + row) * gate_count, gate_count);
    hg_record_set_packed(rec, hg_str_of("trace"), hg_buffer_str(packed));
}

int hg_subnetwork_step(const hg_model_batch *batch, const hg_subnetwork_settings *settings,
                       hg_error *err)
{
    size_t gate_count = hg_gate_count(batch->model), size = batch->count * gate_count;
    subnetworks found = {.batch = batch,
                         .settings = settings,
                         .gate_count = gate_count,
                         .targets = hg_arena_alloc(batch->arena, batch->count, sizeof(size_t)),
                         .p = hg_arena_alloc(batch->arena, size, sizeof(float)),
                         .masks = hg_arena_alloc(batch->arena, size, sizeof(float)),
                         .betas = hg_arena_alloc(batch->arena, batch->count, sizeof(double))};
    if (settings->trace)
        found.trace =
            hg_arena_alloc(batch->arena, size * (settings->gates.steps + 1), sizeof(float));
    if (predict_targets(&found, err) < 0)
        return -1;
    hg_gates_optimise(batch, &settings->gates, found.targets, found.p, found.trace);
    for (size_t i = 0; i < size; i++)
        if (!isfinite(found.p[i]))
            return hg_fail(err, "record %" PRIu64 ": the gradient of a gate is not finite",
                           batch->records[i / gate_count]->position);
    settle(&found);

    hg_buffer packed = {};
    for (size_t i = 0; i < batch->count; i++)
        store(&found, i, &packed);
    hg_buffer_free(&packed);
    return 0;
}
