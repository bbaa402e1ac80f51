/* Walks the trie along a typed word, trying a slip at each place while the cost allows. */
#include "scrnn/speller.h"

#include <math.h>

#include "text/typing.h"

enum { REMEMBERED_WORDS = 1 << 14 };
enum { MOST_STEPS = 6000, VISITS = 1024, PIECES_AT_A_PLACE = 2 * (HG_PIECE_LENGTH + 1) };

static const float NEAR_KEY = 5.7F, FIRST_LETTER = 0.3F, JUMBLED = 5;
/* Of the beam, for each slip after the first. */
static const float NARROWING = 3;

/* The slips that would have given the next `letters` typed letters. */
typedef struct {
    const hg_slip *first, *end;
    size_t letters;
} slip_range;

typedef struct {
    hg_candidate items[HG_MOST_CANDIDATES];
    size_t count;
} candidates;

typedef struct {
    const hg_speller *speller;
    const hg_lexicon *lexicon;
    hg_str word;
    uint8_t edged[HG_LONGEST_ENTRY + 2];
    slip_range ranges[HG_LONGEST_ENTRY + 1][PIECES_AT_A_PLACE];
    size_t range_counts[HG_LONGEST_ENTRY + 1];
    char path[HG_LONGEST_ENTRY];
    size_t steps;
    /* Slips with more and less context lead to the same place. A newcomer takes its slot over. */
    struct visit {
        uint32_t place;
        float cost;
    } visits[VISITS];
    float limit, beam;
    candidates *found;
} search;

typedef struct {
    const hg_trie_node *node; /* NULL once the trie has given out */
    uint8_t depth, at;        /* letters meant and typed */
    uint8_t slips_left;
    float cost;
} position;

static void add_range(search *s, size_t at, size_t first, size_t count)
{
    size_t end = first + count, edges = (first == 0) + (end == s->word.size + 2);
    if (end > s->word.size + 2 || count < edges || (!count && first == 0))
        return;
    const uint32_t *starts = s->speller->slip_starts + hg_piece_of(s->edged + first, count);
    if (starts[0] < starts[1])
        s->ranges[at][s->range_counts[at]++] =
            (slip_range){s->speller->slips.items + starts[0], s->speller->slips.items + starts[1],
                         count - edges};
}

static void find_ranges(search *s)
{
    for (size_t at = 0; at <= s->word.size; at++) {
        s->range_counts[at] = 0;
        for (size_t count = 0; count <= HG_PIECE_LENGTH; count++) {
            add_range(s, at, at + 1, count);
            if (!at)
                add_range(s, at, 0, count);
        }
    }
}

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
    found->items[place] = (hg_candidate){p.node->word, p.cost, total, {0}, p.depth};
    memcpy(found->items[place].letters, s->path, p.depth);
    s->limit = fminf(s->limit, total + s->beam);
}

static inline position down(search *s, position p, unsigned symbol)
{
    p.node = p.node && p.depth < HG_LONGEST_ENTRY && symbol < HG_WORD_EDGE
                 ? hg_trie_child(s->lexicon, p.node, symbol)
                 : NULL;
    if (p.node)
        s->path[p.depth++] = hg_letter_of(symbol);
    return p;
}

static inline float room_at(const search *s, position p)
{
    return s->limit - p.cost - HG_CONTEXT_WEIGHT * p.node->least_cost;
}

static void walk(search *s, position p);

static bool seen_cheaper(search *s, position p)
{
    uint32_t place = (uint32_t)(p.node - s->lexicon->nodes) << 8 | p.at << 2 | p.slips_left;
    struct visit *visit = &s->visits[place * 0x9e3779b1U / (UINT32_MAX / VISITS + 1)];
    if (visit->place == place && visit->cost <= p.cost)
        return true;
    *visit = (struct visit){place, p.cost};
    return false;
}

static inline void slip(search *s, position p, size_t letters, float cost)
{
    p.at += letters;
    p.cost += cost;
    if (!p.node || room_at(s, p) < 0)
        return;
    bool stuck =
        !p.slips_left && p.at < s->word.size && !(p.node->symbols >> s->edged[1 + p.at] & 1);
    if (!stuck)
        walk(s, p);
}

