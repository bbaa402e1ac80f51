#include "encoder/answer_network.h"

#include <math.h>

#include "base/random.h"

constexpr int STEPS = 5;
enum { ON_TOKENS, ON_STEPS, ON_QUESTION, ON_FEATURES, ON_MEMORY, SITES };

/* One row a sequence in each, but for `attention`, which has one number a token. */
typedef struct {
    float *state, *question, *probe, *attention, *found;
    float *features, *answers;
    float *memory, *gates, *candidate, *state_part; /* the GRU's */
} step;

typedef struct {
    float *tokens; /* the states, with one dropout mask for all of a sequence's */
    float *summary_attention, *step_weights, *mean;
    size_t *starts, *seconds; /* rows where each sequence and its second text begin */
    step steps[STEPS];
} answer_run;

size_t hg_second_text_start(hg_sequence sequence)
{
    for (size_t i = 0; i < sequence.length; i++)
        if (sequence.segments[i])
            return i;
    /* In a family without segments, it follows the first separator. */
    size_t separator = 0;
    while (sequence.tokens[separator] != sequence.tokens[sequence.length - 1])
        separator++;
    return separator + 1;
}

int hg_answer_network_check(hg_sequence sequence, hg_error *err)
{
    if (hg_second_text_start(sequence) == sequence.length)
        return hg_fail(err, "an answer network needs a pair: use rec-import --text A,B");
    return 0;
}

static size_t hidden_size_of(const hg_head_run *run)
{
    return run->head->encoder->config->shape.hidden_size;
}

static float *per_sequence(const hg_head_run *run, size_t columns)
{
    size_t count = run->pass->count;
    return memset(hg_head_floats(run, count, columns), 0, count * columns * sizeof(float));
}

static float *dropped(const hg_head_run *run, size_t k, int site, const float *x, size_t columns)
{
    float *y = per_sequence(run, columns);
    hg_drop(run->compute, hg_head_dropout(run, k * SITES + (size_t)site), x, nullptr, y,
            run->pass->count * columns);
    return y;
}

static void drop_tokens(const hg_head_run *run, const answer_run *a, const float *x, float *y)
{
    size_t hidden_size = hidden_size_of(run);
    for (size_t i = 0; i < run->pass->count; i++) {
        hg_dropout dropout = hg_head_dropout(run, ON_TOKENS);
        dropout.seed = hg_seed_for(dropout.seed, i);
        for (size_t row = a->starts[i]; row < a->starts[i + 1]; row++)
            hg_drop(run->compute, dropout, x + row * hidden_size, nullptr, y + row * hidden_size,
                    hidden_size);
    }
}

static float dot(const float *x, const float *y, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)x[i] * y[i];
    return (float)sum;
}

static void add_scaled(float *restrict sum, float scale, const float *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += scale * x[i];
}

/* pooled += Σ softmax(tokens · probe) states, over rows [begin, end). */
static void pool(const hg_head_run *run, const answer_run *a, size_t begin, size_t end,
                 const float *probe, float *attention, float *pooled)
{
    size_t hidden_size = hidden_size_of(run);
    for (size_t row = begin; row < end; row++)
        attention[row] = dot(a->tokens + row * hidden_size, probe, hidden_size);
    hg_softmax(run->compute, attention + begin, attention + begin, 1, end - begin);
    for (size_t row = begin; row < end; row++)
        add_scaled(pooled, attention[row], run->states + row * hidden_size, hidden_size);
}

typedef struct {
    float *states, *tokens;
} token_gradients;

static void pool_back(const hg_head_run *run, size_t begin, size_t end, const float *probe,
                      const float *attention, const float *pooled, const float *dpooled,
                      token_gradients d, float *dprobe)
{
    const answer_run *a = run->kept;
    size_t hidden_size = hidden_size_of(run);
    float expected = dot(pooled, dpooled, hidden_size);
    for (size_t row = begin, at = begin * hidden_size; row < end; row++, at += hidden_size) {
        float dscore = attention[row] * (dot(run->states + at, dpooled, hidden_size) - expected);
        add_scaled(d.states + at, attention[row], dpooled, hidden_size);
        add_scaled(d.tokens + at, dscore, probe, hidden_size);
        if (dprobe)
            add_scaled(dprobe, dscore, a->tokens + at, hidden_size);
    }
}

