/* Word vectors, and each word's nearest neighbours by cosine. Words are kept in lower case. */
#ifndef HG_WORDS_VECTORS_H
#define HG_WORDS_VECTORS_H

#include "base/dictionary.h"
#include "base/error.h"

constexpr int HG_MAX_NEIGHBOURS = 64;

typedef struct {
    size_t count;
    struct {
        int32_t word; /* its number in `words` */
        float cosine;
    } items[HG_MAX_NEIGHBOURS]; /* the nearest first */
} hg_neighbours;

/* Start it zeroed; free it even if loading fails. Any number of threads may look up while none
 * adds. */
typedef struct {
    hg_dictionary words;
    size_t dimension;
    HG_VECTOR(float) rows;              /* of length 1, each padded with zeros */
    HG_VECTOR(hg_neighbours *) nearest; /* each found on first use */
    hg_arena scratch;
} hg_vectors;

/* Passes over a zero vector, a word that is there already, and anything that is no word. All rows
 * must have the same dimension. */
void hg_vectors_add(hg_vectors *vectors, hg_str word, const float *row, size_t dimension);
/* GloVe's or word2vec's text format, gzipped or not. */
[[nodiscard]] int hg_vectors_load(hg_vectors *vectors, const char *path, hg_error *err);
/* None for an unknown word. The result lasts as long as the vectors. */
const hg_neighbours *hg_vectors_nearest(const hg_vectors *vectors, hg_str word);
void hg_vectors_free(hg_vectors *vectors);

#endif
