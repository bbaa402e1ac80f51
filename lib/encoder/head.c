#include "encoder/head.h"

#include "base/random.h"
#include "encoder/answer_network.h"

float *hg_head_floats(const hg_head_run *run, size_t rows, size_t columns)
{
    return hg_arena_alloc(run->arena, rows * columns, sizeof(float));
}

hg_dropout hg_head_dropout(const hg_head_run *run, uint64_t site)
{
    /* Counting down from the top keeps clear of the encoder's sites. */
    return (hg_dropout){run->pass->dropout ? run->head->task.dropout : 0,
                        hg_seed_for(run->pass->dropout_seed, ~site)};
}

/* Dense heads are dropout, hidden layer, activation, LayerNorm, dropout and output layer, of which
 * each kind has some. */
typedef struct {
    const float *input;
    float *hidden, *activated, *features;
} dense_run;

static hg_dropout input_dropout(const hg_head_run *run)
{
    const hg_head *head = run->head;
    bool drops =
        !head->hidden.weight || head->encoder->config->family->classifier.drops_before_pooler;
    return drops ? hg_head_dropout(run, 0) : (hg_dropout){};
}

static const float *dense_forward(hg_head_run *run)
{
    const hg_head *head = run->head;
    hg_compute *compute = run->compute;
    size_t rows = run->rows, hidden_size = head->encoder->config->shape.hidden_size;
    dense_run *kept = run->kept = hg_arena_alloc(run->arena, 1, sizeof *kept);
    float *input = hg_head_floats(run, rows, hidden_size);
    *kept = (dense_run){.input = input, .features = input};
    hg_drop(compute, input_dropout(run), run->states, nullptr, input, rows * hidden_size);
    if (head->hidden.weight) {
        kept->hidden = hg_head_floats(run, rows, hidden_size);
        kept->activated = hg_head_floats(run, rows, hidden_size);
        kept->features = hg_head_floats(run, rows, hidden_size);
        hg_linear_forward(compute, head->hidden, input, rows, nullptr, kept->hidden);
        hg_activate(compute, head->activation, kept->hidden, kept->activated, rows * hidden_size);
        if (head->norm.scale)
            hg_layer_norm_forward(compute, head->norm, kept->activated, rows, kept->features);
        else
            hg_drop(compute, hg_head_dropout(run, 1), kept->activated, nullptr, kept->features,
                    rows * hidden_size);
    }
    float *outputs = hg_head_floats(run, rows, head->outputs);
    hg_linear_forward(compute, head->output, kept->features, rows, nullptr, outputs);
    return outputs;
}

static const float *dense_backward(hg_head_run *run, const float *doutputs)
{
    const hg_head *head = run->head;
    const dense_run *kept = run->kept;
    hg_compute *compute = run->compute;
    size_t rows = run->rows, hidden_size = head->encoder->config->shape.hidden_size;
    float *d = hg_head_floats(run, rows, hidden_size);
    hg_linear_backward(compute, head->output, kept->features, doutputs, rows, nullptr, d);
    if (head->hidden.weight) {
        if (head->norm.scale)
            hg_layer_norm_backward(compute, head->norm, kept->activated, rows, d);
        else
            hg_drop(compute, hg_head_dropout(run, 1), d, nullptr, d, rows * hidden_size);
        hg_activate_back(compute, head->activation, kept->hidden, d, rows * hidden_size);
        float *dinput = hg_head_floats(run, rows, hidden_size);
        hg_linear_backward(compute, head->hidden, kept->input, d, rows, nullptr, dinput);
        d = dinput;
    }
    hg_drop(compute, input_dropout(run), d, nullptr, d, rows * hidden_size);
    return d;
}

