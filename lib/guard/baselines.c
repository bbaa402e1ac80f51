#include "guard/baselines.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/random.h"
#include "model/word_vectors.h"
#include "nn/loss.h"

constexpr float NO_WORDS = -100; /* DISP's score where it has nothing to tag */

/* As in the authors' code, only a word of the training set has neighbours, and only among those. */
static int load_vectors(hg_guard_models *models, hg_error *err)
{
    hg_vectors all = {};
    int rc = 0;
    if (models->request.vectors)
        rc = hg_vectors_load(&all, models->request.vectors, err);
    else
        hg_text_model_add_vectors(&models->slots[HG_CLASSIFIER], &all);
    size_t count = all.words.keys.count;
    for (size_t i = 0; rc == 0 && i < count; i++)
        if (hg_profile_frequency(&models->profile, all.words.keys.items[i]) > 0)
            hg_vectors_add(&models->substitutes.vectors, all.words.keys.items[i],
                           all.rows.items + i * (all.rows.count / count), all.dimension);
    const hg_vectors *kept = &models->substitutes.vectors;
    hg_str values = {(const char *)kept->rows.items, kept->rows.count * sizeof *kept->rows.items};
    models->substitutes.fingerprint = hg_fingerprint_of(hg_str_hash(values, 0));
    hg_vectors_free(&all);
    return rc;
}

int hg_substitutes_open(hg_guard_models *models, hg_error *err)
{
    hg_substitutes *s = &models->substitutes;
    if (!(s->wordnet = hg_wordnet_load(nullptr, err)))
        return -1;
    if (load_vectors(models, err) < 0)
        return -1;

    size_t count = models->profile.words.keys.count, synonyms = 0;
    double *frequencies = hg_alloc(count, sizeof *frequencies);
    hg_dictionary found = {};
    hg_arena arena = {};
    for (size_t i = 0; i < count; i++) {
        hg_str word = models->profile.words.keys.items[i];
        frequencies[i] = log1p(hg_profile_frequency(&models->profile, word));
        hg_dictionary_clear(&found);
        hg_arena_reset(&arena);
        hg_wordnet_related(s->wordnet, &arena, hg_str_of(""), word, HG_SYNONYMS, &found);
        synonyms += found.keys.count;
    }
    s->neighbours = (size_t)ceil((double)synonyms / (double)count);
    gsl_sort(frequencies, 1, count);
    s->rare_below = gsl_stats_quantile_from_sorted_data(frequencies, 1, count,
                                                        models->request.percentile / 100);
    hg_arena_free(&arena);
    hg_dictionary_free(&found);
    free(frequencies);
    return 0;
}

static void list_candidates(hg_extractor *x, hg_str word, hg_dictionary *found)
{
    const hg_substitutes *s = &x->models->substitutes;
    hg_dictionary_clear(found);
    hg_wordnet_related(s->wordnet, &x->arena, hg_str_of(""), word, HG_SYNONYMS, found);
    const hg_neighbours *nearest = hg_vectors_nearest(&s->vectors, word);
    for (size_t i = 0; i < HG_MIN(nearest->count, s->neighbours); i++)
        hg_dictionary_add(found, s->vectors.words.keys.items[nearest->items[i].word]);
}

/* Gives the word's replacement, or a nullptr string. */
typedef hg_str chooser(hg_extractor *x, hg_str word, hg_dictionary *found, hg_random *random);

static hg_str most_frequent(hg_extractor *x, hg_str word, hg_dictionary *found, hg_random *)
{
    double most = hg_profile_frequency(&x->models->profile, word);
    hg_str best = {};
    if (log1p(most) >= x->models->substitutes.rare_below)
        return best;
    list_candidates(x, word, found);
    for (size_t i = 0; i < found->keys.count; i++) {
        hg_str candidate = found->keys.items[i];
        double frequency = hg_profile_frequency(&x->models->profile, candidate);
        if (frequency > most ||
            (best.data && frequency == most && hg_str_compare(candidate, best) > 0)) {
            most = frequency;
            best = candidate;
        }
    }
    return best;
}

static hg_str any_known(hg_extractor *x, hg_str word, hg_dictionary *found, hg_random *random)
{
    hg_str drawn = {};
    if (hg_profile_frequency(&x->models->profile, word) > 0)
        return drawn;
    list_candidates(x, word, found);
    for (size_t i = 0, known = 0; i < found->keys.count; i++)
        if (hg_profile_frequency(&x->models->profile, found->keys.items[i]) > 0 &&
            hg_random_below(random, ++known) == 0)
            drawn = found->keys.items[i];
    return drawn;
}

