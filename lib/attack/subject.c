#include "attack/subject.h"

hg_str hg_query_key(hg_query query, uint64_t hashes[2])
{
    for (uint64_t i = 0; i < 2; i++)
        hashes[i] = hg_str_hash(query.texts[1],
                                hg_str_hash(query.texts[0], query.texts[1].data ? i + 2 : i));
    return (hg_str){(const char *)hashes, 2 * sizeof *hashes};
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
