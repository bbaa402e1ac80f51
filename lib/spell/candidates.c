/* Walks the trie along a typed word, trying an error at each place while the cost allows. The last
 * error is never walked: the hash of the whole spelling shows whether it could give a word. */
#include "spell/speller.h"

#include <math.h>

constexpr int REMEMBERED_WORDS = 1 << 14;
constexpr int MOST_STEPS = 1 << 16;
constexpr int VISITS = 1024;
constexpr int BLOCK = 128;

constexpr float JUMBLED = 5;
/* Of the beam, for each error after the first. */
constexpr float NARROWING = 3;

typedef struct {
    hg_candidate items[HG_MOST_CANDIDATES];
    size_t count;
} candidates;

typedef struct {
    const hg_speller *speller;
    const hg_lexicon *lexicon;
    hg_str word;
    hg_typed_word typed;
    hg_endings *endings;
    char path[HG_LONGEST_ENTRY];
    size_t steps;
    /* Rules with more and less context lead to the same place. A newcomer takes its slot over. */
    struct visit {
        uint32_t place;
        float cost;
    } visits[VISITS];
    float limit, beam;
    candidates *found;
} search;

typedef struct {
    const hg_trie_node *node; /* nullptr once the trie has given out */
    hg_rolling_hash path_hash;
    uint8_t depth, at; /* letters meant and typed */
    uint8_t errors_left;
    float cost;
} position;

static void offer(search *s, position p)
{
    float rarity = -hg_ngrams_log_probability(&s->speller->ngrams, &p.node->word, 1);
    float total = p.cost + HG_CONTEXT_WEIGHT * rarity;
    if (total > s->limit || hg_str_equal(s->word, (hg_str){s->path, p.depth}))
        return;
    candidates *found = s->found;
    size_t place = 0, worst = 0;
    for (; place < found->count && found->items[place].word != p.node->word; place++)
        worst = found->items[place].total > found->items[worst].total ? place : worst;
    place = place == HG_MOST_CANDIDATES ? worst : place;
    if (place < found->count && found->items[place].total <= total)
        return;
    found->count += place == found->count;
    found->items[place] = (hg_candidate){p.node->word, p.cost, total, {}, p.depth};
    memcpy(found->items[place].letters, s->path, p.depth);
    s->limit = fminf(s->limit, total + s->beam);
}

static inline position down(search *s, position p, unsigned symbol)
{
    p.node = p.node && p.depth < HG_LONGEST_ENTRY && symbol < HG_WORD_EDGE
                 ? hg_trie_child(s->lexicon, p.node, symbol)
                 : nullptr;
    if (p.node)
        s->path[p.depth++] = hg_letter_of(symbol);
    p.path_hash = hg_hash_join(p.path_hash, hg_symbol_hash(symbol));
    return p;
}

static inline position as_typed(search *s, position p, size_t end)
{
    for (; p.node && p.at < end; p.at++)
        p = down(s, p, s->typed.edged[1 + p.at]);
    return p;
}

static inline position after_error(search *s, position p, const hg_rule_range *range,
                                   const hg_indexed_rule *rule)
{
    for (unsigned piece = rule->meant; piece && p.node; piece >>= HG_PIECE_BITS)
        p = down(s, p, piece % (1 << HG_PIECE_BITS) - 1);
    p.at += range->letters;
    p.cost = p.cost + range->surcharge + rule->cost;
    p.errors_left--;
    return p;
}

/* In tenths, and a shade more, so that rounding shuts no word out. Negative if there is none. */
static inline int room_after(const search *s, float cost)
{
    return hg_tenths(s->limit - cost + 0.101F) - 1;
}

/* What is left at a position, and the least that its word's rarity will take of that. */
typedef struct {
    int room, rarity;
} budget;

static inline budget budget_at(const search *s, position p)
{
    return (budget){room_after(s, p.cost), hg_tenths(HG_CONTEXT_WEIGHT * p.node->least_cost)};
}

/* For errors beyond those in `rest`. */
static inline int room_in(budget left, hg_remaining_cost rest)
{
    return left.room - HG_MAX(rest.total, rest.errors + left.rarity);
}

static inline int room_at(const search *s, position p, hg_remaining_cost rest)
{
    return room_in(budget_at(s, p), rest);
}

static inline bool has_room(const search *s, position p)
{
    return p.node && room_at(s, p, s->typed.remaining[p.errors_left][p.at]) >= 0;
}

static inline int max_cost_in(const search *s, position p, const hg_rule_range *range)
{
    return room_at(s, p, s->typed.remaining[p.errors_left - 1][p.at + range->letters]);
}

/* The first bits of the rules that can follow. */
static inline uint32_t firsts_at(position p)
{
    return p.node->symbols << 1 | 1;
}

