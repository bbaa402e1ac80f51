#include "model/predict.h"

void hg_declare_tokens(hg_header *header, hg_fingerprint tokenizer)
{
    static const char *const fields[] = {"tokens", "segments", "offsets", "truncated"};
    for (size_t i = 0; i < HG_COUNT(fields); i++)
        hg_header_declare(header, fields[i], tokenizer.hex);
}

void hg_record_tokenize(hg_record *rec, const hg_tokenizer *tokenizer, const hg_str texts[2],
                        size_t limit, hg_tokens *tokens)
{
    hg_tokenize(tokenizer, texts, limit, tokens);
    hg_record_set_ints(rec, "tokens", tokens->ids.items, tokens->ids.count);
    hg_record_set_ints(rec, "segments", tokens->segments.items, tokens->segments.count);
    hg_record_set_ints(rec, "offsets", tokens->offsets.items, tokens->offsets.count);
    hg_record_set_bool(rec, "truncated", tokens->truncated);
}

int hg_predict_step(const hg_model_batch *batch, hg_error *err)
{
    const hg_head *head = batch->model->head;
    size_t rows = 0;
    for (size_t i = 0; i < batch->count; i++)
        rows += hg_output_rows(head, batch->sequences[i]);
    float *logits = hg_arena_alloc(batch->arena, rows * head->outputs, sizeof *logits);
    hg_session_predict(batch->session, batch->sequences, batch->count, logits);
    for (size_t i = 0; i < batch->count; i++) {
        if (hg_record_set_prediction(batch->records[i], batch->model, logits, err) < 0)
            return -1;
        logits += hg_output_rows(head, batch->sequences[i]) * head->outputs;
    }
    return 0;
}

int hg_classify_records(hg_text_model *m, hg_record **records, size_t count, hg_arena *scratch,
                        hg_error *err)
{
    hg_arena_reset(scratch);
    hg_sequence *sequences = hg_arena_alloc(scratch, count, sizeof *sequences);
    bool *truncated = hg_arena_alloc(scratch, count, sizeof *truncated);
    for (size_t i = 0; i < count; i++) {
        hg_str texts[2];
        if (hg_record_get_texts(records[i], texts, err) < 0)
            return -1;
        hg_record *tokenized = hg_record_new(scratch);
        hg_record_tokenize(tokenized, m->tokenizer, texts, hg_tokenizer_limit(m->tokenizer),
                           &m->tokens);
        truncated[i] = m->tokens.truncated;
        if (hg_record_get_sequence(tokenized, m->model, &sequences[i], err) < 0)
            return -1;
    }
    hg_model_batch batch = {m->model, m->session, records, sequences, count, scratch};
    if (hg_predict_step(&batch, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        hg_record_set_bool(records[i], "truncated", truncated[i]);
    return 0;
}
