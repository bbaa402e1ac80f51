#include "words/vectors.h"

#include <float.h>
#include <math.h>

#include "words/word_lists.h"

constexpr int LANES = 16;
constexpr int MAX_DIMENSION = 8192;

static size_t stride_of(const hg_vectors *vectors)
{
    return hg_round_up(vectors->dimension, LANES);
}

void hg_vectors_add(hg_vectors *vectors, hg_str word, const float *row, size_t dimension)
{
    double squares = 0;
    for (size_t i = 0; i < dimension; i++)
        squares += (double)row[i] * row[i];
    vectors->dimension = dimension;
    if (!isnormal(squares) || !hg_is_word(word) || !hg_has_letter(word) ||
        memchr(word.data, '_', word.size))
        return;
    hg_arena_reset(&vectors->scratch);
    word = hg_word_in_case(&vectors->scratch, word, HG_LOWER_CASE);
    if ((size_t)hg_dictionary_add(&vectors->words, word) < vectors->nearest.count)
        return;
    hg_push(&vectors->nearest, nullptr);
    double scale = 1 / sqrt(squares);
    for (size_t i = 0; i < stride_of(vectors); i++)
        hg_push(&vectors->rows, i < dimension ? (float)(row[i] * scale) : 0);
}

typedef struct {
    hg_vectors *vectors;
    size_t lines;
    float row[MAX_DIMENSION];
} vector_reader;

static hg_str next_cell(hg_str *line)
{
    size_t end = 0;
    while (end < line->size && line->data[end] != ' ' && line->data[end] != '\t')
        end++;
    hg_str cell = hg_str_slice(*line, 0, end);
    *line = hg_str_trim(hg_str_slice(*line, end, line->size));
    return cell;
}

static int take_vector(void *context, hg_str line, hg_error *err)
{
    vector_reader *reader = context;
    hg_str word = next_cell(&line);
    size_t dimension = 0, expected = reader->vectors->dimension;
    double number;
    if (expected && !hg_is_word(word)) /* GloVe has entries such as ". . ." */
        return 0;
    while (line.size) {
        hg_str cell = next_cell(&line);
        if (dimension == MAX_DIMENSION)
            return hg_fail(err, "more than %d numbers", MAX_DIMENSION);
        if (hg_str_to_real(cell, &number) && fabs(number) <= FLT_MAX)
            reader->row[dimension++] = (float)number;
        else if (dimension || !expected)
            return hg_fail(err, "\"%.*s\" is not a number", HG_BRIEF(cell));
        else
            word.size = 0; /* a phrase */
    }
    if (reader->lines++ == 0 && dimension == 1 && hg_str_to_real(word, &number))
        return 0; /* word2vec's count and dimension */
    if (!dimension)
        return hg_fail(err, "expected a word and its numbers, with spaces between");
    if (expected && dimension != expected)
        return hg_fail(err, "%zu numbers, where the lines before have %zu", dimension, expected);
    hg_vectors_add(reader->vectors, word, reader->row, dimension);
    return 0;
}

int hg_vectors_load(hg_vectors *vectors, const char *path, hg_error *err)
{
    vector_reader reader = {.vectors = vectors};
    if (hg_each_line(path, take_vector, &reader, err) < 0)
        return -1;
    return vectors->nearest.count ? 0 : hg_fail(err, "%s: no word has a vector", path);
}

/* The separate sums become vector registers, and fix the order of the additions on any CPU. */
static float dot(const float *a, const float *b, size_t stride)
{
    float sums[LANES] = {}, sum = 0;
    for (size_t i = 0; i < stride; i += LANES)
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

static hg_neighbours *find_nearest(const hg_vectors *vectors, size_t word)
{
    hg_neighbours *nearest = hg_alloc(1, sizeof *nearest);
    size_t stride = stride_of(vectors);
    const float *rows = vectors->rows.items;
    for (size_t other = 0; other < vectors->nearest.count; other++) {
        float cosine = dot(rows + word * stride, rows + other * stride, stride);
        bool full = nearest->count == HG_MAX_NEIGHBOURS;
        if (other == word || (full && cosine <= nearest->items[HG_MAX_NEIGHBOURS - 1].cosine))
            continue;
        size_t at = full ? HG_MAX_NEIGHBOURS - 1 : nearest->count++;
        for (; at && nearest->items[at - 1].cosine < cosine; at--)
            nearest->items[at] = nearest->items[at - 1];
        nearest->items[at].word = (int32_t)other;
        nearest->items[at].cosine = cosine;
    }
    return nearest;
}

const hg_neighbours *hg_vectors_nearest(const hg_vectors *vectors, hg_str word)
{
    static const hg_neighbours none;
    int32_t number = hg_dictionary_find(&vectors->words, word);
    if (number < 0)
        return &none;
    hg_neighbours **slot = &vectors->nearest.items[number];
    hg_neighbours *known = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    hg_neighbours *found = find_nearest(vectors, (size_t)number);
    if (!__atomic_compare_exchange_n(slot, &known, found, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        free(found); /* another thread was quicker */
    return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

void hg_vectors_free(hg_vectors *vectors)
{
    for (size_t i = 0; i < vectors->nearest.count; i++)
        free(vectors->nearest.items[i]);
    free(vectors->nearest.items);
    free(vectors->rows.items);
    hg_arena_free(&vectors->scratch);
    hg_dictionary_free(&vectors->words);
}
