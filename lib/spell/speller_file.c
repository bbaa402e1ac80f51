/* The careful corrector's file: its arrays as they lie in memory, so loading only maps them. */
#include "spell/speller.h"

#include "nn/artefact.h"

static const char *const gram_names[] = {"unigrams", "bigrams", "trigrams"};
static const char *const start_names[] = {"unigrams.starts", "bigrams.starts"};

/* nullptr unless the tensor is there, aligned and a whole number of items. */
static void *array_in(const hg_tensor_file *file, const char *name, size_t size, size_t *count)
{
    const hg_tensor *tensor = hg_tensor_file_find(file, name);
    size_t bytes = tensor ? hg_tensor_bytes(tensor).size : 0;
    *count = bytes / size;
    bool fits = tensor && bytes % size == 0 && (uintptr_t)tensor->data % HG_MIN(size, 4) == 0;
    return fits ? (void *)tensor->data : nullptr;
}

static bool map_ngrams(hg_ngrams *ngrams, const hg_tensor_file *file)
{
    for (size_t order = 0, count; order < HG_ORDERS; order++) {
        ngrams->grams[order] =
            array_in(file, gram_names[order], sizeof(hg_gram), &ngrams->counts[order]);
        if (!ngrams->grams[order])
            return false;
        if (order + 1 == HG_ORDERS)
            break;
        ngrams->starts[order] = array_in(file, start_names[order], sizeof(uint32_t), &count);
        if (!ngrams->starts[order] || count != ngrams->counts[order] + 1)
            return false;
    }
    return hg_ngrams_are_sound(ngrams);
}

static bool is_sound(const hg_error_model *error_model)
{
    for (size_t i = 0; i < error_model->count; i++)
        if (error_model->items[i].typed >= HG_PIECES)
            return false;
    return true;
}

int hg_speller_load(hg_speller *speller, const hg_tensor_file *file, hg_error *err)
{
    hg_lexicon *lexicon = &speller->lexicon;
    size_t letter_grams, words;
    speller->ordinary = array_in(file, "ordinary", 1, &words);
    lexicon->nodes = array_in(file, "trie", sizeof(hg_trie_node), &lexicon->count);
    lexicon->letter_costs = array_in(file, "letters", 1, &letter_grams);
    speller->error_model.items =
        array_in(file, "slips", sizeof(hg_error_rule), &speller->error_model.count);
    speller->vocabulary.data = array_in(file, "vocabulary", 1, &speller->vocabulary.size);
    if (!lexicon->nodes || letter_grams != HG_LETTER_GRAMS || !speller->error_model.items ||
        !speller->vocabulary.data || !map_ngrams(&speller->ngrams, file) ||
        !is_sound(&speller->error_model) || words != speller->ngrams.counts[0] ||
        !hg_lexicon_is_sound(lexicon, words))
        return hg_fail(err, "%s: its tables do not fit together", file->path);
    speller->bounds =
        hg_search_bounds_build(&speller->error_model, speller->vocabulary, &speller->ngrams);
    return 0;
}

static hg_tensor tensor_of(const char *name, const void *items, size_t count, size_t size)
{
    return size == 1 ? (hg_tensor){name, "U8", 1, {count}, items}
                     : (hg_tensor){name, "I32", 2, {count, size / sizeof(int32_t)}, items};
}

int hg_speller_save(const hg_speller *speller, const char *path, json_t *metadata, hg_error *err)
{
    const hg_ngrams *ngrams = &speller->ngrams;
    const hg_tensor tensors[] = {
        tensor_of("trie", speller->lexicon.nodes, speller->lexicon.count, sizeof(hg_trie_node)),
        tensor_of("slips", speller->error_model.items, speller->error_model.count,
                  sizeof(hg_error_rule)),
        tensor_of(gram_names[0], ngrams->grams[0], ngrams->counts[0], sizeof(hg_gram)),
        tensor_of(gram_names[1], ngrams->grams[1], ngrams->counts[1], sizeof(hg_gram)),
        tensor_of(gram_names[2], ngrams->grams[2], ngrams->counts[2], sizeof(hg_gram)),
        tensor_of(start_names[0], ngrams->starts[0], ngrams->counts[0] + 1, sizeof(uint32_t)),
        tensor_of(start_names[1], ngrams->starts[1], ngrams->counts[1] + 1, sizeof(uint32_t)),
        tensor_of("letters", speller->lexicon.letter_costs, HG_LETTER_GRAMS, 1),
        tensor_of("ordinary", speller->ordinary, ngrams->counts[0], 1),
        tensor_of("vocabulary", speller->vocabulary.data, speller->vocabulary.size, 1),
    };
    return hg_artefact_write(path, tensors, HG_COUNT(tensors), metadata, err);
}
