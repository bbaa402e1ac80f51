#include "train/objective.h"

#include <math.h>

#include "base/random.h"
#include "model/session.h"
#include "nn/loss.h"

hg_example hg_mask_words(hg_example example, const hg_tokenizer *tokenizer, size_t vocabulary,
                         double rate, uint64_t seed, hg_arena *arena)
{
    size_t length = example.sequence.length, ordinary = 0, count = 0;
    int32_t *tokens = hg_arena_alloc(arena, 3 * length, sizeof *tokens);
    int32_t *places = tokens + length, *targets = places + length;
    memcpy(tokens, example.sequence.tokens, length * sizeof *tokens);
    vocabulary = HG_MIN(vocabulary, hg_tokenizer_size(tokenizer));
    for (size_t i = 0; i < length; i++)
        if ((size_t)tokens[i] < vocabulary && !hg_token_is_special(tokenizer, tokens[i]))
            places[ordinary++] = (int32_t)i;

    hg_random random = {seed};
    size_t wanted = (size_t)fmax(1, floor(rate * (double)ordinary + 0.5));
    for (size_t i = 0; i < ordinary; i++) {
        if (hg_random_below(&random, ordinary - i) >= wanted - count)
            continue;
        int32_t *token = &tokens[places[count] = places[i]];
        targets[count++] = *token;
        size_t tenth = hg_random_below(&random, 10);
        if (tenth < 8)
            *token = hg_tokenizer_mask(tokenizer);
        else if (tenth == 8)
            *token = (int32_t)hg_random_below(&random, vocabulary);
    }
    example.sequence.tokens = tokens;
    example.sequence.chosen = places;
    example.sequence.chosen_count = count;
    example.targets = targets;
    return example;
}

size_t hg_loss_terms(const hg_head *head, const hg_example *examples, size_t count)
{
    size_t terms = 0;
    for (const hg_example *example = examples; example < examples + count; example++)
        for (size_t row = 0; row < hg_output_rows(head, example->sequence); row++)
            terms += example->targets ? example->targets[row] != HG_NO_TARGET : example->ends_item;
    return terms;
}

static void add_class_loss(const float *logits, size_t classes, int32_t target, double weight,
                           float *dlogits, hg_tally *tally)
{
    if (target == HG_NO_TARGET) {
        memset(dlogits, 0, classes * sizeof *dlogits);
        return;
    }
    tally->loss += hg_cross_entropy(logits, classes, (size_t)target, weight, dlogits);
    tally->correct += hg_top_class(logits, classes) == (size_t)target;
    tally->terms++;
}

static float add_squared_error(double x, double y, double weight, hg_tally *tally)
{
    tally->loss += (x - y) * (x - y);
    tally->terms++;
    tally->x += x;
    tally->y += y;
    tally->xx += x * x;
    tally->yy += y * y;
    tally->xy += x * y;
    return (float)(2 * (x - y) * weight);
}

/* -ln of the probability that a softmax over the query's candidates gives to the relevant ones. */
static void add_ranking_loss(const hg_example *candidates, size_t count, const float *scores,
                             double weight, float *dscores, hg_tally *tally)
{
    size_t top = hg_top_class(scores, count);
    double all = 0, relevant = 1e-300;
    for (size_t i = 0; i < count; i++) {
        double share = exp((double)scores[i] - scores[top]);
        all += share;
        relevant += candidates[i].value > 0 ? share : 0;
    }
    for (size_t i = 0; i < count; i++)
        dscores[i] = (float)(weight * exp((double)scores[i] - scores[top]) *
                             (1 / all - (candidates[i].value > 0) / relevant));
    tally->loss += log(all / relevant);
    tally->correct += candidates[top].value > 0;
    tally->terms++;
}

void hg_add_losses(const hg_head *head, const hg_example *examples, size_t count,
                   const float *logits, double weight, float *dlogits, hg_tally *tally)
{
    for (size_t i = 0, at = 0, first = 0; i < count; i++) {
        const hg_example *example = &examples[i];
        if (head->task.kind == HG_REGRESSION) {
            dlogits[i] = add_squared_error(logits[i], example->value, weight, tally);
        } else if (head->task.kind != HG_RANKING) {
            for (size_t row = 0; row < hg_output_rows(head, example->sequence);
                 row++, at += head->outputs)
                add_class_loss(logits + at, head->outputs, example->targets[row], weight,
                               dlogits + at, tally);
        } else if (example->ends_item) {
            add_ranking_loss(examples + first, i + 1 - first, logits + first, weight,
                             dlogits + first, tally);
            first = i + 1;
        }
    }
}

double hg_tally_score(const hg_tally *tally, hg_task_kind kind)
{
    double n = tally->terms;
    if (kind != HG_REGRESSION)
        return n ? tally->correct / n : 0;
    double spreads = (n * tally->xx - tally->x * tally->x) * (n * tally->yy - tally->y * tally->y);
    return spreads > 0 ? (n * tally->xy - tally->x * tally->y) / sqrt(spreads) : 0;
}