static void answer(const hg_head_run *run, answer_run *a, size_t k)
{
    const hg_head *head = run->head;
    size_t count = run->pass->count, hidden_size = hidden_size_of(run);
    step *s = &a->steps[k];
    s->question = dropped(run, k, ON_QUESTION, s->state, hidden_size);
    s->probe = per_sequence(run, hidden_size);
    s->found = per_sequence(run, hidden_size);
    s->attention = hg_head_floats(run, run->rows, 1);
    hg_linear_forward(run->compute, head->answer.probe, s->question, count, nullptr, s->probe);

    float *features = per_sequence(run, 4 * hidden_size);
    for (size_t i = 0; i < count; i++) {
        float *found = s->found + i * hidden_size, *row = features + 4 * i * hidden_size;
        const float *state = s->state + i * hidden_size;
        pool(run, a, a->starts[i], a->seconds[i], s->probe + i * hidden_size, s->attention, found);
        for (size_t j = 0; j < hidden_size; j++) {
            row[j] = found[j];
            row[hidden_size + j] = state[j];
            row[2 * hidden_size + j] = fabsf(found[j] - state[j]);
            row[3 * hidden_size + j] = found[j] * state[j];
        }
    }
    s->features = dropped(run, k, ON_FEATURES, features, 4 * hidden_size);
    s->answers = per_sequence(run, head->outputs);
    hg_linear_forward(run->compute, head->output, s->features, count, nullptr, s->answers);
    hg_softmax(run->compute, s->answers, s->answers, count, head->outputs);
}

/* A GRU cell, with PyTorch's layout: reset gate, update gate, candidate. */
static float *next_state(const hg_head_run *run, step *s, size_t k)
{
    const hg_answer_weights *weights = &run->head->answer;
    size_t count = run->pass->count, hidden_size = hidden_size_of(run);
    s->memory = dropped(run, k, ON_MEMORY, s->state, hidden_size);
    s->gates = per_sequence(run, 3 * hidden_size);
    s->state_part = per_sequence(run, 3 * hidden_size);
    s->candidate = per_sequence(run, hidden_size);
    hg_linear_forward(run->compute, weights->from_input, s->found, count, nullptr, s->gates);
    hg_linear_forward(run->compute, weights->from_state, s->memory, count, nullptr, s->state_part);

    float *next = per_sequence(run, hidden_size);
    for (size_t at = 0; at < count * hidden_size; at += hidden_size) {
        float *gates = s->gates + 3 * at, *candidate = s->candidate + at;
        const float *part = s->state_part + 3 * at;
        add_scaled(gates, 1, part, 2 * hidden_size);
        hg_activate(run->compute, HG_SIGMOID, gates, gates, 2 * hidden_size);
        for (size_t j = 0; j < hidden_size; j++)
            candidate[j] = gates[2 * hidden_size + j] + gates[j] * part[2 * hidden_size + j];
        hg_activate(run->compute, HG_TANH, candidate, candidate, hidden_size);
        for (size_t j = 0; j < hidden_size; j++)
            next[at + j] =
                candidate[j] + gates[hidden_size + j] * (s->memory[at + j] - candidate[j]);
    }
    return next;
}

/* In training each step's answer may be dropped, but never all of them. */
static float *draw_step_weights(const hg_head_run *run)
{
    float rate = run->pass->dropout && run->head->task.dropout > 0 ? 0.1F : 0;
    hg_random random = {hg_head_dropout(run, ON_STEPS).seed};
    float *weights = per_sequence(run, STEPS);
    for (size_t i = 0; i < run->pass->count; i++)
        for (size_t k = 0, spared = hg_random_below(&random, STEPS); k < STEPS; k++)
            if (k == spared || hg_random_unit(&random) >= rate)
                weights[i * STEPS + k] = 1 / (1 - rate) / STEPS;
    return weights;
}