/* Those of the finger, which may be any letter anywhere. */
static void try_typos(search *s, position p)
{
    const uint8_t *next = s->edged + 1 + p.at;
    size_t left = s->word.size - p.at;
    float room = room_at(s, p);
    if (left > 1 && next[0] != next[1])
        slip(s, down(s, down(s, p, next[1]), next[0]), 2, HG_SWAPPED);
    if (left)
        slip(s, p, 1, HG_STRAY);
    const char *near = left ? hg_key_neighbours(s->word.data[p.at], true) : "";
    for (; *near && room >= NEAR_KEY; near++)
        slip(s, down(s, p, hg_symbol_of(*near)), 1, NEAR_KEY);
    for (uint32_t symbols = room >= HG_DROPPED ? p.node->symbols : 0; symbols;
         symbols &= symbols - 1) {
        unsigned symbol = (unsigned)__builtin_ctz(symbols);
        position child = down(s, p, symbol);
        slip(s, child, 0, HG_DROPPED);
        if (left && symbol != next[0])
            slip(s, child, 1, HG_STRAY);
    }
}

static void try_learnt_slips(search *s, position p)
{
    float room = room_at(s, p);
    uint32_t firsts = p.node->symbols << 1 | 1; /* as a piece stores them */
    for (size_t i = 0; i < s->range_counts[p.at]; i++) {
        slip_range range = s->ranges[p.at][i];
        for (const hg_slip *known = range.first; known < range.end; known++) {
            float cost = known->cost;
            if (cost > room)
                break;
            if (!(firsts >> known->meant % (1 << HG_PIECE_BITS) & 1))
                continue;
            position after = p;
            for (unsigned piece = known->meant; piece && after.node; piece >>= HG_PIECE_BITS)
                after = down(s, after, piece % (1 << HG_PIECE_BITS) - 1);
            slip(s, after, range.letters, cost);
        }
    }
}

static void walk(search *s, position p)
{
    for (; p.node && room_at(s, p) >= 0 && s->steps++ < MOST_STEPS; p.at++) {
        if (p.at == s->word.size && p.node->word != HG_OTHER_WORD)
            offer(s, p);
        if (p.slips_left) {
            if (p.cost > 0 && seen_cheaper(s, p))
                break;
            position slipped = p;
            slipped.slips_left--;
            try_learnt_slips(s, slipped);
            slipped.cost += p.at ? 0 : FIRST_LETTER;
            try_typos(s, slipped);
        }
        if (p.at == s->word.size)
            break;
        p = down(s, p, s->edged[1 + p.at]);
    }
}

/* The words that the ScRNN could not tell from this one: the same ends, and the same bag between.
 */
static void unjumble(search *s, position p, uint8_t bag[HG_SYMBOLS])
{
    if (!p.node || room_at(s, p) < 0 || s->steps++ >= MOST_STEPS)
        return;
    if (p.depth + 1U == s->word.size) {
        p = down(s, p, s->edged[s->word.size]);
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

static void search_for(const hg_speller *speller, hg_str word, size_t slips, float limit,
                       candidates *found)
{
    search s;
    s.speller = speller;
    s.lexicon = &speller->lexicon;
    s.word = word;
    s.steps = found->count = 0;
    s.limit = limit + HG_BEAM;
    s.beam = HG_BEAM;
    s.found = found;
    hg_symbols_of(word, s.edged);
    find_ranges(&s);
    position root = {.node = speller->lexicon.nodes};
    if (slips > 1 && word.size > 4) {
        uint8_t bag[HG_SYMBOLS] = {0};
        for (size_t i = 2; i < word.size; i++)
            bag[s.edged[i]]++;
        position first = down(&s, root, s.edged[1]);
        first.cost = JUMBLED;
        unjumble(&s, first, bag);
    }
    /* Fewer slips first: what they find narrows the search for more. */
    for (root.slips_left = 1; root.slips_left <= slips; root.slips_left++) {
        if (root.slips_left > 1) {
            s.limit -= NARROWING;
            s.beam -= NARROWING;
            memset(s.visits, 0, sizeof s.visits);
        }
        walk(&s, root);
        if (root.slips_left > 1 && s.limit - s.beam < limit - NARROWING)
            break; /* one is likelier than the typed word already */
    }
}

size_t hg_suggest(hg_suggester *suggester, const hg_speller *speller, hg_str word, size_t slips,
                  float limit, const hg_candidate **found)
{
    if (suggester->ends.count == REMEMBERED_WORDS) {
        hg_dictionary_clear(&suggester->asked);
        suggester->ends.count = suggester->candidates.count = 0;
    }
    char key[sizeof limit + 1 + HG_LONGEST_ENTRY];
    memcpy(key, &limit, sizeof limit);
    key[sizeof limit] = (char)slips;
    memcpy(key + sizeof limit + 1, word.data, word.size);
    size_t number =
        (size_t)hg_dictionary_add(&suggester->asked, (hg_str){key, sizeof limit + 1 + word.size});
    if (number == suggester->ends.count) {
        candidates fresh;
        search_for(speller, word, slips, limit, &fresh);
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
    free(suggester->candidates.items);
}
