/* Others' language models: ARPA text, and the binary trie of CMU Sphinx. */
#include "spell/ngrams.h"

#include <math.h>

#include "base/file.h"
#include "spell/lexicon.h"
#include "words/word_lists.h"

#define SPHINX_MAGIC "Trie Language Model"

void hg_vocabulary_begin(hg_dictionary *vocabulary)
{
    static const char *const marks[HG_MARK_WORDS] = {"<unk>", "<s>", "</s>"};
    for (size_t i = 0; i < HG_MARK_WORDS; i++)
        hg_dictionary_add(vocabulary, hg_str_of(marks[i]));
}

int32_t hg_vocabulary_add(hg_dictionary *vocabulary, hg_str word)
{
    int32_t found = hg_dictionary_find(vocabulary, word);
    if (found >= 0)
        return found;
    char small[HG_LONGEST_ENTRY];
    if (!word.size || word.size > sizeof small)
        return HG_OTHER_WORD;
    for (size_t i = 0; i < word.size; i++) {
        char byte = word.data[i];
        small[i] = (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
        if (small[i] != '\'' && (small[i] < 'a' || small[i] > 'z'))
            return HG_OTHER_WORD;
    }
    return hg_dictionary_add(vocabulary, (hg_str){small, word.size});
}

static void add_gram(hg_gram_list *list, hg_listed_gram gram, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (gram.words[i] == HG_OTHER_WORD)
            return;
    if (isfinite(gram.log_probability) && isfinite(gram.log_backoff))
        hg_push(&list->orders[length - 1], gram);
}

typedef struct {
    hg_gram_list *list;
    hg_dictionary *vocabulary;
    hg_words fields;
    size_t length; /* of the present section's n-grams; 0 outside one */
    bool ended;
} arpa_reader;

static int take_arpa_line(void *context, hg_str line, hg_error *err)
{
    arpa_reader *r = context;
    double number, backoff = 0;
    if (line.data[0] == '\\') {
        bool section = hg_str_ends(line, "-grams:") &&
                       hg_str_to_real(hg_str_slice(line, 1, line.size - 7), &number) &&
                       number >= 1 && number <= HG_ORDERS;
        r->length = section ? (size_t)number : 0;
        r->ended |= hg_str_is(line, "\\end\\");
        return 0;
    }
    if (!r->length)
        return 0;
    r->fields.count = 0;
    hg_split_at_spaces(line, &r->fields);
    const hg_str *fields = r->fields.items;
    size_t count = r->fields.count;
    if (count < r->length + 1 || count > r->length + 2 || !hg_str_to_real(fields[0], &number) ||
        (count == r->length + 2 && !hg_str_to_real(fields[count - 1], &backoff)))
        return hg_fail(err, "expected a logarithm, %zu word%s and perhaps a back-off weight",
                       r->length, r->length == 1 ? "" : "s");
    hg_listed_gram gram = {{}, (float)(fmin(number, 0) * M_LN10), (float)(backoff * M_LN10)};
    for (size_t i = 0; i < r->length; i++)
        gram.words[i] = hg_vocabulary_add(r->vocabulary, fields[1 + i]);
    add_gram(r->list, gram, r->length);
    return 0;
}

static int read_arpa(hg_gram_list *list, const char *path, hg_dictionary *vocabulary, hg_error *err)
{
    arpa_reader reader = {.list = list, .vocabulary = vocabulary};
    int rc = hg_each_line(path, take_arpa_line, &reader, err);
    free(reader.fields.items);
    if (rc == 0 && (!reader.ended || !list->orders[0].count))
        return hg_fail(err, "%s: not a whole language model in ARPA format", path);
    return rc;
}

/* Sphinx's own converter aborts on the English model that it ships, so we read the trie. It runs
 * from a word back through its history. Longer n-grams are packed bits, with 16-bit numbers that
 * index three tables, and logarithms are to the base 1.0001. */
constexpr int BINS = 1 << 16;
constexpr int TABLES_AT = 36;
constexpr int UNIGRAMS_AT = TABLES_AT + 3 * BINS * 4;
constexpr int UNIGRAM_SIZE = 12;

typedef struct {
    const char *bytes;
    size_t counts[HG_ORDERS], word_bits, start_bits, pair_bits, pairs_at, triples_at;
    int32_t *words;
    hg_gram_list *list;
} sphinx_reader;

static size_t bits_at(const sphinx_reader *r, size_t byte, size_t bit, size_t count)
{
    uint64_t bits;
    memcpy(&bits, r->bytes + byte + bit / 8, sizeof bits);
    return bits >> bit % 8 & (((uint64_t)1 << count) - 1);
}

static float logarithm_at(const sphinx_reader *r, size_t byte)
{
    float value;
    memcpy(&value, r->bytes + byte, sizeof value);
    return value * 9.9995e-5F;
}

static float binned(const sphinx_reader *r, size_t table, size_t byte, size_t bit)
{
    return logarithm_at(r, TABLES_AT + 4 * (table * BINS + bits_at(r, byte, bit, 16)));
}

static int32_t word_at(const sphinx_reader *r, size_t byte, size_t bit)
{
    size_t number = bits_at(r, byte, bit, r->word_bits);
    return number < r->counts[0] ? r->words[number] : HG_OTHER_WORD;
}

/* False if the file's ranges run backwards or out of bounds. */
static bool read_pair(const sphinx_reader *r, int32_t last, size_t pair)
{
    size_t bit = pair * r->pair_bits, numbers = bit + r->word_bits;
    int32_t before = word_at(r, r->pairs_at, bit);
    add_gram(r->list,
             (hg_listed_gram){{before, last},
                              binned(r, 0, r->pairs_at, numbers + 16),
                              binned(r, 1, r->pairs_at, numbers)},
             2);
    size_t first = bits_at(r, r->pairs_at, numbers + 32, r->start_bits);
    size_t end = bits_at(r, r->pairs_at, numbers + 32 + r->pair_bits, r->start_bits);
    for (size_t triple = first; triple < end && end <= r->counts[2]; triple++) {
        bit = triple * (r->word_bits + 16);
        add_gram(r->list,
                 (hg_listed_gram){{word_at(r, r->triples_at, bit), before, last},
                                  binned(r, 2, r->triples_at, bit + r->word_bits),
                                  0},
                 3);
    }
    return first <= end && end <= r->counts[2];
}

static bool read_trie(const sphinx_reader *r)
{
    for (size_t word = 0; word < r->counts[0]; word++) {
        size_t at = UNIGRAMS_AT + word * UNIGRAM_SIZE;
        size_t first = bits_at(r, at + 8, 0, 32), end = bits_at(r, at + 8 + UNIGRAM_SIZE, 0, 32);
        if (first > end || end > r->counts[1])
            return false;
        add_gram(r->list,
                 (hg_listed_gram){{r->words[word]}, logarithm_at(r, at), logarithm_at(r, at + 4)},
                 1);
        for (size_t pair = first; pair < end; pair++)
            if (!read_pair(r, r->words[word], pair))
                return false;
    }
    return true;
}

static size_t bit_length(size_t value)
{
    return value ? 64 - (size_t)__builtin_clzll(value) : 0;
}

static size_t packed_size(size_t count, size_t bits)
{
    return ((count + 1) * bits + 7) / 8 + sizeof(uint64_t);
}

static bool read_sphinx(hg_gram_list *list, hg_str file, hg_dictionary *vocabulary)
{
    sphinx_reader r = {.bytes = file.data, .list = list};
    if (file.size < UNIGRAMS_AT || file.data[strlen(SPHINX_MAGIC)] != HG_ORDERS)
        return false;
    for (size_t order = 0; order < HG_ORDERS; order++)
        r.counts[order] = bits_at(&r, sizeof SPHINX_MAGIC + 4 * order, 0, 32);
    r.word_bits = bit_length(r.counts[0]);
    r.start_bits = bit_length(r.counts[2]);
    r.pair_bits = r.word_bits + 32 + r.start_bits;
    r.pairs_at = UNIGRAMS_AT + (r.counts[0] + 1) * UNIGRAM_SIZE;
    r.triples_at = r.pairs_at + packed_size(r.counts[1], r.pair_bits);
    size_t words_at = r.triples_at + packed_size(r.counts[2], r.word_bits + 16) + 4, count = 0;
    if (words_at >= file.size || file.data[file.size - 1] != '\0')
        return false;
    r.words = hg_alloc(r.counts[0] + 1, sizeof *r.words);
    hg_str rest = hg_str_slice(file, words_at, file.size - 1);
    for (hg_str word; count < r.counts[0] && hg_str_split(&rest, '\0', &word);)
        r.words[count++] = hg_vocabulary_add(vocabulary, word);
    bool whole = count == r.counts[0] && read_trie(&r);
    free(r.words);
    return whole;
}

int hg_gram_list_read(hg_gram_list *list, const char *path, hg_dictionary *vocabulary,
                      hg_error *err)
{
    hg_str file = {"", 0};
    if (hg_is_file(path) && hg_file_map(path, &file, err) < 0)
        return -1;
    int rc = 0;
    if (!hg_str_starts(file, SPHINX_MAGIC))
        rc = read_arpa(list, path, vocabulary, err);
    else if (!read_sphinx(list, file, vocabulary))
        rc = hg_fail(err, "%s: not a whole Sphinx trigram model", path);
    hg_file_unmap(file);
    return rc;
}
