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
    *dictionary = (hg_dictionary){0};
}
