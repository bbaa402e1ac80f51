#include "spell/speller_train.h"

#include <math.h>

#include "spell/speller.h"

/* What a word list adds to the probability of each of its words. */
constexpr double LISTED_WORD = 1e-8;

typedef struct {
    const hg_speller_settings *settings;
    hg_dictionary vocabulary;
    HG_VECTOR(hg_gram_list) models;
    hg_prose prose;
    hg_corpus corpus;
    hg_word_lists misspellings;
    hg_speller parent;
    hg_error_model error_model;
    HG_VECTOR(uint8_t) ordinary;
} builder;

static hg_gram_list *new_model(builder *b, double weight)
{
    hg_push(&b->models, (hg_gram_list){.weight = weight});
    return &b->models.items[b->models.count - 1];
}

static void record_case(builder *b, int32_t word, bool small)
{
    while (b->ordinary.count < b->vocabulary.keys.count)
        hg_push(&b->ordinary, false);
    b->ordinary.items[word] |= small;
}

static int add_parent(builder *b, const hg_tensor_file *file, hg_error *err)
{
    if (hg_speller_load(&b->parent, file, err) < 0)
        return -1;
    for (hg_str word, rest = b->parent.vocabulary; hg_str_split(&rest, '\n', &word);)
        hg_vocabulary_add(&b->vocabulary, word);
    if (b->vocabulary.keys.count != b->parent.ngrams.counts[0])
        return hg_fail(err, "%s: its tables do not fit together", file->path);
    for (size_t word = 0; word < b->vocabulary.keys.count; word++)
        record_case(b, (int32_t)word, b->parent.ordinary[word]);
    hg_gram_list_of(new_model(b, 1), &b->parent.ngrams);
    for (size_t i = 0; i < b->parent.error_model.count; i++)
        hg_push(&b->error_model, b->parent.error_model.items[i]);
    return 0;
}

static void split_text(void *context, hg_str text, hg_corpus *corpus)
{
    builder *b = context;
    hg_prose *prose = &b->prose;
    hg_prose_read(prose, text);
    for (size_t i = 0; i < prose->words.count; i++) {
        const hg_prose_word *word = &prose->words.items[i];
        hg_str plain = word->digits || word->disguised ? hg_str_of("") : word->plain;
        record_case(b, hg_vocabulary_add(&b->vocabulary, plain), word->casing == HG_SMALL);
        hg_corpus_add(corpus, plain);
        if (word->closes)
            hg_corpus_end_sentence(corpus);
    }
}

static int add_text(builder *b, const hg_strings *paths, hg_error *err)
{
    hg_corpus *corpus = &b->corpus;
    if (hg_corpus_read(corpus, paths->items, paths->count, split_text, b, err) < 0)
        return -1;
    int32_t *words = hg_alloc(corpus->counts.count, sizeof *words);
    bool any = false;
    for (size_t type = 0; type < corpus->counts.count; type++) {
        words[type] = hg_vocabulary_add(&b->vocabulary, corpus->types.keys.items[type]);
        any |= words[type] != HG_OTHER_WORD;
    }
    /* A short text says little about how common its words are. */
    double size = (double)corpus->words.count, others = (double)b->models.count;
    double share = b->settings->text_weight > 0 ? b->settings->text_weight
                                                : fmax(0.01, 0.5 * size / (size + 100000));
    for (size_t i = 0; i < b->models.count; i++)
        b->models.items[i].weight = (1 - share) / others;
    hg_gram_list_count(new_model(b, others > 0 ? share : 1), corpus, words);
    free(words);
    return any ? 0 : hg_fail(err, "the text has no word in the letters a to z to learn from");
}

/* Adds to the newest model. A possessive is left to its stem. */
static int take_listed_words(void *context, hg_str line, hg_error *)
{
    builder *b = context;
    hg_prose_read(&b->prose, line);
    for (size_t i = 0; line.data[0] != '#' && i < b->prose.words.count; i++) {
        const hg_prose_word *word = &b->prose.words.items[i];
        if (!word->plain.size || word->digits || hg_str_ends(word->plain, "'s"))
            continue;
        hg_listed_gram gram = {.words = {hg_vocabulary_add(&b->vocabulary, word->plain)}};
        record_case(b, gram.words[0], word->casing == HG_SMALL);
        hg_push(&b->models.items[b->models.count - 1].orders[0], gram);
    }
    return 0;
}

static int add_word_list(builder *b, const char *path, hg_error *err)
{
    hg_gram_list *model = new_model(b, 0);
    if (hg_each_line(path, take_listed_words, b, err) < 0)
        return -1;
    size_t count = model->orders[0].count;
    model->weight = LISTED_WORD * (double)count;
    for (size_t i = 0; i < count; i++)
        model->orders[0].items[i].log_probability = -logf((float)count);
    return count ? 0 : hg_fail(err, "%s: it has no word in the letters a to z", path);
}

static int gather(builder *b, const hg_tensor_file *parent, const hg_job *job, hg_error *err)
{
    const hg_speller_settings *s = b->settings;
    hg_vocabulary_begin(&b->vocabulary);
    if (parent && add_parent(b, parent, err) < 0)
        return -1;
    for (size_t i = 0; i < s->ngrams.count; i++)
        if (hg_gram_list_read(new_model(b, 1), s->ngrams.items[i], &b->vocabulary, err) < 0)
            return -1;
    if (add_text(b, &job->inputs, err) < 0)
        return -1;
    for (size_t i = 0; i < s->word_lists.count; i++)
        if (add_word_list(b, s->word_lists.items[i], err) < 0)
            return -1;
    for (size_t i = 0; i < s->misspellings.count; i++)
        if (hg_word_lists_load_misspellings(&b->misspellings, s->misspellings.items[i], err) < 0)
            return -1;
    return 0;
}

static int build_and_save(builder *b, const char *path, json_t *metadata, hg_error *err)
{
    hg_buffer words = {};
    for (size_t i = HG_MARK_WORDS; i < b->vocabulary.keys.count; i++)
        hg_buffer_printf(&words, "%s\n", b->vocabulary.keys.items[i].data);
    hg_error_model_learn(&b->error_model, &b->misspellings);
    hg_speller speller = {
        .ngrams = hg_ngrams_mix(b->models.items, b->models.count, b->vocabulary.keys.count),
        .error_model = b->error_model,
        .ordinary = b->ordinary.items,
        .vocabulary = hg_buffer_str(&words)};
    speller.lexicon = hg_lexicon_build(&b->vocabulary, &speller.ngrams);
    int rc = hg_speller_save(&speller, path, metadata, err);
    hg_ngrams_free(&speller.ngrams);
    free(speller.lexicon.nodes);
    free(speller.lexicon.letter_costs);
    hg_buffer_free(&words);
    return rc;
}

int hg_speller_train(const hg_speller_settings *settings, const hg_tensor_file *parent,
                     const hg_job *job, json_t *metadata, hg_error *err)
{
    builder b = {.settings = settings};
    int rc = gather(&b, parent, job, err) < 0 ? -1 : build_and_save(&b, job->output, metadata, err);
    for (size_t i = 0; i < b.models.count; i++)
        hg_gram_list_free(&b.models.items[i]);
    free(b.models.items);
    free(b.error_model.items);
    free(b.ordinary.items);
    hg_search_bounds_free(&b.parent.bounds);
    hg_dictionary_free(&b.vocabulary);
    hg_prose_free(&b.prose);
    hg_corpus_free(&b.corpus);
    hg_word_lists_free(&b.misspellings);
    return rc;
}
