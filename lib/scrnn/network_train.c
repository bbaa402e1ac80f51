#include "scrnn/network_train.h"

#include <math.h>

#include "base/progress.h"
#include "scrnn/learner.h"
#include "words/corpus.h"

/* A longer text is learnt from in pieces, which bounds a batch's memory. */
constexpr int LONGEST_SENTENCE = 256;
constexpr int VALIDATED_AT_ONCE = 64;
enum { WEIGHT_SEED, TRAINING_SEED, VALIDATION_SEED };

typedef struct {
    hg_corpus corpus;
    int32_t *targets; /* for each type */
    size_t *order;    /* of the sentences */
} lessons;

typedef struct {
    bool paper;
    hg_network_settings settings;
    const hg_job *job;
    HG_VECTOR(hg_noise) noises;
    hg_words words;
    hg_arena arena;
    lessons train, valid;
    hg_scrnn network, parent;
    hg_compute *compute;
    hg_scrnn_learner *learner;
    HG_VECTOR(size_t) lengths;
    HG_VECTOR(int32_t) targets, predicted;
    hg_scratch best;
    hg_progress progress;
    uint64_t words_seen;
    double loss_sum;
} trainer;

static void apply_preset(hg_network_settings *s, bool paper)
{
    s->units = s->units ? s->units : paper ? 650 : 50;
    s->vocabulary = s->vocabulary ? s->vocabulary : 10000;
    s->epochs = s->epochs ? s->epochs : paper ? 5 : 100;
    s->patience = s->patience ? s->patience : 25;
    s->batch_size = s->batch_size ? s->batch_size : paper ? 20 : 32;
    s->window = s->window ? s->window : 3;
    s->learning_rate = s->learning_rate > 0 ? s->learning_rate : paper ? 0.002 : 0.001;
    s->negligible = s->negligible >= 0 ? s->negligible : paper ? 0.001 : 0;
    s->noise = s->noise ? s->noise : paper ? "jumble,delete,insert" : "swap,drop,add,key";
}

static int parse_noises(trainer *t, hg_error *err)
{
    hg_str rest = hg_str_of(t->settings.noise);
    for (hg_str name; hg_str_split(&rest, ',', &name);) {
        hg_noise noise = HG_NO_NOISE;
        hg_option choice = HG_CHOICE("noise", &noise, HG_NOISE_NAMES, "");
        if (hg_option_set(&choice, hg_str_copy(&t->arena, hg_str_trim(name)).data, err) < 0)
            return hg_context(err, "--noise");
        hg_push(&t->noises, noise);
    }
    return 0;
}

static void split_text(void *context, hg_str text, hg_corpus *corpus)
{
    trainer *t = context;
    hg_arena_reset(&t->arena);
    t->words.count = 0;
    hg_split_at_spaces(t->paper ? text : hg_word_in_case(&t->arena, text, HG_LOWER_CASE),
                       &t->words);
    for (size_t i = 0; i < t->words.count; i++) {
        if (i % LONGEST_SENTENCE == 0)
            hg_corpus_end_sentence(corpus);
        hg_corpus_add(corpus, t->words.items[i]);
    }
}

/* The characters of the commonest words come first, in case not all fit. */
static hg_alphabet alphabet_of(const hg_corpus *corpus, const int32_t *ranking)
{
    hg_alphabet alphabet = {};
    for (size_t i = 0; i < corpus->counts.count; i++) {
        hg_spelling spelling;
        hg_spell(corpus->types.keys.items[ranking[i]], &spelling);
        for (size_t at = 0; at < spelling.count; at++) {
            size_t place = 0;
            while (place < alphabet.count && alphabet.codes[place] != spelling.codes[at])
                place++;
            if (place == alphabet.count && place < HG_LARGEST_ALPHABET)
                hg_alphabet_add(&alphabet, spelling.codes[at]);
        }
    }
    return alphabet;
}

static int make_network(trainer *t, bool inherits, hg_error *err)
{
    hg_scrnn *network = &t->network;
    const hg_corpus *corpus = &t->train.corpus;
    int32_t *ranking = hg_corpus_ranking(corpus);
    network->alphabet = inherits   ? t->parent.alphabet
                        : t->paper ? hg_paper_alphabet()
                                   : alphabet_of(corpus, ranking);
    network->units = inherits ? t->parent.units : t->settings.units;
    network->directions = t->paper ? 1 : 2;
    network->lower_case = !t->paper;
    hg_dictionary_add(&network->vocabulary, hg_str_of(""));
    for (size_t i = 0; i < t->parent.vocabulary.keys.count; i++)
        hg_dictionary_add(&network->vocabulary, t->parent.vocabulary.keys.items[i]);
    for (size_t i = 0, taken = 1; i < corpus->counts.count && taken < t->settings.vocabulary; i++) {
        hg_str word = corpus->types.keys.items[ranking[i]];
        if (word.size <= HG_LONGEST_WORD && !(t->paper && hg_is_placeholder(word))) {
            hg_dictionary_add(&network->vocabulary, word);
            taken++;
        }
    }
    free(ranking);
    if (network->vocabulary.keys.count < 2)
        return hg_fail(err, "there is no word to learn from");
    if (inherits && t->parent.directions != network->directions)
        return hg_fail(err, "--init: the network does not have its preset's shape");
    hg_scrnn_build(network, hg_seed_for(t->job->seed, WEIGHT_SEED));
    if (inherits)
        hg_scrnn_inherit(network, &t->parent);
    return 0;
}