static void summarise_second_texts(const hg_head_run *run, answer_run *a)
{
    size_t count = run->pass->count, hidden_size = hidden_size_of(run);
    a->starts = hg_arena_alloc(run->arena, count + 1, sizeof *a->starts);
    a->seconds = hg_arena_alloc(run->arena, count, sizeof *a->seconds);
    a->starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        hg_sequence sequence = run->pass->sequences[i];
        size_t second = hg_second_text_start(sequence);
        a->seconds[i] = a->starts[i] + second;
        a->starts[i + 1] = a->starts[i] + sequence.length;
    }
    a->tokens = hg_head_floats(run, run->rows, hidden_size);
    drop_tokens(run, a, run->states, a->tokens);
    a->summary_attention = hg_head_floats(run, run->rows, 1);
    a->steps[0].state = per_sequence(run, hidden_size);
    for (size_t i = 0; i < count; i++)
        pool(run, a, a->seconds[i], a->starts[i + 1], run->head->answer.summary->matrix.values,
             a->summary_attention, a->steps[0].state + i * hidden_size);
}

static const float *answer_forward(hg_head_run *run)
{
    size_t count = run->pass->count, classes = run->head->outputs;
    answer_run *a = run->kept = hg_arena_alloc(run->arena, 1, sizeof *a);
    summarise_second_texts(run, a);
    a->step_weights = draw_step_weights(run);
    a->mean = per_sequence(run, classes);
    for (size_t k = 0; k < STEPS; k++) {
        answer(run, a, k);
        for (size_t i = 0; i < count; i++)
            add_scaled(a->mean + i * classes, a->step_weights[i * STEPS + k],
                       a->steps[k].answers + i * classes, classes);
        if (k + 1 < STEPS)
            a->steps[k + 1].state = next_state(run, &a->steps[k], k);
    }
    float *logits = per_sequence(run, classes);
    for (size_t i = 0; i < count * classes; i++) {
        a->mean[i] += 1e-30F; /* a certain answer must still have finite logits */
        logits[i] = logf(a->mean[i]);
    }
    return logits;
}

/* Sets dfound, and returns the gradient of this step's state. */
static float *next_state_back(const hg_head_run *run, const step *s, size_t k, const float *dnext,
                              float *dfound)
{
    const hg_answer_weights *weights = &run->head->answer;
    size_t count = run->pass->count, hidden_size = hidden_size_of(run);
    float *dinput = per_sequence(run, 3 * hidden_size), *dpart = per_sequence(run, 3 * hidden_size);
    float *dmemory = per_sequence(run, hidden_size);
    for (size_t at = 0; at < count * hidden_size; at++) {
        size_t r = at / hidden_size * 3 * hidden_size + at % hidden_size;
        size_t z = r + hidden_size, n = z + hidden_size;
        float reset = s->gates[r], update = s->gates[z], candidate = s->candidate[at];
        dmemory[at] = dnext[at] * update;
        dinput[n] = dnext[at] * (1 - update) * (1 - candidate * candidate);
        dpart[n] = dinput[n] * reset;
        dpart[r] = dinput[r] = dinput[n] * s->state_part[n] * reset * (1 - reset);
        dpart[z] = dinput[z] = dnext[at] * (s->memory[at] - candidate) * update * (1 - update);
    }
    hg_linear_backward(run->compute, weights->from_input, s->found, dinput, count, nullptr, dfound);
    hg_linear_backward(run->compute, weights->from_state, s->memory, dpart, count, dmemory,
                       dmemory);
    return dropped(run, k, ON_MEMORY, dmemory, hidden_size);
}

static const float *features_gradient(const hg_head_run *run, size_t k, const float *dlogits)
{
    const answer_run *a = run->kept;
    const step *s = &a->steps[k];
    size_t count = run->pass->count, classes = run->head->outputs;
    size_t features = 4 * hidden_size_of(run);
    float *dscores = per_sequence(run, classes), *dfeatures = per_sequence(run, features);
    for (size_t i = 0, at = 0; i < count; i++, at += classes) {
        float total = 0;
        for (size_t c = at; c < at + classes; c++) {
            dscores[c] = dlogits[c] * a->step_weights[i * STEPS + k] * (s->answers[c] / a->mean[c]);
            total += dscores[c];
        }
        add_scaled(dscores + at, -total, s->answers + at, classes);
    }
    hg_linear_backward(run->compute, run->head->output, s->features, dscores, count, nullptr,
                       dfeatures);
    return dropped(run, k, ON_FEATURES, dfeatures, features);
}

