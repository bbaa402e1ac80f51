/* Remembers the pieces of short words. Finding one takes a single cache line, where a vocabulary
 * takes three for each piece that it tries. One thread's; start it zeroed. */
#ifndef HG_TOKENIZER_WORD_CACHE_H
#define HG_TOKENIZER_WORD_CACHE_H

#include <endian.h>

#include "tokenizer/pieces.h"

constexpr int HG_WORD_CACHE_BITS = 15;
constexpr int HG_CACHED_WORD_BYTES = 15;
constexpr int HG_CACHED_PIECES = 4;

typedef struct {
    uint64_t key[2];                   /* the word's bytes, zeros, and its size */
    uint32_t pieces[HG_CACHED_PIECES]; /* the id, then four bits each of begin and end; or 0 */
} hg_cached_word;

typedef struct {
    hg_cached_word words[1 << HG_WORD_CACHE_BITS];
} hg_word_cache;

/* Where a word belongs: in `entry` or, if older, the next.
 * `entry` is nullptr if the word is too long. */
typedef struct {
    hg_cached_word *entry;
    uint64_t key[2];
    hg_word_span word;
    size_t first_piece;
} hg_word_place;

/* Of a word that is not empty. Starts to fetch its entry. */
static inline void hg_word_cache_locate(hg_word_cache *cache, hg_str text, hg_word_span word,
                                        hg_word_place *place)
{
    static const int8_t ones_then_zeros[32] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                               -1, -1, -1, -1, -1, -1, -1, -1};
    *place = (hg_word_place){.word = word};
    uint64_t *key = place->key, mask[2], size = word.end - word.begin;
    if (size > HG_CACHED_WORD_BYTES)
        return;
    if (text.size - word.begin >= sizeof mask)
        memcpy(key, text.data + word.begin, sizeof mask);
    else
        memcpy(key, text.data + word.begin, size);
    memcpy(mask, ones_then_zeros + sizeof mask - size, sizeof mask);
    key[0] &= mask[0];
    key[1] = htole64(le64toh(key[1] & mask[1]) | size << 56);

    uint64_t hash = (key[0] ^ key[0] >> 29 ^ key[1] * 0xbf58476d1ce4e5b9U) * 0x9e3779b97f4a7c15U;
    place->entry = &cache->words[hash >> (64 - HG_WORD_CACHE_BITS) & ~(uint64_t)1];
    __builtin_prefetch(place->entry);
}

static inline bool hg_word_is_at(const hg_word_place *place, const hg_cached_word *entry)
{
    return __builtin_expect(entry->key[0] == place->key[0] && entry->key[1] == place->key[1], 1);
}

/* Appends the word's pieces if they are known. If not, the caller appends them and calls
 * hg_word_cache_keep. */
static inline bool hg_word_cache_recall(hg_word_place *place, hg_pieces *pieces)
{
    const hg_cached_word *entry = place->entry;
    uint32_t begin = place->word.begin;
    place->first_piece = pieces->count;
    if (!entry)
        return false;
    if (!hg_word_is_at(place, entry)) {
        entry++;
        if (!hg_word_is_at(place, entry))
            return false;
    }
    for (size_t i = 0; i < HG_CACHED_PIECES && entry->pieces[i]; i++) {
        uint32_t bits = entry->pieces[i];
        hg_push(pieces,
                (hg_piece){(int32_t)(bits >> 8), begin + (bits >> 4 & 15), begin + (bits & 15)});
    }
    return true;
}

static inline void hg_word_cache_keep(const hg_word_place *place, const hg_pieces *pieces)
{
    size_t count = pieces->count - place->first_piece;
    if (!place->entry || count > HG_CACHED_PIECES)
        return;
    place->entry[1] = place->entry[0];
    *place->entry = (hg_cached_word){.key = {place->key[0], place->key[1]}};
    for (size_t i = 0; i < count; i++) {
        hg_piece piece = pieces->items[place->first_piece + i];
        place->entry->pieces[i] = (uint32_t)piece.id << 8 | (piece.begin - place->word.begin) << 4 |
                                  (piece.end - place->word.begin);
    }
}

#endif