static bool seen_cheaper(search *s, position p)
{
    uint32_t place = (uint32_t)(p.node - s->lexicon->nodes) << 8 | p.at << 2 | p.errors_left;
    struct visit *visit = &s->visits[place * 0x9e3779b1U / (UINT32_MAX / VISITS + 1)];
    if (visit->place == place && visit->cost <= p.cost)
        return true;
    *visit = (struct visit){place, p.cost};
    return false;
}

static void try_ending(search *s, position p, const hg_ending *ending)
{
    const hg_rule_range *range = &s->typed.ranges[ending->at][ending->range];
    p = after_error(s, as_typed(s, p, ending->at), range, range->first + ending->rule);
    p = as_typed(s, p, s->word.size);
    if (p.node && p.node->word != HG_OTHER_WORD)
        offer(s, p);
}

/* Adds the whole spellings that have their only error here. Like the block loops below, it has no
 * branch for a test that fails half of the time. */
static void add_spellings(search *s, position p, size_t which)
{
    hg_bound_filter words = s->speller->bounds.words;
    hg_rule_range range = s->typed.ranges[p.at][which];
    size_t count = s->endings->count;
    hg_reserve(s->endings, count + (size_t)(range.end - range.first));
    hg_ending *restrict items = s->endings->items;
    int max_cost = max_cost_in(s, p, &range);
    uint32_t firsts = firsts_at(p);
    for (const hg_indexed_rule *rule = range.first; rule < range.end && rule->tenths <= max_cost;
         rule++) {
        items[count] = hg_ending_with(&s->typed, p.at, which, rule);
        uint32_t hash = items[count].hash = hg_hash_after(p.path_hash, items[count].hash);
        uint32_t fits = (firsts & hg_first_bit(rule)) != 0;
        __builtin_prefetch(hg_bound_slot_of(words, hash & -fits));
        count += fits;
    }
    s->endings->count = count;
}

/* Lists every spelling before it looks any up, so that they wait for memory together. */
static void try_one_error(search *s, position root)
{
    s->endings->count = 0;
    for (position p = root; has_room(s, p); p = as_typed(s, p, p.at + 1U)) {
        for (size_t i = 0; i < s->typed.range_counts[p.at]; i++)
            add_spellings(s, p, i);
        if (p.at == s->word.size)
            break;
    }
    hg_bound_filter words = s->speller->bounds.words;
    int room = room_after(s, 0);
    for (size_t i = 0; i < s->endings->count; i++) {
        const hg_ending *whole = &s->endings->items[i];
        if (whole->tenths + hg_lower_bound(words, whole->hash) <= room) {
            try_ending(s, root, whole);
            room = room_after(s, 0);
        }
    }
}

static void try_last_error(search *s, position p)
{
    hg_bound_filter words = s->speller->bounds.words;
    const hg_ending *next = s->endings->items + s->typed.ending_ends[p.at + 1], *fit[BLOCK];
    const hg_ending *end = s->endings->items + s->typed.ending_ends[p.at];
    int room = room_after(s, p.cost), max_cost = room_at(s, p, (hg_remaining_cost){});
    uint32_t firsts = firsts_at(p);
    while (next < end && s->steps < MOST_STEPS) {
        size_t count = 0;
        for (const hg_ending *stop = next + HG_MIN(end - next, BLOCK); next < stop; next++) {
            fit[count] = next;
            count += (next->lower_bound <= room) & (next->tenths <= max_cost) &
                     !!(next->first_bit & firsts);
        }
        for (size_t i = 0; i < count; i++)
            if (fit[i]->tenths + hg_lower_bound(words, hg_hash_after(p.path_hash, fit[i]->hash)) <=
                room) {
                s->steps++; /* a damaged file's bounds may let every ending through */
                try_ending(s, p, fit[i]);
            }
    }
}

static void walk(search *s, position p);

static void try_errors(search *s, position p, const hg_rule_range *range)
{
    int max_cost = max_cost_in(s, p, range);
    uint32_t firsts = firsts_at(p);
    const hg_indexed_rule *next = range->first, *fit[BLOCK];
    while (next < range->end && next->tenths <= max_cost) {
        const hg_indexed_rule *stop = next + HG_MIN(range->end - next, BLOCK);
        size_t count = 0;
        for (; next < stop && next->tenths <= max_cost; next++) {
            fit[count] = next;
            count += (firsts & hg_first_bit(next)) != 0;
        }
        for (size_t i = 0; i < count && s->steps++ < MOST_STEPS; i++) {
            position after = after_error(s, p, range, fit[i]);
            if (after.errors_left > 1)
                walk(s, after);
            else if (has_room(s, after) && !seen_cheaper(s, after))
                try_last_error(s, after);
        }
    }
}

