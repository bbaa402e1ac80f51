/* Training text in memory, at four bytes a word. */
#ifndef HG_WORDS_CORPUS_H
#define HG_WORDS_CORPUS_H

#include "base/dictionary.h"
#include "base/options.h"

/* Start it zeroed. */
typedef struct {
    hg_dictionary types;
    HG_VECTOR(uint64_t) counts; /* of each type */
    HG_VECTOR(int32_t) words;   /* the numbers of their types */
    HG_VECTOR(size_t) ends;     /* of each sentence, in `words` */
} hg_corpus;

/* Calls hg_corpus_add for each word of the text. */
typedef void hg_corpus_splitter(void *context, hg_str text, hg_corpus *corpus);

void hg_corpus_add(hg_corpus *corpus, hg_str word);
/* Does nothing if the sentence has no word. */
void hg_corpus_end_sentence(hg_corpus *corpus);
/* Adds the texts of each stream, or of stdin if there are no paths. Error records are left out. */
[[nodiscard]] int hg_corpus_read(hg_corpus *corpus, const char *const *paths, size_t count,
                                 hg_corpus_splitter *split, void *context, hg_error *err);
/* The types' numbers, commonest first and equals in order of arrival. The caller frees them. */
int32_t *hg_corpus_ranking(const hg_corpus *corpus);
void hg_corpus_free(hg_corpus *corpus);

static inline size_t hg_sentence_begin(const hg_corpus *corpus, size_t sentence)
{
    return sentence ? corpus->ends.items[sentence - 1] : 0;
}

#endif
