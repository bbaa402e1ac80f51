#include "spell/typed_word.h"

/* People mistype it less often. */
constexpr float FIRST_LETTER = 0.3F;

static void add_range(hg_typed_word *t, size_t at, const hg_rule_index *index, size_t first,
                      size_t count)
{
    size_t end = first + count, edges = (first == 0) + (end == t->size + 2);
    if (end > t->size + 2 || count < edges || (!count && first == 0))
        return;
    const uint32_t *starts = index->starts + hg_piece_of(t->edged + first, count);
    if (starts[0] < starts[1])
        t->ranges[at][t->range_counts[at]++] =
            (hg_rule_range){index->items + starts[0], index->items + starts[1], count - edges,
                            !at && index == &t->bounds->typos ? FIRST_LETTER : 0};
}

void hg_typed_read(hg_typed_word *typed, const hg_search_bounds *bounds, hg_str word)
{
    typed->bounds = bounds;
    typed->size = word.size;
    hg_symbols_of(word, typed->edged);
    uint32_t hash = 0;
    int least = 0;
    for (size_t at = word.size + 1; at--;) {
        least = HG_MAX(least, hg_lower_bound(bounds->endings, hash));
        typed->tails[at] = hash;
        typed->remaining[0][at] = (hg_remaining_cost){0, least};
        hash = hg_hash_after(hg_symbol_hash(typed->edged[at]), hash);
    }
    for (size_t at = 0; at <= word.size; at++) {
        typed->range_counts[at] = 0;
        for (size_t count = 0; count <= HG_PIECE_LENGTH; count++) {
            add_range(typed, at, &bounds->learnt, at + 1, count);
            if (!at)
                add_range(typed, at, &bounds->learnt, 0, count);
        }
        add_range(typed, at, &bounds->typos, at + 1, 2);
        add_range(typed, at, &bounds->typos, at + 1, 0);
        add_range(typed, at, &bounds->typos, at + 1, 1);
    }
}

/* Those with their error at this place, then the next place's with a letter in front. */
static void add_endings(const hg_typed_word *t, size_t at, int room, hg_endings *endings)
{
    hg_bound_filter filter = t->bounds->endings;
    size_t first = at < t->size ? t->ending_ends[at + 2] : 0, end = endings->count;
    size_t count = end, most = 2 * end - first;
    for (size_t i = 0; i < t->range_counts[at]; i++)
        most += (size_t)(t->ranges[at][i].end - t->ranges[at][i].first);
    hg_reserve(endings, most + 1);
    hg_ending *restrict items = endings->items;
    for (size_t i = 0; i < t->range_counts[at]; i++) {
        hg_rule_range range = t->ranges[at][i];
        int max_cost = room - t->remaining[0][at + range.letters].total;
        for (const hg_indexed_rule *rule = range.first;
             rule < range.end && rule->tenths <= max_cost; rule++) {
            items[count] = hg_ending_with(t, at, i, rule);
            __builtin_prefetch(hg_bound_slot_of(filter, items[count++].hash));
        }
    }
    unsigned symbol = t->edged[1 + at];
    for (size_t i = first; i < end; i++) {
        items[count] = items[i];
        items[count].hash = hg_hash_after(hg_symbol_hash(symbol), items[i].hash);
        items[count].first_bit = 2U << symbol;
        __builtin_prefetch(hg_bound_slot_of(filter, items[count++].hash));
    }
    endings->count = count;
}

/* Keeps those from `first` on that some word cheap enough may end with. Returns their best. */
static hg_remaining_cost prune_endings(hg_bound_filter filter, hg_endings *endings, size_t first,
                                       int room)
{
    hg_ending *items = endings->items;
    size_t kept = first;
    for (size_t i = first, end = endings->count; i < end; i++) {
        int lower_bound = items[i].tenths + hg_lower_bound(filter, items[i].hash);
        lower_bound = HG_MAX(lower_bound, items[i].lower_bound);
        items[kept] = items[i];
        items[kept].lower_bound = (int16_t)lower_bound;
        kept += lower_bound <= room;
    }
    endings->count = kept;
    hg_remaining_cost best = {HG_NEVER, HG_NEVER};
    for (size_t i = first; i < kept; i++)
        best = (hg_remaining_cost){HG_MIN(best.errors, items[i].tenths),
                                   HG_MIN(best.total, items[i].lower_bound)};
    return best;
}

void hg_typed_find_endings(hg_typed_word *typed, int room, hg_endings *endings)
{
    int cheapest = HG_NEVER, rooms[HG_PLACES];
    for (size_t at = 0; at <= typed->size; at++) {
        for (size_t i = 0; i < typed->range_counts[at]; i++)
            cheapest = HG_MIN(cheapest, typed->ranges[at][i].first->tenths);
        rooms[at] = room - cheapest;
    }
    endings->count = typed->ending_ends[typed->size + 1] = 0;
    for (size_t at = typed->size + 1; at--;) {
        add_endings(typed, at, rooms[at], endings);
        typed->remaining[1][at] =
            prune_endings(typed->bounds->endings, endings, typed->ending_ends[at + 1], rooms[at]);
        typed->ending_ends[at] = endings->count;
    }
}

void hg_typed_bound_remaining(hg_typed_word *typed, size_t errors)
{
    hg_remaining_cost best = {HG_NEVER, HG_NEVER};
    for (size_t at = typed->size + 1; at--;) {
        for (size_t i = 0; i < typed->range_counts[at]; i++) {
            int cost = typed->ranges[at][i].first->tenths;
            hg_remaining_cost rest =
                typed->remaining[errors - 1][at + typed->ranges[at][i].letters];
            best.errors = HG_MIN(best.errors, cost + rest.errors);
            best.total = HG_MIN(best.total, cost + rest.total);
        }
        typed->remaining[errors][at] = best;
    }
}