/* Adds to dstate, given dfound from the later steps. */
static void answer_back(const hg_head_run *run, size_t k, const float *dlogits, float *dfound,
                        float *dstate, token_gradients d)
{
    const answer_run *a = run->kept;
    const step *s = &a->steps[k];
    size_t count = run->pass->count, hidden_size = hidden_size_of(run);
    const float *dfeatures = features_gradient(run, k, dlogits);
    for (size_t at = 0; at < count * hidden_size; at++) {
        const float *row = dfeatures + at / hidden_size * 4 * hidden_size + at % hidden_size;
        float gap = s->found[at] - s->state[at];
        float dgap = row[2 * hidden_size] * (float)((gap > 0) - (gap < 0));
        dfound[at] += row[0] + dgap + row[3 * hidden_size] * s->state[at];
        dstate[at] += row[hidden_size] - dgap + row[3 * hidden_size] * s->found[at];
    }
    float *dprobe = per_sequence(run, hidden_size), *dquestion = per_sequence(run, hidden_size);
    for (size_t i = 0, at = 0; i < count; i++, at += hidden_size)
        pool_back(run, a->starts[i], a->seconds[i], s->probe + at, s->attention, s->found + at,
                  dfound + at, d, dprobe + at);
    hg_linear_backward(run->compute, run->head->answer.probe, s->question, dprobe, count, nullptr,
                       dquestion);
    add_scaled(dstate, 1, dropped(run, k, ON_QUESTION, dquestion, hidden_size),
               count * hidden_size);
}

static const float *answer_backward(hg_head_run *run, const float *dlogits)
{
    const answer_run *a = run->kept;
    const hg_parameter *summary = run->head->answer.summary;
    size_t hidden_size = hidden_size_of(run), size = run->rows * hidden_size;
    token_gradients d = {hg_head_floats(run, size, 1), hg_head_floats(run, size, 1)};
    hg_clear(run->compute, d.states, size);
    hg_clear(run->compute, d.tokens, size);

    float *dstate = per_sequence(run, hidden_size);
    for (size_t k = STEPS; k--;) {
        float *dfound = per_sequence(run, hidden_size);
        if (k + 1 < STEPS)
            dstate = next_state_back(run, &a->steps[k], k, dstate, dfound);
        answer_back(run, k, dlogits, dfound, dstate, d);
    }
    for (size_t i = 0; i < run->pass->count; i++)
        pool_back(run, a->seconds[i], a->starts[i + 1], summary->matrix.values,
                  a->summary_attention, a->steps[0].state + i * hidden_size,
                  dstate + i * hidden_size, d, summary->gradient);
    drop_tokens(run, a, d.tokens, d.tokens);
    add_scaled(d.states, 1, d.tokens, size);
    return d.states;
}

void hg_answer_network_add(hg_parameters *set, hg_head *head, const char *prefix)
{
    static const hg_head_type type = {HG_READS_ALL, answer_forward, answer_backward};
    size_t hidden_size = head->encoder->config->shape.hidden_size;
    hg_answer_weights *weights = &head->answer;
    head->type = &type;
    /* The summary has no bias, since a softmax would cancel it. */
    weights->summary =
        hg_parameters_add(set, HG_TABLE_ROLE, 1, hidden_size, "%sanswer.summary.weight", prefix);
    weights->probe = hg_linear_add(set, hidden_size, hidden_size, "%sanswer.probe", prefix);
    weights->from_input =
        hg_linear_add(set, hidden_size, 3 * hidden_size, "%sanswer.from_input", prefix);
    weights->from_state =
        hg_linear_add(set, hidden_size, 3 * hidden_size, "%sanswer.from_state", prefix);
    head->output =
        hg_linear_add(set, 4 * hidden_size, head->outputs, "%sanswer.classifier", prefix);
}
