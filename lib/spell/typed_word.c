#include "spell/typed_word.h"

/* The finger slips less on it. */
constexpr float FIRST_LETTER = 0.3F;

static void add_range(hg_typed *t, size_t at, const hg_moves *moves, size_t first, size_t count)
{
    size_t end = first + count, edges = (first == 0) + (end == t->size + 2);
    if (end > t->size + 2 || count < edges || (!count && first == 0))
        return;
    const uint32_t *starts = moves->starts + hg_piece_of(t->edged + first, count);
    if (starts[0] < starts[1])
        t->ranges[at][t->range_counts[at]++] =
            (hg_move_range){moves->items + starts[0], moves->items + starts[1], count - edges,
                            !at && moves == &t->bounds->typos ? FIRST_LETTER : 0};
}

void hg_typed_read(hg_typed *typed, const hg_search_bounds *bounds, hg_str word)
{
    typed->bounds = bounds;
    typed->size = word.size;
    hg_symbols_of(word, typed->edged);
    uint32_t hash = 0;
    int least = 0;
    for (size_t at = word.size + 1; at--;) {
        least = HG_MAX(least, hg_floor_of(bounds->endings, hash));
        typed->tails[at] = hash;
        typed->ahead[0][at] = (hg_prospect){0, least};
        hash = hg_hash_after(hg_stretch_of(typed->edged[at]), hash);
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

/* Those with their slip at this place, then the next place's with a letter in front. */
static void add_endings(const hg_typed *t, size_t at, int room, hg_endings *endings)
{
    hg_floors floors = t->bounds->endings;
    size_t first = at < t->size ? t->ending_ends[at + 2] : 0, end = endings->count;
    size_t count = end, most = 2 * end - first;
    for (size_t i = 0; i < t->range_counts[at]; i++)
        most += (size_t)(t->ranges[at][i].end - t->ranges[at][i].first);
    hg_reserve(endings, most + 1);
    hg_ending *restrict items = endings->items;
    for (size_t i = 0; i < t->range_counts[at]; i++) {
        hg_move_range range = t->ranges[at][i];
        int dearest = room - t->ahead[0][at + range.letters].total;
        for (const hg_move *move = range.first; move < range.end && move->tenths <= dearest;
             move++) {
            items[count] = hg_ending_with(t, at, i, move);
            __builtin_prefetch(hg_floor_slot(floors, items[count++].hash));
        }
    }
    unsigned symbol = t->edged[1 + at];
    for (size_t i = first; i < end; i++) {
        items[count] = items[i];
        items[count].hash = hg_hash_after(hg_stretch_of(symbol), items[i].hash);
        items[count].first_bit = 2U << symbol;
        __builtin_prefetch(hg_floor_slot(floors, items[count++].hash));
    }
    endings->count = count;
}

/* Keeps those from `first` on that some word cheap enough may end with. Returns their best. */
static hg_prospect sift(hg_floors floors, hg_endings *endings, size_t first, int room)
{
    hg_ending *items = endings->items;
    size_t kept = first;
    for (size_t i = first, end = endings->count; i < end; i++) {
        int floor = items[i].tenths + hg_floor_of(floors, items[i].hash);
        floor = HG_MAX(floor, items[i].floor);
        items[kept] = items[i];
        items[kept].floor = (int16_t)floor;
        kept += floor <= room;
    }
    endings->count = kept;
    hg_prospect best = {HG_NEVER, HG_NEVER};
    for (size_t i = first; i < kept; i++)
        best =
            (hg_prospect){HG_MIN(best.slips, items[i].tenths), HG_MIN(best.total, items[i].floor)};
    return best;
}

void hg_typed_find_endings(hg_typed *typed, int room, hg_endings *endings)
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
        typed->ahead[1][at] =
            sift(typed->bounds->endings, endings, typed->ending_ends[at + 1], rooms[at]);
        typed->ending_ends[at] = endings->count;
    }
}

void hg_typed_look_ahead(hg_typed *typed, size_t slips)
{
    hg_prospect best = {HG_NEVER, HG_NEVER};
    for (size_t at = typed->size + 1; at--;) {
        for (size_t i = 0; i < typed->range_counts[at]; i++) {
            int cost = typed->ranges[at][i].first->tenths;
            hg_prospect rest = typed->ahead[slips - 1][at + typed->ranges[at][i].letters];
            best.slips = HG_MIN(best.slips, cost + rest.slips);
            best.total = HG_MIN(best.total, cost + rest.total);
        }
        typed->ahead[slips][at] = best;
    }
}
