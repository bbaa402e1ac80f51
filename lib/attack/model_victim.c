#include "attack/victim.h"

#include <math.h>

#include "base/dictionary.h"
#include "bert/session.h"
#include "text/tokenizer.h"

enum { REMEMBERED_TOKENS = 1 << 20 };

typedef struct {
    hg_victim victim;
    hg_model *model;
    hg_tokenizer *tokenizer;
    bool is_copy;
    hg_session *session;
    hg_tokens tokens;
    /* Many texts have the same tokens: an edit may be normalised away, fall past the cut, or be
     * undone by a corrector. Each sequence is run once. */
    hg_dictionary sequences;
    size_t sequence_tokens;
    HG_VECTOR(float) logits; /* of each of those */
    hg_buffer key;
} model_victim;

static void forget_sequences(model_victim *m)
{
    hg_dictionary_clear(&m->sequences);
    m->sequence_tokens = 0;
}

static hg_sequence tokenize(model_victim *m, const hg_query *query)
{
    hg_tokenize(m->tokenizer, query->texts, hg_tokenizer_limit(m->tokenizer), &m->tokens);
    return (hg_sequence){.tokens = m->tokens.ids.items,
                         .segments = m->tokens.segments.items,
                         .length = m->tokens.ids.count};
}

static size_t number_of(model_victim *m, hg_sequence sequence)
{
    size_t size = sequence.length * sizeof(int32_t);
    m->key.size = 0;
    hg_buffer_add(&m->key, (hg_str){(const char *)sequence.tokens, size});
    hg_buffer_add(&m->key, (hg_str){(const char *)sequence.segments, size});
    return (size_t)hg_dictionary_add(&m->sequences, hg_buffer_str(&m->key));
}

/* Runs the sequences from number `first` on. */
static int run_new_sequences(model_victim *m, size_t first, hg_arena *arena, hg_error *err)
{
    size_t count = m->sequences.keys.count - first, classes = m->victim.labels.count;
    hg_sequence *sequences = hg_arena_alloc(arena, count, sizeof *sequences);
    for (size_t i = 0; i < count; i++) {
        hg_str key = m->sequences.keys.items[first + i];
        const int32_t *ids = (const void *)key.data; /* the dictionary's arena aligns it */
        size_t length = key.size / (2 * sizeof *ids);
        sequences[i] = (hg_sequence){.tokens = ids, .segments = ids + length, .length = length};
        m->sequence_tokens += length;
        if (hg_model_check_sequence(m->model, sequences[i], err) < 0)
            return -1;
    }
    hg_reserve(&m->logits, (first + count) * classes);
    float *logits = m->logits.items + first * classes;
    if (count)
        hg_session_predict(m->session, sequences, count, logits);
    for (size_t i = 0; i < count * classes; i++)
        if (!isfinite(logits[i]))
            return hg_fail(err, "the model's output is not finite");
    return 0;
}

static int ask_model(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
                     hg_answer *answers, hg_error *err)
{
    model_victim *m = (model_victim *)victim;
    if (m->sequence_tokens > REMEMBERED_TOKENS)
        forget_sequences(m);
    size_t known = m->sequences.keys.count, classes = victim->labels.count;
    size_t *numbers = hg_arena_alloc(arena, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_of(m, tokenize(m, &queries[i]));
    if (run_new_sequences(m, known, arena, err) < 0) {
        forget_sequences(m);
        return -1;
    }
    for (size_t i = 0; i < count; i++) {
        float *logits = hg_arena_alloc(arena, classes, sizeof *logits);
        memcpy(logits, m->logits.items + numbers[i] * classes, classes * sizeof *logits);
        answers[i] = (hg_answer){.logits = logits};
    }
    return 0;
}

static hg_victim *copy_model(const hg_victim *victim)
{
    const model_victim *m = (const model_victim *)victim;
    model_victim *copy = hg_alloc(1, sizeof *copy);
    *copy = (model_victim){.victim = *victim,
                           .model = m->model,
                           .tokenizer = m->tokenizer,
                           .is_copy = true,
                           .session = hg_session_new(m->model)};
    return &copy->victim;
}

static void free_model(hg_victim *victim)
{
    model_victim *m = (model_victim *)victim;
    hg_session_free(m->session);
    hg_tokens_free(&m->tokens);
    hg_dictionary_free(&m->sequences);
    hg_buffer_free(&m->key);
    free(m->logits.items);
    if (!m->is_copy) {
        if (m->tokenizer)
            hg_tokenizer_free(m->tokenizer);
        hg_model_free(m->model);
    }
    free(m);
}

static int load(model_victim *m, const hg_model_request *request, hg_error *err)
{
    if (!(m->model = hg_model_load(request, err)) ||
        !(m->tokenizer = hg_tokenizer_load(m->model->folder, err)))
        return -1;
    if (m->model->labels.count < 2)
        return hg_fail(err, "%s has one output, so there is no other class to reach",
                       request->name);
    m->victim.labels = m->model->labels;
    m->session = hg_session_new(m->model);
    return 0;
}

hg_victim *hg_model_victim_open(const hg_model_request *request, hg_error *err)
{
    model_victim *m = hg_alloc(1, sizeof *m);
    m->victim = (hg_victim){.ask = ask_model, .copy = copy_model, .free = free_model};
    if (load(m, request, err) == 0)
        return &m->victim;
    free_model(&m->victim);
    return NULL;
}
