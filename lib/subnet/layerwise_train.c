#include "subnet/layerwise.h"

#include "base/progress.h"
#include "ml/logistic.h"
#include "nn/loss.h"
#include "stream/reader.h"

constexpr int ROUND = 64; /* records a thread takes between two reports of progress */

typedef struct {
    const hg_model *model;
    hg_layer_heads *heads;
    double penalty;
    hg_arena arena;
    HG_VECTOR(hg_sequence) sequences;
    size_t done;
    hg_session **sessions; /* one a thread */
    float *states;         /* [head][record][hidden_size] */
    size_t *targets;
    double *agreement; /* one a head */
} training;

static int read_sequences(training *t, hg_reader *reader, hg_error *err)
{
    if (hg_stage_check_tokens(t->model, hg_reader_header(reader), err) < 0)
        return -1;
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0) {
        hg_sequence sequence;
        if (hg_record_get_sequence(rec, t->model, &sequence, err) < 0)
            return hg_reader_blame(reader, rec, err);
        hg_push(&t->sequences, hg_sequence_copy(&t->arena, sequence));
    }
    return got == 0 && !t->sequences.count ? hg_fail(err, "no records to train on") : got;
}

static void encode_pass(const training *t, hg_session *session, size_t first, size_t count)
{
    size_t layers = t->model->shape.layers, hidden_size = t->model->shape.hidden_size;
    size_t classes = t->model->labels.count;
    float *first_tokens = hg_alloc(count * layers * hidden_size, sizeof *first_tokens);
    hg_pass pass = {
        .sequences = t->sequences.items + first, .count = count, .first_tokens = first_tokens};
    const float *logits = hg_session_forward(session, &pass);
    for (size_t i = 0; i < count; i++) {
        t->targets[first + i] = hg_top_class(logits + i * classes, classes);
        for (size_t layer = 0; layer + 1 < layers; layer++)
            memcpy(t->states + (layer * t->sequences.count + first + i) * hidden_size,
                   first_tokens + (i * layers + layer) * hidden_size, hidden_size * sizeof(float));
    }
    free(first_tokens);
}

static HG_LOOP_BODY(encode)
{
    const training *t = context;
    if (!t->sessions[member])
        t->sessions[member] = hg_session_new(t->model);
    for (size_t first = t->done + begin, next = first; first < t->done + end; first = next) {
        for (size_t tokens = 0; next < t->done + end && tokens < HG_BATCH_TOKENS; next++)
            tokens += t->sequences.items[next].length;
        encode_pass(t, t->sessions[member], first, next - first);
    }
}

static int encode_all(training *t, hg_team *team, const hg_job *job, hg_error *err)
{
    size_t count = t->sequences.count, size = t->heads->layers.count * t->model->shape.hidden_size;
    t->states = hg_alloc_aligned(count * size, sizeof *t->states);
    t->targets = hg_arena_alloc(&t->arena, count, sizeof *t->targets);
    t->sessions = hg_alloc(job->threads, sizeof(hg_session *));
    hg_progress progress = hg_progress_start(job->progress, "records", 0, count);
    while (t->done < count) {
        size_t round = HG_MIN(count - t->done, ROUND * job->threads);
        hg_team_run(team, round, 8, encode, t);
        hg_progress_add(&progress, round);
        t->done += round;
    }
    hg_progress_finish(&progress);
    for (size_t i = 0; i < job->threads; i++)
        hg_session_free(t->sessions[i]);
    free((void *)t->sessions);

    if (!hg_all_finite(t->states, count * size))
        return hg_fail(err, "the model's hidden states are not finite");
    for (size_t i = 1; i < count; i++)
        if (t->targets[i] != t->targets[0])
            return 0;
    return hg_fail(err, "the model gives all %zu records one class: train on more varied text",
                   count);
}

static HG_LOOP_BODY(fit)
{
    const training *t = context;
    size_t count = t->sequences.count;
    for (size_t i = begin; i < end; i++)
        t->agreement[i] = hg_logistic_fit(t->heads->layers.items[i],
                                          t->states + i * count * t->model->shape.hidden_size,
                                          t->targets, count, t->penalty);
}

static void fit_all(training *t, hg_team *team, hg_buffer *agreement)
{
    hg_parameters_allocate(&t->heads->parameters);
    size_t count = t->heads->layers.count;
    t->agreement = hg_arena_alloc(&t->arena, count, sizeof *t->agreement);
    hg_team_run(team, count, 1, fit, t);
    for (size_t i = 0; agreement && i < count; i++)
        hg_buffer_printf(agreement, "%s%.1f%%", i ? ", " : "", 100 * t->agreement[i]);
}

int hg_layer_heads_train(hg_layer_heads *heads, const hg_model *model, double penalty,
                         const hg_job *job, hg_buffer *agreement, hg_error *err)
{
    if (hg_layer_heads_shape(heads, model, err) < 0)
        return -1;
    training t = {.model = model, .heads = heads, .penalty = penalty};
    hg_reader *reader = hg_reader_open(nullptr, err);
    hg_team *team = hg_team_new(job->threads);
    int rc = !reader || read_sequences(&t, reader, err) < 0 ? -1 : encode_all(&t, team, job, err);
    if (rc == 0)
        fit_all(&t, team, agreement);
    hg_team_free(team);
    hg_reader_free(reader);
    free(t.states);
    free(t.sequences.items);
    hg_arena_free(&t.arena);
    return rc;
}