/* To the words that are just `errors_left` away, which is two or more. */
static void walk(search *s, position p)
{
    for (; has_room(s, p) && !(p.cost > 0 && seen_cheaper(s, p)); p = as_typed(s, p, p.at + 1U)) {
        budget left = budget_at(s, p);
        const hg_rule_range *ranges = s->typed.ranges[p.at];
        const hg_remaining_cost *remaining = s->typed.remaining[p.errors_left - 1] + p.at;
        uint32_t affordable = 0;
        for (size_t i = 0; i < s->typed.range_counts[p.at]; i++)
            affordable |=
                (uint32_t)(ranges[i].first->tenths <= room_in(left, remaining[ranges[i].letters]))
                << i;
        for (; affordable; affordable &= affordable - 1)
            try_errors(s, p, ranges + __builtin_ctz(affordable));
        if (p.at == s->word.size)
            break;
    }
}

/* The words that the ScRNN could not tell from this one: the same ends and letters between. */
static void unjumble(search *s, position p, uint8_t bag[HG_SYMBOLS])
{
    if (!p.node || room_at(s, p, (hg_remaining_cost){}) < 0 || s->steps++ >= MOST_STEPS)
        return;
    if (p.depth + 1U == s->word.size) {
        p = down(s, p, s->typed.edged[s->word.size]);
        if (p.node && p.node->word != HG_OTHER_WORD)
            offer(s, p);
        return;
    }
    for (uint32_t symbols = p.node->symbols; symbols; symbols &= symbols - 1) {
        unsigned symbol = (unsigned)__builtin_ctz(symbols);
        if (!bag[symbol])
            continue;
        bag[symbol]--;
        unjumble(s, down(s, p, symbol), bag);
        bag[symbol]++;
    }
}

static void try_jumbles(search *s, position root)
{
    if (hg_lower_bound(s->speller->bounds.jumbles, hg_jumble_hash(s->word)) >
        room_after(s, JUMBLED))
        return;
    uint8_t bag[HG_SYMBOLS] = {};
    for (size_t i = 2; i < s->word.size; i++)
        bag[s->typed.edged[i]]++;
    root.cost = JUMBLED;
    unjumble(s, down(s, root, s->typed.edged[1]), bag);
}

static void search_for(const hg_speller *speller, hg_str word, size_t errors, float limit,
                       hg_endings *endings, candidates *found)
{
    search s;
    s.speller = speller;
    s.lexicon = &speller->lexicon;
    s.word = word;
    s.endings = endings;
    s.steps = found->count = 0;
    s.limit = limit + HG_BEAM;
    s.beam = HG_BEAM;
    s.found = found;
    hg_typed_read(&s.typed, &speller->bounds, word);
    position root = {.node = speller->lexicon.nodes, .path_hash = {0, 1}, .errors_left = 1};
    if (errors > 1 && word.size > 4)
        try_jumbles(&s, root);
    /* Fewer errors first: what they find narrows the search for more. */
    hg_typed_bound_remaining(&s.typed, 1);
    try_one_error(&s, root);
    while (++root.errors_left <= errors) {
        s.limit -= NARROWING;
        s.beam -= NARROWING;
        memset(s.visits, 0, sizeof s.visits);
        if (root.errors_left == 2)
            hg_typed_find_endings(&s.typed, room_after(&s, 0), endings);
        hg_typed_bound_remaining(&s.typed, root.errors_left);
        walk(&s, root);
        if (s.limit - s.beam < limit - NARROWING)
            break; /* one is likelier than the typed word already */
    }
}

size_t hg_suggest(hg_suggester *suggester, const hg_speller *speller, hg_str word, size_t errors,
                  float limit, const hg_candidate **found)
{
    if (suggester->ends.count == REMEMBERED_WORDS) {
        hg_dictionary_clear(&suggester->asked);
        suggester->ends.count = suggester->candidates.count = 0;
    }
    char key[sizeof limit + 1 + HG_LONGEST_ENTRY];
    memcpy(key, &limit, sizeof limit);
    key[sizeof limit] = (char)errors;
    memcpy(key + sizeof limit + 1, word.data, word.size);
    size_t number =
        (size_t)hg_dictionary_add(&suggester->asked, (hg_str){key, sizeof limit + 1 + word.size});
    if (number == suggester->ends.count) {
        candidates fresh;
        search_for(speller, word, errors, limit, &suggester->endings, &fresh);
        hg_reserve(&suggester->candidates, suggester->candidates.count + HG_MOST_CANDIDATES);
        float best = INFINITY;
        for (size_t i = 0; i < fresh.count; i++)
            best = fminf(best, fresh.items[i].total);
        for (size_t i = 0; i < fresh.count; i++)
            if (fresh.items[i].total <= best + HG_BEAM)
                hg_push(&suggester->candidates, fresh.items[i]);
        hg_push(&suggester->ends, suggester->candidates.count);
    }
    size_t first = number ? suggester->ends.items[number - 1] : 0;
    *found = suggester->candidates.items + first;
    return suggester->ends.items[number] - first;
}

void hg_suggester_free(hg_suggester *suggester)
{
    hg_dictionary_free(&suggester->asked);
    free(suggester->ends.items);
    free(suggester->endings.items);
    free(suggester->candidates.items);
}