static hg_str rewrite(hg_extractor *x, const hg_guard_text *item, size_t side, chooser *choose,
                      hg_dictionary *found)
{
    hg_str text = item->texts[side];
    if (!text.data)
        return text;
    hg_random random = {hg_str_hash(text, x->models->request.seed)};
    size_t copied = x->bytes.size = 0;
    for (const hg_guard_word *word = item->words; word < item->words + item->word_count; word++) {
        hg_str other = word->side == side && word->span.end ? choose(x, word->lower, found, &random)
                                                            : (hg_str){};
        if (!other.data)
            continue;
        size_t offset = (size_t)(word->text.data - text.data);
        hg_buffer_add(&x->bytes, hg_str_slice(text, copied, offset));
        hg_buffer_add(&x->bytes, hg_word_in_case(&x->arena, other, hg_case_of(word->text)));
        copied = offset + word->text.size;
    }
    hg_buffer_add(&x->bytes, hg_str_slice(text, copied, text.size));
    return hg_str_copy(&x->arena, hg_buffer_str(&x->bytes));
}

/* The score is how far the predicted class's probability falls once words are replaced. */
static void substitute(hg_extractor *x, hg_guard_texts all, chooser *choose, const char *field)
{
    hg_str(*texts)[2] = hg_arena_alloc(&x->arena, all.count, sizeof *texts);
    hg_dictionary found = {};
    for (size_t i = 0; i < all.count; i++)
        for (size_t side = 0; side < 2; side++)
            texts[i][side] = rewrite(x, all.items[i], side, choose, &found);
    hg_dictionary_free(&found);
    const float **logits = hg_extractor_repredict(x, all, texts);
    size_t classes = hg_extractor_classes(x);
    for (size_t i = 0; i < all.count; i++) {
        const hg_guard_text *item = all.items[i];
        double fall = hg_probability(item->logits, classes, item->pred) -
                      hg_probability(logits[i], classes, item->pred);
        hg_record_set_float(item->rec, field, (float)fmax(fall, 0));
    }
}

int hg_measure_fgws(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    substitute(x, all, most_frequent, "fgws");
    return 0;
}

int hg_measure_nws(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    substitute(x, all, any_known, "nws");
    return 0;
}

/* A word is as suspect as the least suspect of its pieces, and a text as its worst word. */
static float worst_word(const hg_token_span *words, size_t count, const float *logits)
{
    float worst = NO_WORDS;
    for (size_t i = 0; i < count; i++) {
        float least = words[i].end ? INFINITY : NO_WORDS;
        for (size_t token = words[i].begin; token < words[i].end; token++)
            least = fminf(least, logits[2 * token + 1] - logits[2 * token]);
        worst = fmaxf(worst, least);
    }
    return worst;
}

int hg_measure_disp(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    hg_text_model *tagger = &x->slots[HG_TAGGER];
    hg_sequence *sequences = hg_extractor_array(x, all.count, hg_sequence);
    const hg_token_span **words = hg_extractor_array(x, all.count, const hg_token_span *);
    size_t tokens = 0;
    for (size_t i = 0; i < all.count; i++) {
        const hg_guard_text *item = all.items[i];
        sequences[i] = hg_extractor_encode(x, tagger, item->texts);
        if (hg_model_check_sequence(tagger->model, sequences[i], err) < 0)
            return hg_context(err, "--tagger");
        words[i] = hg_extractor_align(x, tagger, item);
        tokens += sequences[i].length;
    }
    float *logits = hg_extractor_array(x, 2 * tokens, float);
    hg_session_predict(tagger->session, sequences, all.count, logits);
    for (size_t i = 0; i < all.count; logits += 2 * sequences[i++].length)
        hg_record_set_float(all.items[i]->rec, "disp",
                            worst_word(words[i], all.items[i]->word_count, logits));
    return 0;
}

/* FreeLB trains a model and detects nothing, so its model serves as a second opinion. */
int hg_measure_freelb(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    hg_text_model *hardened = &x->slots[HG_HARDENED];
    hg_sequence *sequences = hg_extractor_array(x, all.count, hg_sequence);
    for (size_t i = 0; i < all.count; i++) {
        sequences[i] = hg_extractor_encode(x, hardened, all.items[i]->texts);
        if (hg_model_check_sequence(hardened->model, sequences[i], err) < 0)
            return hg_context(err, "--hardened");
    }
    const float *logits = hg_extractor_predict(x, hardened, sequences, all.count);
    size_t classes = hardened->model->labels.count;
    for (size_t i = 0; i < all.count; i++)
        hg_record_set_float(
            all.items[i]->rec, "freelb",
            (float)-hg_margin_of(logits + i * classes, classes, all.items[i]->pred));
    return 0;
}
