#include "guard/extractor.h"

#include "nn/loss.h"

hg_extractor *hg_extractor_new(const hg_guard_models *models)
{
    hg_extractor *x = hg_alloc(1, sizeof *x);
    x->models = models;
    for (hg_slot slot = 0; slot < HG_SLOT_COUNT; slot++)
        x->slots[slot] = hg_text_model_copy(&models->slots[slot]);
    x->correcting = models->corrector ? hg_correcting_new(models->corrector) : nullptr;
    return x;
}

void hg_extractor_reset(hg_extractor *x)
{
    hg_arena_reset(&x->arena);
}

void hg_extractor_use_threads(hg_extractor *x, size_t threads)
{
    hg_compute_use_threads(hg_session_compute(x->slots[HG_CLASSIFIER].session), threads);
}

void hg_extractor_free(hg_extractor *x)
{
    if (!x)
        return;
    hg_correcting_free(x->correcting);
    for (hg_slot slot = 0; slot < HG_SLOT_COUNT; slot++)
        hg_text_model_free(&x->slots[slot]);
    free(x->subject.words.items);
    hg_buffer_free(&x->bytes);
    hg_arena_free(&x->arena);
    free(x);
}

hg_sequence hg_extractor_encode(hg_extractor *x, hg_text_model *m, const hg_str texts[2])
{
    return hg_sequence_copy(&x->arena, hg_text_model_encode(m, texts));
}

const hg_token_span *hg_extractor_align(hg_extractor *x, const hg_text_model *m,
                                        const hg_guard_text *item)
{
    hg_token_span *spans = hg_extractor_array(x, item->word_count, hg_token_span);
    hg_subject_align(&item->subject, &m->tokens, spans);
    return spans;
}

static void split_words(hg_extractor *x, hg_guard_text *item)
{
    hg_subject_set(&x->subject, (hg_query){{item->texts[0], item->texts[1]}});
    item->subject = x->subject;
    item->word_count = x->subject.words.count;
    item->subject.words.items = hg_extractor_array(x, item->word_count, hg_str);
    item->words = hg_extractor_array(x, item->word_count, hg_guard_word);
    for (size_t i = 0; i < item->word_count; i++) {
        hg_str word = item->subject.words.items[i] = x->subject.words.items[i];
        item->words[i] = (hg_guard_word){word, hg_word_in_case(&x->arena, word, HG_LOWER_CASE),
                                         .side = hg_side_of(&item->subject, i)};
    }
}

static void count_pieces(hg_extractor *x, hg_guard_text *item)
{
    hg_text_model *m = &x->slots[HG_CLASSIFIER];
    hg_tokenize(m->tokenizer, item->texts, INT32_MAX, &m->tokens);
    const hg_token_span *spans = hg_extractor_align(x, m, item);
    for (size_t i = 0; i < item->word_count; i++) {
        item->words[i].pieces = spans[i].end - spans[i].begin;
        for (size_t token = spans[i].begin; token < spans[i].end; token++)
            item->words[i].last_id = HG_MAX(item->words[i].last_id, m->tokens.ids.items[token]);
    }
}

hg_guard_text *hg_guard_text_of(hg_extractor *x, const hg_str texts[2], hg_error *err)
{
    hg_record *rec = hg_record_new(&x->arena);
    hg_record_set_text(rec, "text", texts[0]);
    if (texts[1].data)
        hg_record_set_text(rec, "text2", texts[1]);
    return hg_guard_text_new(x, rec, err);
}

hg_guard_text *hg_guard_text_new(hg_extractor *x, hg_record *rec, hg_error *err)
{
    hg_guard_text *item = hg_extractor_array(x, 1, hg_guard_text);
    *item = (hg_guard_text){.rec = rec};
    if (hg_record_get_texts(rec, item->texts, err) < 0)
        return nullptr;
    hg_text_model *m = &x->slots[HG_CLASSIFIER];
    split_words(x, item);
    count_pieces(x, item);
    item->sequence = hg_extractor_encode(x, m, item->texts);
    item->truncated = m->tokens.truncated;
    const hg_token_span *spans = hg_extractor_align(x, m, item);
    for (size_t i = 0; i < item->word_count; i++)
        item->words[i].span = spans[i];
    return hg_model_check_sequence(m->model, item->sequence, err) < 0 ? nullptr : item;
}

static int classify_pass(hg_extractor *x, hg_guard_text **items, const hg_sequence *sequences,
                         size_t count, hg_error *err)
{
    const hg_model *model = x->slots[HG_CLASSIFIER].model;
    size_t classes = model->labels.count, stride = model->shape.layers * model->shape.hidden_size;
    float *states = hg_extractor_array(x, count * stride, float);
    float *logits = hg_extractor_array(x, count * classes, float);
    hg_pass pass = {.sequences = sequences, .count = count, .first_tokens = states};
    memcpy(logits, hg_session_forward(x->slots[HG_CLASSIFIER].session, &pass),
           count * classes * sizeof *logits);
    for (size_t i = 0; i < count; i++) {
        hg_guard_text *item = items[i];
        item->logits = logits + i * classes;
        item->state = states + (i + 1) * stride - model->shape.hidden_size;
        if (hg_record_set_prediction(item->rec, model, item->logits, err) < 0)
            return -1;
        hg_record_set_bool(item->rec, "truncated", item->truncated);
        item->pred = hg_top_class(item->logits, classes);
        item->runner_up = hg_runner_up(item->logits, classes, item->pred);
        item->margin = hg_margin_of(item->logits, classes, item->pred);
    }
    return 0;
}

int hg_extractor_classify(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    hg_guard_text **items = hg_extractor_array(x, all.count, hg_guard_text *);
    hg_sequence *sequences = hg_extractor_array(x, all.count, hg_sequence);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i]->logits) {
            items[count] = all.items[i];
            sequences[count++] = all.items[i]->sequence;
        }
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = hg_sequences_within(sequences + done, count - done, 2 * (size_t)HG_BATCH_TOKENS);
        if (classify_pass(x, items + done, sequences + done, taken, err) < 0)
            return -1;
    }
    return 0;
}

const float *hg_extractor_predict(hg_extractor *x, hg_text_model *m, const hg_sequence *sequences,
                                  size_t count)
{
    float *logits = hg_extractor_array(x, count * m->model->labels.count, float);
    hg_session_predict(m->session, sequences, count, logits);
    return logits;
}

static bool same_tokens(hg_sequence a, hg_sequence b)
{
    return a.length == b.length && memcmp(a.tokens, b.tokens, a.length * sizeof *a.tokens) == 0;
}

const float **hg_extractor_repredict(hg_extractor *x, hg_guard_texts all, hg_str (*texts)[2])
{
    const float **results = hg_extractor_array(x, all.count, const float *);
    hg_sequence *sequences = hg_extractor_array(x, all.count, hg_sequence);
    size_t count = 0, classes = hg_extractor_classes(x);
    for (size_t i = 0; i < all.count; i++) {
        sequences[count] = hg_extractor_encode(x, &x->slots[HG_CLASSIFIER], texts[i]);
        bool same = same_tokens(sequences[count], all.items[i]->sequence);
        results[i] = same ? all.items[i]->logits : nullptr;
        count += !same;
    }
    const float *logits = hg_extractor_predict(x, &x->slots[HG_CLASSIFIER], sequences, count);
    for (size_t i = 0; i < all.count; i++)
        if (!results[i]) {
            results[i] = logits;
            logits += classes;
        }
    return results;
}
