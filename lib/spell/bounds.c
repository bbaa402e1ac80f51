#include "spell/bounds.h"

static hg_rule_index index_rules(const hg_error_model *model)
{
    hg_rule_index index = {hg_alloc(model->count + 1, sizeof *index.items),
                           hg_alloc(HG_PIECES + 1, sizeof *index.starts)};
    for (size_t i = 0; i < model->count; i++) {
        hg_error_rule rule = model->items[i];
        hg_rolling_hash meant = {0, 1};
        for (unsigned piece = rule.meant; piece; piece >>= HG_PIECE_BITS)
            meant = hg_hash_join(meant, hg_symbol_hash(piece % (1 << HG_PIECE_BITS) - 1));
        index.items[i] =
            (hg_indexed_rule){meant, rule.cost, rule.meant, (uint16_t)hg_tenths(rule.cost)};
        index.starts[rule.typed + 1]++;
    }
    for (size_t piece = 0; piece < HG_PIECES; piece++)
        index.starts[piece + 1] += index.starts[piece];
    return index;
}

static hg_bound_filter new_filter(size_t strings)
{
    constexpr int MOST_BITS = 26;
    unsigned bits = 8;
    while (bits < MOST_BITS && strings >> bits)
        bits++;
    hg_bound_filter filter = {hg_alloc_aligned((size_t)1 << bits, sizeof *filter.slots), 32 - bits};
    for (size_t i = 0; i < (size_t)1 << bits; i++)
        filter.slots[i] = (struct hg_bound_slot){UINT8_MAX, 0};
    return filter;
}

static inline void enter(hg_bound_filter filter, uint32_t hash, int tenths)
{
    struct hg_bound_slot *slot = hg_bound_slot_of(filter, hash);
    *slot = (struct hg_bound_slot){(uint8_t)HG_MIN(slot->tenths, tenths),
                                   (uint8_t)(slot->bloom_bits | hg_bloom_bits(filter, hash))};
}

uint32_t hg_jumble_hash(hg_str word)
{
    uint32_t sum = 0;
    for (size_t at = 0; at < word.size; at++) {
        unsigned part = !at ? 1 : at + 1 == word.size ? 2 : 0;
        uint32_t hash = hg_symbol_hash(hg_symbol_of(word.data[at]) + part * HG_SYMBOLS).hash;
        sum += hash * (hash >> 15);
    }
    return sum;
}

hg_search_bounds hg_search_bounds_build(const hg_error_model *error_model, hg_str vocabulary,
                                        const hg_ngrams *ngrams)
{
    hg_error_model typos = hg_typos();
    size_t words = ngrams->counts[0];
    /* Crowded filters let more through, but stay in the cache. */
    hg_search_bounds bounds = {index_rules(error_model), index_rules(&typos), new_filter(words),
                               new_filter(words), new_filter(words / 2)};
    free(typos.items);
    hg_str letters;
    for (int32_t word = HG_MARK_WORDS;
         (size_t)word < words && hg_str_split(&vocabulary, '\n', &letters); word++) {
        int tenths = hg_tenths(-HG_CONTEXT_WEIGHT * hg_ngrams_log_probability(ngrams, &word, 1));
        uint32_t hash = 0;
        enter(bounds.endings, hash, tenths);
        for (size_t at = letters.size; at--;) {
            hash = hg_hash_after(hg_symbol_hash(hg_symbol_of(letters.data[at])), hash);
            enter(bounds.endings, hash, tenths);
        }
        enter(bounds.words, hash, tenths);
        enter(bounds.jumbles, hg_jumble_hash(letters), tenths);
    }
    return bounds;
}

void hg_search_bounds_free(hg_search_bounds *bounds)
{
    free(bounds->learnt.items);
    free(bounds->learnt.starts);
    free(bounds->typos.items);
    free(bounds->typos.starts);
    free(bounds->words.slots);
    free(bounds->jumbles.slots);
    free(bounds->endings.slots);
}
