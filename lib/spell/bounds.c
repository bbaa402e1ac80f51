#include "spell/bounds.h"

static hg_moves moves_of(const hg_error_model *slips)
{
    hg_moves moves = {hg_alloc(slips->count + 1, sizeof *moves.items),
                      hg_alloc(HG_PIECES + 1, sizeof *moves.starts)};
    for (size_t i = 0; i < slips->count; i++) {
        hg_error_rule slip = slips->items[i];
        hg_stretch stretch = {0, 1};
        for (unsigned piece = slip.meant; piece; piece >>= HG_PIECE_BITS)
            stretch = hg_stretch_join(stretch, hg_stretch_of(piece % (1 << HG_PIECE_BITS) - 1));
        moves.items[i] = (hg_move){stretch, slip.cost, slip.meant, (uint16_t)hg_tenths(slip.cost)};
        moves.starts[slip.typed + 1]++;
    }
    for (size_t piece = 0; piece < HG_PIECES; piece++)
        moves.starts[piece + 1] += moves.starts[piece];
    return moves;
}

static hg_floors new_floors(size_t strings)
{
    constexpr int MOST_BITS = 26;
    unsigned bits = 8;
    while (bits < MOST_BITS && strings >> bits)
        bits++;
    hg_floors floors = {hg_alloc_aligned((size_t)1 << bits, sizeof *floors.slots), 32 - bits};
    for (size_t i = 0; i < (size_t)1 << bits; i++)
        floors.slots[i] = (struct hg_floor){UINT8_MAX, 0};
    return floors;
}

static inline void enter(hg_floors floors, uint32_t hash, int tenths)
{
    struct hg_floor *slot = hg_floor_slot(floors, hash);
    *slot = (struct hg_floor){(uint8_t)HG_MIN(slot->tenths, tenths),
                              (uint8_t)(slot->marks | hg_floor_marks(floors, hash))};
}

uint32_t hg_jumble_hash(hg_str word)
{
    uint32_t sum = 0;
    for (size_t at = 0; at < word.size; at++) {
        unsigned part = !at ? 1 : at + 1 == word.size ? 2 : 0;
        uint32_t mixed = hg_stretch_of(hg_symbol_of(word.data[at]) + part * HG_SYMBOLS).hash;
        sum += mixed * (mixed >> 15);
    }
    return sum;
}

hg_search_bounds hg_search_bounds_build(const hg_error_model *slips, hg_str vocabulary,
                                        const hg_ngrams *ngrams)
{
    hg_error_model typos = hg_typos();
    size_t words = ngrams->counts[0];
    /* Crowded filters let more through, but stay in the cache. */
    hg_search_bounds bounds = {moves_of(slips), moves_of(&typos), new_floors(words),
                               new_floors(words), new_floors(words / 2)};
    free(typos.items);
    hg_str letters;
    for (int32_t word = HG_MARK_WORDS;
         (size_t)word < words && hg_str_split(&vocabulary, '\n', &letters); word++) {
        int tenths = hg_tenths(-HG_CONTEXT_WEIGHT * hg_ngrams_log_probability(ngrams, &word, 1));
        uint32_t hash = 0;
        enter(bounds.endings, hash, tenths);
        for (size_t at = letters.size; at--;) {
            hash = hg_hash_after(hg_stretch_of(hg_symbol_of(letters.data[at])), hash);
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