static const float *mean_forward(hg_head_run *run)
{
    size_t hidden_size = run->head->outputs;
    float *means = hg_head_floats(run, run->pass->count, hidden_size);
    hg_clear(run->compute, means, run->pass->count * hidden_size);
    const float *states = run->states;
    for (size_t i = 0; i < run->pass->count; i++) {
        size_t length = run->pass->sequences[i].length;
        hg_sum_rows(run->compute, states, length, hidden_size, means + i * hidden_size);
        for (size_t column = 0; column < hidden_size; column++)
            means[i * hidden_size + column] /= (float)length;
        states += length * hidden_size;
    }
    return means;
}

static const hg_head_type on_first_token = {HG_READS_FIRST, dense_forward, dense_backward};
static const hg_head_type on_chosen_tokens = {HG_READS_CHOSEN, dense_forward, dense_backward};
static const hg_head_type on_all_tokens = {HG_READS_ALL, dense_forward, dense_backward};
static const hg_head_type mean_of_tokens = {HG_READS_ALL, mean_forward, nullptr};

static void add_masked_words(hg_parameters *set, hg_head *head, const char *prefix)
{
    const hg_config *config = head->encoder->config;
    const hg_masked_words_spec *spec = &config->family->masked_words;
    size_t hidden_size = config->shape.hidden_size;
    head->type = &on_chosen_tokens;
    head->task.dropout = 0;
    head->outputs = config->shape.vocabulary;
    head->activation = spec->always_gelu ? HG_GELU : config->activation;
    head->hidden = hg_linear_add(set, hidden_size, hidden_size, "%s%s", prefix, spec->transform);
    head->norm = hg_layer_norm_add(set, hidden_size, config->epsilon, prefix, spec->norm);
    head->output.weight = json_is_false(json_object_get(config->tree, "tie_word_embeddings"))
                              ? hg_parameters_add(set, HG_MATRIX_ROLE, head->outputs, hidden_size,
                                                  "%s%s.weight", prefix, spec->decoder)
                              : head->encoder->words;
    head->output.weight->role = HG_MATRIX_ROLE;
    head->output.bias =
        hg_parameters_add(set, HG_VECTOR_ROLE, 1, head->outputs, "%s%s", prefix, spec->bias);
}

hg_head *hg_head_add(hg_parameters *set, const hg_encoder *encoder, hg_linear *pooler,
                     hg_task_spec task)
{
    const hg_classifier_spec *spec = &encoder->config->family->classifier;
    size_t hidden_size = encoder->config->shape.hidden_size;
    bool scores = task.kind == HG_REGRESSION || task.kind == HG_RANKING;
    bool pooled = scores || task.kind == HG_CLASSIFICATION;
    if (pooled && !pooler->weight)
        *pooler = hg_linear_add(set, hidden_size, hidden_size, "%s", spec->pooler);

    hg_head *head = hg_parameters_own(set, 1, sizeof *head);
    *head = (hg_head){.task = task,
                      .outputs = scores ? 1 : task.labels.count,
                      .encoder = encoder,
                      .first_parameter = set->list.count};
    char *prefix = hg_task_prefix(task.name);
    if (pooled) {
        head->type = &on_first_token;
        head->hidden = *pooler;
        head->activation = spec->activation;
        head->output = hg_linear_add(set, hidden_size, head->outputs, "%s%s", prefix, spec->output);
    } else if (task.kind == HG_ANSWER_NETWORK) {
        hg_answer_network_add(set, head, prefix);
    } else if (task.kind == HG_TAGGING) {
        head->type = &on_all_tokens;
        head->output = hg_linear_add(set, hidden_size, head->outputs, "%sclassifier", prefix);
    } else if (task.kind == HG_MASKED_WORDS) {
        add_masked_words(set, head, prefix);
    } else {
        head->type = &mean_of_tokens;
        head->outputs = hidden_size;
    }
    free(prefix);
    head->end_parameter = set->list.count;
    return head;
}

char *hg_task_prefix(const char *task)
{
    return *task ? hg_format("tasks.%s.", task) : hg_format("%s", "");
}

const char *hg_task_kind_name(hg_task_kind kind)
{
    static const char *const names[] = {"classification", "answer-network", "regression", "ranking",
                                        "tagging",        "masked-words",   "embedding"};
    return names[kind];
}
