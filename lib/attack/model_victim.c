#include "attack/victim.h"

#include "model/text_model.h"

constexpr int REMEMBERED_TOKENS = 1 << 20;

typedef struct {
    hg_victim victim;
    hg_text_model text;
    hg_buffer unknown;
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
        if (hg_model_check_sequence(m->text.model, sequences[i], err) < 0)
            return -1;
    }
    hg_reserve(&m->logits, (first + count) * classes);
    float *logits = m->logits.items + first * classes;
    hg_session_predict(m->text.session, sequences, count, logits);
    if (!hg_all_finite(logits, count * classes))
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
        numbers[i] = number_of(m, hg_text_model_encode(&m->text, queries[i].texts));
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

/* Each word gets the length of the gradient over all its tokens. */
static void share_out(const hg_text_model *text, const hg_subject *subject, const float *gradient,
                      double *weights)
{
    hg_token_span *spans = hg_alloc(subject->words.count, sizeof *spans);
    hg_subject_align(subject, &text->tokens, spans);
    for (size_t i = 0; i < subject->words.count; i++)
        weights[i] = hg_text_model_gradient_norm(text, gradient, spans[i]);
    free(spans);
}

/* The gradient is of the class's margin over the others: a confident model's loss has none. */
static int weigh_words(hg_victim *victim, const hg_subject *subject, size_t class_index,
                       double *weights, hg_error *err)
{
    hg_text_model *text = &((model_victim *)victim)->text;
    hg_sequence sequence = hg_text_model_encode(text, subject->original.texts);
    if (hg_model_check_sequence(text->model, sequence, err) < 0)
        return -1;
    size_t classes = victim->labels.count;
    float *dlogits = hg_alloc(classes, sizeof *dlogits);
    for (size_t i = 0; i < classes; i++)
        dlogits[i] = i == class_index ? 1 : -1 / (float)(classes - 1);
    hg_pass pass = {
        .sequences = &sequence, .count = 1, .backward_follows = true, .word_gradient = true};
    hg_session_forward(text->session, &pass);
    share_out(text, subject, hg_session_backward(text->session, dlogits, nullptr), weights);
    free(dlogits);
    return 0;
}

static hg_victim *copy_model(const hg_victim *victim)
{
    model_victim *copy = hg_alloc(1, sizeof *copy);
    copy->victim = *victim;
    copy->text = hg_text_model_copy(&((const model_victim *)victim)->text);
    return &copy->victim;
}

static void free_model(hg_victim *victim)
{
    model_victim *m = (model_victim *)victim;
    hg_text_model_free(&m->text);
    hg_buffer_free(&m->unknown);
    hg_dictionary_free(&m->sequences);
    hg_buffer_free(&m->key);
    free(m->logits.items);
    free(m);
}

static int load(model_victim *m, const hg_model_request *request, hg_error *err)
{
    if (hg_text_model_open(&m->text, request, err) < 0)
        return -1;
    m->victim.labels = m->text.model->labels;
    if (m->victim.labels.count < 2)
        return hg_fail(err, "%s has one output, so there is no other class to reach",
                       request->name);
    int32_t unknown = hg_tokenizer_unknown(m->text.tokenizer);
    if (unknown >= 0) {
        hg_token_text(m->text.tokenizer, unknown, &m->unknown);
        hg_buffer_add_byte(&m->unknown, 0);
        m->victim.unknown = m->unknown.data;
    }
    return 0;
}

hg_victim *hg_model_victim_open(const hg_model_request *request, hg_error *err)
{
    model_victim *m = hg_alloc(1, sizeof *m);
    m->victim = (hg_victim){.ask = ask_model,
                            .weigh = request->backward ? weigh_words : nullptr,
                            .copy = copy_model,
                            .free = free_model};
    if (load(m, request, err) == 0)
        return &m->victim;
    free_model(&m->victim);
    return nullptr;
}
