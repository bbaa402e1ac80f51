#include "train/learner.h"

#include <math.h>

#include "base/random.h"
#include "nn/optimizer.h"

/* Enough for weight gradients to run at full speed. BERT-base keeps 0.45 MB a token. */
constexpr int PASS_TOKENS = 1024;
constexpr int VALIDATION_ITEMS = 64;

typedef struct {
    hg_pass pass;
    const hg_example *examples;
    size_t tokens;
    float *dlogits;
} part;

void hg_learner_begin_batch(hg_learner *learner)
{
    learner->batch.count = 0;
    hg_arena_reset(&learner->arena);
}

void hg_learner_add_item(hg_learner *learner, const hg_head *head, const hg_dataset *dataset,
                         size_t item, uint64_t seed)
{
    for (size_t i = dataset->starts.items[item]; i < dataset->starts.items[item + 1]; i++) {
        hg_example example = dataset->examples.items[i];
        if (head->task.kind == HG_MASKED_WORDS)
            example = hg_mask_words(example, learner->tokenizer, head->outputs, learner->mask_rate,
                                    hg_seed_for(seed, item), &learner->arena);
        hg_push(&learner->batch, example);
    }
}

/* Whole items from `first` on, making an even share of the tokens that are left. */
static part next_part(hg_learner *learner, const hg_head *head, size_t first)
{
    part p = {.pass.head = head, .examples = learner->batch.items + first};
    size_t count = learner->batch.count - first, left = 0, rows = 0;
    for (size_t i = 0; i < count; i++)
        left += p.examples[i].sequence.length;
    size_t share = left / ((left - 1) / PASS_TOKENS + 1);
    hg_sequence *sequences = hg_arena_alloc(&learner->arena, count, sizeof *sequences);
    for (bool full = false; !full && p.pass.count < count;) {
        const hg_example *example = &p.examples[p.pass.count];
        sequences[p.pass.count++] = example->sequence;
        p.tokens += example->sequence.length;
        rows += hg_output_rows(head, example->sequence);
        full = p.tokens >= share && example->ends_item;
    }
    p.pass.sequences = sequences;
    p.dlogits = hg_arena_alloc(&learner->arena, rows * head->outputs, sizeof *p.dlogits);
    return p;
}

static void score_part(hg_learner *learner, const part *p, double weight, hg_tally *tally)
{
    const float *logits = hg_session_forward(learner->session, &p->pass);
    hg_add_losses(p->pass.head, p->examples, p->pass.count, logits, weight, p->dlogits, tally);
}

static size_t shift_size(const part *p, size_t sequence)
{
    return p->pass.sequences[sequence].length * p->pass.head->encoder->config->shape.hidden_size;
}

static void draw_shifts(const hg_freelb *freelb, const part *p, float *shift)
{
    hg_random random = {p->pass.dropout_seed};
    for (size_t i = 0; i < p->pass.count; i++) {
        double spread = freelb->start / sqrt((double)shift_size(p, i));
        for (const float *end = shift + shift_size(p, i); shift < end; shift++)
            *shift = (float)(spread * (2 * hg_random_unit(&random) - 1));
    }
}

static void ascend(const hg_freelb *freelb, const part *p, const float *gradient, float *shift)
{
    for (size_t i = 0; i < p->pass.count; i++) {
        size_t size = shift_size(p, i);
        double step = freelb->rate / fmax(sqrt(hg_sum_of_squares(gradient, size)), 1e-8);
        for (size_t j = 0; j < size; j++)
            shift[j] += (float)step * gradient[j];
        double norm = sqrt(hg_sum_of_squares(shift, size));
        for (size_t j = 0; freelb->bound > 0 && norm > freelb->bound && j < size; j++)
            shift[j] *= (float)(freelb->bound / norm);
        shift += size;
        gradient += size;
    }
}

double hg_learner_learn(hg_learner *learner, const hg_head *head, uint64_t seed)
{
    const hg_freelb *freelb = &learner->freelb;
    size_t rounds = freelb->enabled ? freelb->steps : 1;
    size_t terms = hg_loss_terms(head, learner->batch.items, learner->batch.count);
    hg_tally tally = {};
    for (size_t first = 0; terms && first < learner->batch.count;) {
        part p = next_part(learner, head, first);
        p.pass.backward_follows = p.pass.dropout = true;
        p.pass.dropout_seed = hg_seed_for(~seed, first);
        float *shift = nullptr;
        if (freelb->enabled) {
            p.pass.word_shift = shift = hg_scratch_floats(
                &learner->shift, p.tokens * head->encoder->config->shape.hidden_size);
            draw_shifts(freelb, &p, shift);
        }
        for (size_t round = 1; round <= rounds; round++) {
            score_part(learner, &p, 1 / (double)(terms * rounds), &tally);
            const float *gradient = hg_session_backward(learner->session, p.dlogits, nullptr);
            if (shift && round < rounds)
                ascend(freelb, &p, gradient, shift);
        }
        first += p.pass.count;
    }
    return terms ? tally.loss / tally.terms : 0;
}

hg_tally hg_learner_validate(hg_learner *learner, const hg_head *head, const hg_dataset *dataset)
{
    hg_tally tally = {};
    for (size_t item = 0; item < hg_dataset_items(dataset);) {
        hg_learner_begin_batch(learner);
        while (item < hg_dataset_items(dataset) && learner->batch.count < VALIDATION_ITEMS)
            hg_learner_add_item(learner, head, dataset, item++, 0);
        for (size_t first = 0; first < learner->batch.count;) {
            part p = next_part(learner, head, first);
            score_part(learner, &p, 0, &tally);
            first += p.pass.count;
        }
    }
    return tally;
}

void hg_learner_free(hg_learner *learner)
{
    free(learner->batch.items);
    hg_arena_free(&learner->arena);
    hg_scratch_free(&learner->shift, 1);
}
