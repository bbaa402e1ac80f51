#include "base/dictionary.h"

struct hg_dictionary_slot {
    uint32_t hash;
    int32_t number_plus_one; /* 0 marks an empty slot */
};

static struct hg_dictionary_slot *probe(const hg_dictionary *dictionary, hg_str key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct hg_dictionary_slot *slot = &dictionary->slots[at & (dictionary->slot_count - 1)];
        if (!slot->number_plus_one ||
            (slot->hash == hash &&
             hg_str_equal(dictionary->keys.items[slot->number_plus_one - 1], key)))
            return slot;
    }
}

static void double_slots(hg_dictionary *dictionary)
{
    struct hg_dictionary_slot *old = dictionary->slots;
    size_t old_count = dictionary->slot_count;
    dictionary->slot_count = old_count ? old_count * 2 : 64;
    dictionary->slots = hg_alloc(dictionary->slot_count, sizeof *old);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].number_plus_one)
            *probe(dictionary, dictionary->keys.items[old[i].number_plus_one - 1], old[i].hash) =
                old[i];
    free(old);
}

int32_t hg_dictionary_find(const hg_dictionary *dictionary, hg_str key)
{
    if (!dictionary->slots)
        return -1;
    return probe(dictionary, key, (uint32_t)hg_str_hash(key, 0))->number_plus_one - 1;
}

void hg_dictionary_find_all(const hg_dictionary *dictionary, const hg_str *keys, size_t count,
                            int32_t *numbers)
{
    if (!dictionary->keys.count) {
        memset(numbers, -1, count * sizeof *numbers);
        return;
    }
    /* Each pass fetches what the next one reads: the slot, its key, and the key's bytes. */
    const struct hg_dictionary_slot *slots = dictionary->slots;
    size_t mask = dictionary->slot_count - 1;
    uint32_t *hashes = (uint32_t *)numbers;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = (uint32_t)hg_str_hash(keys[i], 0);
        __builtin_prefetch(slots + (hashes[i] & mask));
    }
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++) {
            size_t at = (hashes[i] + (slots[hashes[i] & mask].hash != hashes[i])) & mask;
            const hg_str *key = dictionary->keys.items + HG_MAX(slots[at].number_plus_one - 1, 0);
            __builtin_prefetch(pass ? key->data : (const void *)key);
        }
    for (size_t i = 0; i < count; i++)
        numbers[i] = probe(dictionary, keys[i], hashes[i])->number_plus_one - 1;
}

int32_t hg_dictionary_add(hg_dictionary *dictionary, hg_str key)
{
    if (dictionary->keys.count * 2 >= dictionary->slot_count)
        double_slots(dictionary);
    uint32_t hash = (uint32_t)hg_str_hash(key, 0);
    struct hg_dictionary_slot *slot = probe(dictionary, key, hash);
    if (!slot->number_plus_one) {
        hg_push(&dictionary->keys, hg_str_copy(&dictionary->arena, key));
        *slot = (struct hg_dictionary_slot){hash, (int32_t)dictionary->keys.count};
    }
    return slot->number_plus_one - 1;
}

void hg_dictionary_clear(hg_dictionary *dictionary)
{
    if (dictionary->slots)
        memset(dictionary->slots, 0, dictionary->slot_count * sizeof *dictionary->slots);
    dictionary->keys.count = 0;
    hg_arena_reset(&dictionary->arena);
}

void hg_dictionary_free(hg_dictionary *dictionary)
{
    free(dictionary->keys.items);
    free(dictionary->slots);
    hg_arena_free(&dictionary->arena);
    *dictionary = (hg_dictionary){};
}
