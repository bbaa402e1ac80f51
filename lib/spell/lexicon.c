#include "spell/lexicon.h"

#include <math.h>

constexpr int HISTORIES = HG_LETTER_GRAMS / HG_SYMBOLS;
constexpr int ALL_EDGES = HISTORIES - 1;

const hg_trie_node *hg_trie_follow(const hg_lexicon *lexicon, const hg_trie_node *node,
                                   hg_str letters)
{
    for (size_t i = 0; node && i < letters.size; i++)
        node = hg_trie_child(lexicon, node, hg_symbol_of(letters.data[i]));
    return node;
}

int32_t hg_lexicon_find(const hg_lexicon *lexicon, hg_str word)
{
    const hg_trie_node *node = hg_trie_follow(lexicon, lexicon->nodes, word);
    return node ? node->word : HG_OTHER_WORD;
}

/* The four symbols that end at `at`, from those that ended before it. */
static size_t next_gram(size_t gram, hg_str word, size_t at)
{
    return gram % HISTORIES * HG_SYMBOLS +
           (at < word.size ? hg_symbol_of(word.data[at]) : HG_WORD_EDGE);
}

float hg_lexicon_spelling_cost(const hg_lexicon *lexicon, hg_str word)
{
    unsigned tenths = 0;
    for (size_t at = 0, gram = ALL_EDGES; at <= word.size; at++)
        tenths += lexicon->letter_costs[gram = next_gram(gram, word, at)];
    return 0.1F * (float)tenths;
}

bool hg_lexicon_is_sound(const hg_lexicon *lexicon, size_t words)
{
    bool unsound = !lexicon->count;
    for (size_t i = 0; i < lexicon->count; i++) {
        hg_trie_node node = lexicon->nodes[i];
        unsound |= node.symbols >> HG_WORD_EDGE || (uint32_t)node.word >= words ||
                   node.first_child + (size_t)hg_count_bits(node.symbols) > lexicon->count;
    }
    return !unsound;
}

/* Witten and Bell's interpolation, from single letters up, with each word counted once. */
static uint8_t *letter_costs_of(const hg_dictionary *vocabulary)
{
    float *shorter = hg_alloc(1, sizeof *shorter);
    *shorter = 1.0F / HG_SYMBOLS;
    for (size_t size = HG_SYMBOLS; size <= HG_LETTER_GRAMS; size *= HG_SYMBOLS) {
        float *shares = hg_alloc(size, sizeof *shares);
        for (size_t i = HG_MARK_WORDS; i < vocabulary->keys.count; i++)
            for (size_t at = 0, gram = ALL_EDGES; at <= vocabulary->keys.items[i].size; at++)
                shares[(gram = next_gram(gram, vocabulary->keys.items[i], at)) % size]++;
        for (size_t first = 0; first < size; first += HG_SYMBOLS) {
            float total = 0, kinds = 1;
            for (size_t gram = first; gram < first + HG_SYMBOLS; gram++) {
                total += shares[gram];
                kinds += shares[gram] > 0 ? 1 : 0;
            }
            for (size_t gram = first; gram < first + HG_SYMBOLS; gram++)
                shares[gram] =
                    (shares[gram] + kinds * shorter[gram % (size / HG_SYMBOLS)]) / (total + kinds);
        }
        free(shorter);
        shorter = shares;
    }
    uint8_t *costs = hg_alloc(HG_LETTER_GRAMS, 1);
    for (size_t gram = 0; gram < HG_LETTER_GRAMS; gram++)
        costs[gram] = (uint8_t)fminf(UINT8_MAX, 0.5F - 10 * logf(shorter[gram]));
    free(shorter);
    return costs;
}

typedef struct {
    const hg_str *spellings;
    const hg_ngrams *ngrams;
    HG_VECTOR(hg_trie_node) nodes;
} builder;

/* -1 past the end, so that a word sorts before those it begins. */
static int symbol_at(hg_str word, size_t at)
{
    return at < word.size ? (int)hg_symbol_of(word.data[at]) : -1;
}

static int by_symbols(const void *a, const void *b, void *spellings)
{
    hg_str left = ((const hg_str *)spellings)[*(const int32_t *)a];
    hg_str right = ((const hg_str *)spellings)[*(const int32_t *)b];
    size_t at = 0;
    while (at < left.size && symbol_at(left, at) == symbol_at(right, at))
        at++;
    return symbol_at(left, at) - symbol_at(right, at);
}

/* The sorted `words` share their first `depth` letters. */
static hg_trie_node node_for(builder *b, const int32_t *words, size_t count, size_t depth)
{
    hg_trie_node node = {.first_child = (uint32_t)b->nodes.count, .least_cost = 100};
    if (count && b->spellings[*words].size == depth) {
        node.least_cost = -hg_ngrams_log_probability(b->ngrams, words, 1);
        node.word = *words++;
        count--;
    }
    for (size_t i = 0; i < count; i++)
        node.symbols |= 1U << hg_symbol_of(b->spellings[words[i]].data[depth]);
    b->nodes.count += (size_t)hg_count_bits(node.symbols);
    hg_reserve(&b->nodes, b->nodes.count);
    for (size_t first = 0, end = 0, place = node.first_child; first < count; first = end) {
        while (end < count &&
               b->spellings[words[end]].data[depth] == b->spellings[words[first]].data[depth])
            end++;
        hg_trie_node child = node_for(b, words + first, end - first, depth + 1);
        b->nodes.items[place++] = child;
        node.least_cost = fminf(node.least_cost, child.least_cost);
    }
    return node;
}

hg_lexicon hg_lexicon_build(const hg_dictionary *vocabulary, const hg_ngrams *ngrams)
{
    size_t count = vocabulary->keys.count - HG_MARK_WORDS;
    int32_t *words = hg_alloc(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (int32_t)(HG_MARK_WORDS + i);
    qsort_r(words, count, sizeof *words, by_symbols, vocabulary->keys.items);
    builder b = {.spellings = vocabulary->keys.items, .ngrams = ngrams};
    hg_push(&b.nodes, (hg_trie_node){});
    hg_trie_node root = node_for(&b, words, count, 0);
    b.nodes.items[0] = root;
    free(words);
    return (hg_lexicon){b.nodes.items, b.nodes.count, letter_costs_of(vocabulary)};
}
