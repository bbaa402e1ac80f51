#include "model/session.h"

#include "encoder/answer_network.h"

struct hg_session {
    const hg_model *model;
    hg_compute *compute;
    hg_encoder_run *encoder;
    hg_pass pass;
    hg_head_run head;
    hg_arena arena;
};

hg_session *hg_session_new(const hg_model *model)
{
    hg_session *session = hg_alloc(1, sizeof *session);
    session->model = model;
    session->compute = hg_compute_new(model->precision);
    session->encoder = hg_encoder_run_new(&model->encoder, session->compute);
    return session;
}

hg_compute *hg_session_compute(hg_session *session)
{
    return session->compute;
}

void hg_session_free(hg_session *session)
{
    if (!session)
        return;
    hg_encoder_run_free(session->encoder);
    hg_compute_free(session->compute);
    hg_arena_free(&session->arena);
    free(session);
}

size_t hg_output_rows(const hg_head *head, hg_sequence sequence)
{
    if (head->task.kind == HG_TAGGING)
        return sequence.length;
    return head->task.kind == HG_MASKED_WORDS ? sequence.chosen_count : 1;
}

const float *hg_session_forward(hg_session *session, const hg_pass *pass)
{
    const hg_head *head = pass->head ? pass->head : session->model->head;
    session->pass = *pass;
    hg_arena_reset(&session->arena);
    hg_head_run *run = &session->head;
    *run =
        (hg_head_run){head, &session->pass, session->compute, &session->arena, nullptr, 0, nullptr};
    run->states = hg_encoder_forward(session->encoder, pass, head->type->reading, &run->rows);
    return head->type->forward(run);
}

const float *hg_session_backward(hg_session *session, const float *dlogits, float *dgates)
{
    const float *dstates = session->head.head->type->backward(&session->head, dlogits);
    return hg_encoder_backward(session->encoder, dstates, dgates);
}

void hg_session_predict(hg_session *session, const hg_sequence *sequences, size_t count,
                        float *logits)
{
    const hg_head *head = session->model->head;
    while (count) {
        /* With slack, so that a batch just past its size is not followed by a sliver. */
        hg_pass pass = {.sequences = sequences,
                        .count = hg_sequences_within(sequences, count, HG_BATCH_TOKENS * 3 / 2)};
        size_t size = 0;
        for (size_t i = 0; i < pass.count; i++)
            size += hg_output_rows(head, sequences[i]) * head->outputs;
        memcpy(logits, hg_session_forward(session, &pass), size * sizeof *logits);
        logits += size;
        sequences += pass.count;
        count -= pass.count;
    }
}

hg_sequence hg_sequence_copy(hg_arena *arena, hg_sequence sequence)
{
    size_t length = sequence.length;
    int32_t *ids = hg_arena_alloc(arena, 2 * length, sizeof *ids);
    sequence.tokens = memcpy(ids, sequence.tokens, length * sizeof *ids);
    sequence.segments = memcpy(ids + length, sequence.segments, length * sizeof *ids);
    return sequence;
}

int hg_model_check_sequence(const hg_model *model, hg_sequence sequence, hg_error *err)
{
    const hg_shape *shape = &model->shape;
    bool embeds_segments = shape->segment_types && model->config.reads_segments;
    if (sequence.length < 1 || sequence.length > shape->positions)
        return hg_fail(err, "%zu tokens, where the model takes 1 to %zu", sequence.length,
                       shape->positions);
    for (size_t i = 0; i < sequence.length; i++) {
        if ((size_t)sequence.tokens[i] >= shape->vocabulary)
            return hg_fail(err, "token %d is outside the model's vocabulary", sequence.tokens[i]);
        if (embeds_segments && (size_t)sequence.segments[i] >= shape->segment_types)
            return hg_fail(err, "the model has no segment %d", sequence.segments[i]);
    }
    if (model->head && model->head->task.kind == HG_ANSWER_NETWORK)
        return hg_answer_network_check(sequence, err);
    return 0;
}
