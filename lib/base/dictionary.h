/* Numbers distinct strings from 0 in order of arrival; keep their data in arrays beside it.
 * Start it zeroed. Any number of threads may look up while none adds. */
#ifndef HG_BASE_DICTIONARY_H
#define HG_BASE_DICTIONARY_H

#include "base/str.h"

typedef struct {
    HG_VECTOR(hg_str) keys; /* by number: copies that end with a NUL */
    struct hg_dictionary_slot *slots;
    size_t slot_count;
    hg_arena arena;
} hg_dictionary;

/* The key's number, or -1. */
int32_t hg_dictionary_find(const hg_dictionary *dictionary, hg_str key);
/* The same for each key. In a large dictionary it is faster, as they wait for memory together. */
void hg_dictionary_find_all(const hg_dictionary *dictionary, const hg_str *keys, size_t count,
                            int32_t *numbers);
/* The key's number, which is the old keys.count if the key is new. */
int32_t hg_dictionary_add(hg_dictionary *dictionary, hg_str key);
/* Empties it and keeps its memory. */
void hg_dictionary_clear(hg_dictionary *dictionary);
void hg_dictionary_free(hg_dictionary *dictionary);

#endif
