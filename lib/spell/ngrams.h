/* A back-off trigram language model over numbered words. Logarithms are natural. */
#ifndef HG_SPELL_NGRAMS_H
#define HG_SPELL_NGRAMS_H

#include "words/corpus.h"

constexpr int HG_ORDERS = 3;
/* The first words of every vocabulary. No n-gram holds HG_OTHER_WORD. */
enum { HG_OTHER_WORD, HG_SENTENCE_START, HG_SENTENCE_END, HG_MARK_WORDS };

/* A word after the history that leads to it. The numbers are in thousandths. */
typedef struct {
    int32_t word;
    int16_t log_probability, log_backoff;
} hg_gram;

/* grams[0] has an entry for each word. Those that continue grams[order][i] are sorted by word, and
 * run from starts[order][i] to starts[order][i + 1]. */
typedef struct {
    hg_gram *grams[HG_ORDERS];
    uint32_t *starts[HG_ORDERS - 1];
    size_t counts[HG_ORDERS];
} hg_ngrams;

/* Of words[count - 1] after the words before it; count is 1 or more. HG_OTHER_WORD gives the share
 * that the history leaves to words it has not been seen with. */
float hg_ngrams_log_probability(const hg_ngrams *ngrams, const int32_t *words, size_t count);

constexpr int HG_LONGEST_PHRASE = 8;

/* Some words, and the sum of their log probabilities, but for the first few, which are given. */
typedef struct {
    int32_t words[HG_LONGEST_PHRASE];
    size_t count;
    float log_probability;
} hg_phrase;

/* As hg_ngrams_log_probability, but the phrases' searches wait for memory together. */
void hg_ngrams_score(const hg_ngrams *ngrams, hg_phrase *phrases, size_t count, size_t given);
/* Whether every start and word lies in range. */
bool hg_ngrams_are_sound(const hg_ngrams *ngrams);

/* A model in the making, as lists in any order. Start it zeroed. */
typedef struct {
    int32_t words[HG_ORDERS];
    float log_probability, log_backoff;
} hg_listed_gram;

typedef struct {
    HG_VECTOR(hg_listed_gram) orders[HG_ORDERS];
    double weight; /* in a mixture */
} hg_gram_list;

/* Starts an empty vocabulary with the marks. */
void hg_vocabulary_begin(hg_dictionary *vocabulary);
/* The number of `word` in lower case, added if new; HG_OTHER_WORD if no lexicon could hold it. */
int32_t hg_vocabulary_add(hg_dictionary *vocabulary, hg_str word);

/* Reads ARPA text or CMU Sphinx's binary trie, leaving out longer n-grams and other words. */
[[nodiscard]] int hg_gram_list_read(hg_gram_list *list, const char *path, hg_dictionary *vocabulary,
                                    hg_error *err);
/* Estimates from text by absolute discounting. `words` gives the number of each of its types. */
void hg_gram_list_count(hg_gram_list *list, const hg_corpus *corpus, const int32_t *words);
void hg_gram_list_of(hg_gram_list *list, const hg_ngrams *ngrams);
void hg_gram_list_free(hg_gram_list *list);

/* One model for the weighted mean of several, exact on each n-gram that any of them lists. */
hg_ngrams hg_ngrams_mix(hg_gram_list *lists, size_t count, size_t words);
/* Only for what hg_ngrams_mix made. */
void hg_ngrams_free(hg_ngrams *ngrams);

#endif