static size_t length_of(const hg_corpus *corpus, size_t sentence)
{
    return corpus->ends.items[sentence] - hg_sentence_begin(corpus, sentence);
}

static int longer_first(const void *a, const void *b, void *corpus)
{
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    size_t left_length = length_of(corpus, left), right_length = length_of(corpus, right);
    return (left_length == right_length ? left < right : left_length > right_length) ? -1 : 1;
}

static void prepare(lessons *set, const hg_scrnn *network)
{
    hg_corpus *corpus = &set->corpus;
    set->targets = hg_alloc(corpus->counts.count + 1, sizeof *set->targets);
    for (size_t i = 0; i < corpus->counts.count; i++) {
        int32_t word = hg_dictionary_find(&network->vocabulary, corpus->types.keys.items[i]);
        set->targets[i] = word < 0 ? HG_UNKNOWN_WORD : word;
    }
    set->order = hg_alloc(corpus->ends.count + 1, sizeof *set->order);
    for (size_t i = 0; i < corpus->ends.count; i++)
        set->order[i] = i;
    qsort_r(set->order, corpus->ends.count, sizeof *set->order, longer_first, corpus);
}

static void fill_row(trainer *t, hg_scrnn_batch *batch, size_t row, const lessons *set, size_t word,
                     hg_random *random)
{
    int32_t type = set->corpus.words.items[word];
    hg_str text = set->corpus.types.keys.items[type];
    hg_spelling spelling;
    hg_spell(text, &spelling);
    hg_add_noise(&spelling, t->noises.items[hg_random_below(random, t->noises.count)], random);
    hg_encode_word(&t->network.alphabet, text, &spelling, hg_scrnn_input(batch, row));
    hg_reserve(&t->targets, batch->rows);
    t->targets.items[row] = set->targets[type];
}

static void fill_sentences(trainer *t, hg_scrnn_batch *batch, const lessons *set, size_t first,
                           size_t most, hg_random *random)
{
    size_t count = HG_MIN(most, set->corpus.ends.count - first), done = 0;
    t->lengths.count = 0;
    for (size_t i = 0; i < count; i++)
        hg_push(&t->lengths, length_of(&set->corpus, set->order[first + i]));
    hg_scrnn_arrange(batch, t->lengths.items, count);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < t->lengths.items[i]; at++)
            fill_row(t, batch, (size_t)batch->row_of_word.items[done++], set,
                     hg_sentence_begin(&set->corpus, set->order[first + i]) + at, random);
}

static int step(trainer *t, hg_error *err)
{
    size_t rows = t->learner->batch.rows;
    double planned = (double)t->settings.epochs * (double)t->train.corpus.words.count;
    double share = t->paper ? fmax(0, 1 - (double)t->words_seen / planned) : 1;
    double loss = hg_scrnn_learner_gradient(t->learner, t->targets.items);
    if (!isfinite(loss) || !hg_scrnn_learner_update(t->learner, share * t->settings.learning_rate))
        return hg_fail(err, "training has diverged: lower --learning-rate");
    t->loss_sum += loss * (double)rows;
    t->words_seen += rows;
    hg_progress_add(&t->progress, rows);
    return 0;
}

static int epoch_of_sentences(trainer *t, hg_random *random, hg_error *err)
{
    for (size_t first = 0; first < t->train.corpus.ends.count; first += t->settings.batch_size) {
        fill_sentences(t, &t->learner->batch, &t->train, first, t->settings.batch_size, random);
        if (step(t, err) < 0)
            return -1;
    }
    return 0;
}

/* Each lane takes the next of the shuffled sentences when its own ends. */
static int epoch_of_lanes(trainer *t, hg_random *random, hg_error *err)
{
    const hg_corpus *corpus = &t->train.corpus;
    hg_scrnn_batch *batch = &t->learner->batch;
    size_t count = t->settings.batch_size, next = 0;
    struct {
        size_t at, end;
    } *lanes = hg_alloc(count, sizeof *lanes);
    hg_random_shuffle(random, t->train.order, corpus->ends.count, sizeof *t->train.order);
    int rc = 0;
    for (size_t done = 0; rc == 0 && done < corpus->words.count; done += batch->rows) {
        hg_scrnn_arrange_lanes(batch, count, t->settings.window);
        for (size_t row = 0; row < batch->rows; row++) {
            size_t lane = row % count;
            if (lanes[lane].at == lanes[lane].end) {
                size_t sentence = t->train.order[next++ % corpus->ends.count];
                lanes[lane].at = hg_sentence_begin(corpus, sentence);
                lanes[lane].end = corpus->ends.items[sentence];
                batch->previous.items[row] = 0;
            }
            fill_row(t, batch, row, &t->train, lanes[lane].at++, random);
        }
        rc = step(t, err);
    }
    free(lanes);
    return rc;
}

