#include "words/corpus.h"

#include "stream/reader.h"

void hg_corpus_add(hg_corpus *corpus, hg_str word)
{
    int32_t type = hg_dictionary_add(&corpus->types, word);
    if ((size_t)type == corpus->counts.count)
        hg_push(&corpus->counts, 0);
    corpus->counts.items[type]++;
    hg_push(&corpus->words, type);
}

void hg_corpus_end_sentence(hg_corpus *corpus)
{
    if (corpus->words.count > hg_sentence_begin(corpus, corpus->ends.count))
        hg_push(&corpus->ends, corpus->words.count);
}

static int read_records(hg_corpus *corpus, hg_reader *reader, hg_corpus_splitter *split,
                        void *context, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0) {
        hg_str texts[2];
        if (hg_record_get_texts(rec, texts, err) < 0)
            return hg_reader_blame(reader, rec, err);
        for (size_t side = 0; side < 2 && texts[side].data; side++) {
            split(context, texts[side], corpus);
            hg_corpus_end_sentence(corpus);
        }
    }
    return got;
}

int hg_corpus_read(hg_corpus *corpus, const char *const *paths, size_t count,
                   hg_corpus_splitter *split, void *context, hg_error *err)
{
    for (size_t i = 0; i < HG_MAX(count, 1); i++) {
        hg_reader *reader = hg_reader_open(count ? paths[i] : nullptr, err);
        int rc = reader ? read_records(corpus, reader, split, context, err) : -1;
        hg_reader_free(reader);
        if (rc < 0)
            return -1;
    }
    return corpus->words.count ? 0 : hg_fail(err, "there is no word to learn from");
}

static int commoner_first(const void *a, const void *b, void *counts)
{
    int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    const uint64_t *count = counts;
    return count[left] == count[right] ? left - right : count[left] > count[right] ? -1 : 1;
}

int32_t *hg_corpus_ranking(const hg_corpus *corpus)
{
    int32_t *ranking = hg_alloc(corpus->counts.count + 1, sizeof *ranking);
    for (size_t i = 0; i < corpus->counts.count; i++)
        ranking[i] = (int32_t)i;
    qsort_r(ranking, corpus->counts.count, sizeof *ranking, commoner_first, corpus->counts.items);
    return ranking;
}

void hg_corpus_free(hg_corpus *corpus)
{
    hg_dictionary_free(&corpus->types);
    free(corpus->counts.items);
    free(corpus->words.items);
    free(corpus->ends.items);
}
