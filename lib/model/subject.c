#include "model/subject.h"

hg_str hg_query_key(hg_query query, uint64_t hashes[2])
{
    for (uint64_t i = 0; i < 2; i++)
        hashes[i] = hg_str_hash(query.texts[1],
                                hg_str_hash(query.texts[0], query.texts[1].data ? i + 2 : i));
    return (hg_str){(const char *)hashes, 2 * sizeof *hashes};
}

void hg_subject_set_for_editing(hg_subject *subject, hg_query original)
{
    subject->original = original;
    subject->words.count = subject->kinds.count = 0;
    for (size_t side = 0; side < 2; side++) {
        hg_words_classify(original.texts[side], &subject->words, &subject->kinds);
        subject->bounds[side + 1] = subject->words.count;
    }
}

void hg_subject_set(hg_subject *subject, hg_query original)
{
    subject->original = original;
    subject->words.count = 0;
    for (size_t side = 0; side < 2; side++) {
        hg_words_split(original.texts[side], &subject->words);
        subject->bounds[side + 1] = subject->words.count;
    }
}

void hg_subject_align(const hg_subject *subject, const hg_tokens *tokens, hg_token_span *spans)
{
    memset(spans, 0, subject->words.count * sizeof *spans);
    const int32_t *ids = tokens->ids.items, separator = ids[tokens->ids.count - 1];
    size_t word = 0, last = subject->bounds[1];
    for (size_t token = 1; token < tokens->ids.count; token++) {
        size_t begin = (size_t)tokens->offsets.items[2 * token];
        size_t end = (size_t)tokens->offsets.items[2 * token + 1];
        /* A space that a byte-pair tokenizer puts in front ends at 0 too. */
        if (!end && ids[token] == separator) {
            word = subject->bounds[1];
            last = subject->bounds[2];
        }
        while (word < last &&
               hg_offset_of(subject, word) + subject->words.items[word].size <= begin)
            word++;
        if (word < last && hg_offset_of(subject, word) < end)
            spans[word] = (hg_token_span){spans[word].end ? spans[word].begin : token, token + 1};
    }
}