/* The share of words whose output is not their own, under the same noise each time. */
static double validation_error(trainer *t)
{
    hg_scrnn_batch batch = {.network = &t->network, .compute = t->compute};
    hg_random random = {hg_seed_for(t->job->seed, VALIDATION_SEED)};
    size_t wrong = 0;
    for (size_t first = 0; first < t->valid.corpus.ends.count; first += VALIDATED_AT_ONCE) {
        fill_sentences(t, &batch, &t->valid, first, VALIDATED_AT_ONCE, &random);
        hg_reserve(&t->predicted, batch.rows);
        hg_scrnn_predict(&batch, t->predicted.items);
        for (size_t row = 0; row < batch.rows; row++)
            wrong += t->predicted.items[row] != t->targets.items[row];
    }
    hg_scrnn_batch_free(&batch);
    return (double)wrong / (double)t->valid.corpus.words.count;
}

static int run_epochs(trainer *t, json_t *metadata, hg_error *err)
{
    hg_random random = {hg_seed_for(t->job->seed, TRAINING_SEED)};
    size_t epochs = t->settings.epochs, best_epoch = 0;
    double best = INFINITY;
    for (size_t epoch = 1; epoch <= epochs && epoch - best_epoch <= t->settings.patience; epoch++) {
        uint64_t before = t->words_seen;
        t->loss_sum = 0;
        t->progress = hg_progress_start(t->job->progress, "words", before,
                                        epochs * t->train.corpus.words.count);
        if ((t->paper ? epoch_of_lanes : epoch_of_sentences)(t, &random, err) < 0)
            return -1;
        hg_progress_finish(&t->progress);
        double loss = t->loss_sum / (double)(t->words_seen - before);
        double error = t->settings.valid ? validation_error(t) : 0;
        if (t->job->progress && t->settings.valid)
            hg_notice("epoch %zu: loss %.4f, %.2f%% of validation words wrong", epoch, loss,
                      100 * error);
        else if (t->job->progress)
            hg_notice("epoch %zu: loss %.4f", epoch, loss);
        if (t->settings.valid && error >= best)
            continue;
        best = error;
        best_epoch = epoch;
        if (t->settings.valid)
            hg_parameters_remember(&t->network.parameters, &t->best);
    }
    if (t->settings.valid)
        hg_parameters_restore(&t->network.parameters, &t->best);
    return hg_scrnn_save(&t->network, t->job->output, metadata, err);
}

static int train(trainer *t, const hg_tensor_file *parent, json_t *metadata, hg_error *err)
{
    const hg_network_settings *s = &t->settings;
    const hg_strings *paths = &t->job->inputs;
    if (parse_noises(t, err) < 0 || (parent && hg_scrnn_load(&t->parent, parent, err) < 0) ||
        hg_corpus_read(&t->train.corpus, paths->items, paths->count, split_text, t, err) < 0)
        return -1;
    if (s->valid && hg_corpus_read(&t->valid.corpus, &s->valid, 1, split_text, t, err) < 0)
        return hg_context(err, "--valid");
    if (make_network(t, parent, err) < 0)
        return -1;
    prepare(&t->train, &t->network);
    prepare(&t->valid, &t->network);
    hg_adam adam = HG_STANDARD_ADAM;
    if (t->paper)
        adam.beta1 = 0; /* RMSprop: with no momentum, a row that gets no gradient may rest */
    t->compute = hg_compute_new(s->precision);
    hg_compute_use_threads(t->compute, t->job->threads);
    t->learner = hg_scrnn_learner_new(&t->network, t->compute, adam, s->negligible);
    return run_epochs(t, metadata, err);
}

static void free_lessons(lessons *set)
{
    hg_corpus_free(&set->corpus);
    free(set->targets);
    free(set->order);
}

int hg_network_train(bool paper, hg_network_settings settings, const hg_tensor_file *parent,
                     const hg_job *job, json_t *metadata, hg_error *err)
{
    trainer t = {.paper = paper, .settings = settings, .job = job};
    if (settings.window && !t.paper)
        return hg_misuse(err, "--window is for --preset paper: pruthi reads whole sentences");
    if (settings.units && parent)
        return hg_misuse(err, "--units cannot change the network that --init names");
    apply_preset(&t.settings, t.paper);
    int rc = train(&t, parent, metadata, err);
    hg_scrnn_learner_free(t.learner);
    hg_compute_free(t.compute);
    hg_scrnn_free(&t.network);
    hg_scrnn_free(&t.parent);
    free_lessons(&t.train);
    free_lessons(&t.valid);
    hg_arena_free(&t.arena);
    free(t.noises.items);
    free(t.words.items);
    free(t.lengths.items);
    free(t.targets.items);
    free(t.predicted.items);
    hg_scratch_free(&t.best, 1);
    return rc;
}
