/* An attack's result hangs on the few words that it changed. These have the steepest gradient, and
 * hiding one of them sends the prediction back. */
#include "guard/signals.h"

#include <math.h>

#include "nn/loss.h"

constexpr int MASKED = 3;

typedef struct {
    const hg_guard_word *words[MASKED]; /* the steepest first */
    double norms[MASKED], total;
    size_t count;
} steepest;

static void rank(steepest *top, const hg_guard_word *word, double norm)
{
    top->total += norm;
    size_t place = top->count;
    top->count += top->count < MASKED;
    for (; place && norm > top->norms[place - 1]; place--)
        if (place < MASKED) {
            top->words[place] = top->words[place - 1];
            top->norms[place] = top->norms[place - 1];
        }
    if (place < MASKED) {
        top->words[place] = word;
        top->norms[place] = norm;
    }
}

static steepest find_steepest(const hg_extractor *x, const hg_guard_text *item,
                              const float *gradient)
{
    steepest top = {};
    for (const hg_guard_word *word = item->words; word < item->words + item->word_count; word++)
        if (word->span.end)
            rank(&top, word,
                 hg_text_model_gradient_norm(&x->slots[HG_CLASSIFIER], gradient, word->span));
    return top;
}

/* The gradient is of the margin, since a confident model's loss has none. */
static void differentiate(hg_extractor *x, hg_guard_text **items, const hg_sequence *sequences,
                          size_t count, steepest *tops)
{
    size_t classes = hg_extractor_classes(x);
    hg_text_model *m = &x->slots[HG_CLASSIFIER];
    size_t hidden_size = hg_text_model_hidden_size(m);
    float *dlogits = hg_extractor_array(x, count * classes, float);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < classes; c++)
            dlogits[i * classes + c] = (float)((c == items[i]->pred) - (c == items[i]->runner_up));
    hg_pass pass = {
        .sequences = sequences, .count = count, .backward_follows = true, .word_gradient = true};
    hg_session_forward(m->session, &pass);
    const float *gradient = hg_session_backward(m->session, dlogits, nullptr);
    for (size_t i = 0; i < count; gradient += sequences[i++].length * hidden_size)
        tops[i] = find_steepest(x, items[i], gradient);
}

/* With one mask for the word's tokens, or without them if the tokenizer has no mask. */
static hg_sequence hide(hg_extractor *x, hg_sequence whole, hg_token_span word)
{
    int32_t mask = hg_tokenizer_mask(x->slots[HG_CLASSIFIER].tokenizer);
    int32_t *tokens = hg_extractor_array(x, 2 * whole.length, int32_t);
    int32_t *segments = tokens + whole.length;
    size_t length = 0;
    for (size_t i = 0; i < whole.length; i++) {
        bool hidden = i >= word.begin && i < word.end;
        tokens[length] = hidden ? mask : whole.tokens[i];
        segments[length] = whole.segments[i];
        length += !hidden || (i == word.begin && mask >= 0);
    }
    return (hg_sequence){.tokens = tokens, .segments = segments, .length = length};
}

enum { MARGIN, SHARE, FREQUENCY, PIECES, LAST_ID, LEANING, PER_WORD };
enum { STEEPNESS, FALL, MEAN_MARGIN, WORST };
constexpr int FIRST = WORST + PER_WORD;
constexpr int VALUES = FIRST + MASKED * PER_WORD;

static void describe(const hg_extractor *x, const hg_guard_text *item, const steepest *top,
                     size_t place, double margin, float *values)
{
    const hg_profile *profile = &x->models->profile;
    const hg_guard_word *word = top->words[place];
    values[MARGIN] = (float)margin;
    values[SHARE] = top->total > 0 ? (float)(top->norms[place] / top->total) : 0;
    values[FREQUENCY] = (float)log1p(hg_profile_frequency(profile, word->lower));
    values[PIECES] = (float)word->pieces;
    values[LAST_ID] = log1pf((float)word->last_id);
    values[LEANING] = (float)hg_profile_leaning(profile, word->lower, item->pred, item->runner_up);
}

/* Pivotal words are those whose hiding changes the class, or else the one that comes nearest. */
static void set_pivotal(hg_extractor *x, const hg_guard_text *item, const steepest *top,
                        const double *margins, size_t worst)
{
    size_t count = 0;
    for (size_t i = 0; i < top->count; i++)
        count += margins[i] < 0 || i == worst;
    x->bytes.size = 0;
    hg_pack_array(&x->bytes, count);
    for (size_t i = 0; i < top->count; i++)
        if (margins[i] < 0 || i == worst)
            hg_pack_text(&x->bytes, top->words[i]->text);
    hg_record_set_packed(item->rec, hg_str_of("pivotal"), hg_buffer_str(&x->bytes));
}

static void set_masking(hg_extractor *x, const hg_guard_text *item, const steepest *top,
                        const float *logits)
{
    size_t classes = hg_extractor_classes(x), worst = 0;
    float values[VALUES] = {[STEEPNESS] = (float)log1p(top->norms[0])};
    double margins[MASKED] = {item->margin};
    for (size_t i = 0; i < top->count; i++) {
        margins[i] = hg_margin_of(logits + i * classes, classes, item->pred);
        worst = margins[i] < margins[worst] ? i : worst;
        values[MEAN_MARGIN] += (float)(margins[i] / (double)top->count);
        describe(x, item, top, i, margins[i], values + FIRST + i * PER_WORD);
    }
    values[FALL] = (float)(item->margin - margins[worst]);
    if (top->count)
        describe(x, item, top, worst, margins[worst], values + WORST);
    hg_record_set_floats(item->rec, "masking", values, VALUES);
    set_pivotal(x, item, top, margins, worst);
}

int hg_measure_masking(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    hg_sequence *sequences = hg_extractor_array(x, MASKED * all.count, hg_sequence);
    steepest *tops = hg_extractor_array(x, all.count, steepest);
    for (size_t i = 0; i < all.count; i++)
        sequences[i] = all.items[i]->sequence;
    for (size_t done = 0, taken; done < all.count; done += taken) {
        taken = hg_sequences_within(sequences + done, all.count - done, HG_BATCH_TOKENS);
        differentiate(x, all.items + done, sequences + done, taken, tops + done);
    }
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        for (size_t j = 0; j < tops[i].count; j++)
            sequences[count++] = hide(x, all.items[i]->sequence, tops[i].words[j]->span);
    const float *logits = hg_extractor_predict(x, &x->slots[HG_CLASSIFIER], sequences, count);
    for (size_t i = 0; i < all.count; i++) {
        set_masking(x, all.items[i], &tops[i], logits);
        logits += tops[i].count * hg_extractor_classes(x);
    }
    return 0;
}
