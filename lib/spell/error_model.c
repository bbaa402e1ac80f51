#include "spell/error_model.h"

#include <math.h>

#include "words/typing.h"

constexpr int LONGEST = HG_LONGEST_ENTRY + 2;
constexpr int MOST_EDITS = 3;
constexpr float MAX_RULE_COST = 9.5F;
constexpr float LEARNT_SHARE = 0.6F;
/* Half of all misspelt words are taken to have a typo of the finger, of one of four kinds, at one
 * of six places. The other half follow the rules that are learnt. A stray letter is one added, or
 * typed for another. */
constexpr float DROPPED = 3.9F;
constexpr float SWAPPED = 3.9F;
constexpr float NEAR_KEY = 5.7F;
constexpr float STRAY = 7;
/* Each entry slows the search, so it must be this much cheaper than the same edit without it. */
constexpr float LEAST_GAIN = 0.25F;

/* Groups of spellings of one sound. ^ and $ are a word's edges, and go with a whole group. */
static const struct {
    float cost;
    const char *groups;
} sounds[] = {
    {3.75F, "^w ^wh,^n ^kn ^gn,^r ^wr,t$ ed$ d$,m$ mb$ mn$"},
    {4.25F, "c k ck,s c ss,f ph ff,j g dg,x ks cks cs xc,ch tch"},
    {4.25F, "e ee ea ie ei,er ir ur ear or,oi oy"},
    {4.25F, "le$ el$ al$ l$ ul$,y$ ey$ ie$ e$ i$,er$ a$ or$ ar$ re$,$ e$,d$ ed$,n$ en$ on$ in$"},
    {4.75F, "s z sc se ce,^h ^wh,qu kw cw q,sh ti ci ch ssi,t ght te,n ng"},
    {4.75F, "a e i o u,a ai ay ei,i y igh ie,o oa ow ou oo,u oo ou ew ue"},
    {4.75F, "or aw au our ore al oa ou,air are ere ear eir"},
    {5.25F, "c k ch qu,f gh v th"},
};

uint16_t hg_piece_of(const uint8_t *symbols, size_t count)
{
    unsigned piece = 0;
    for (size_t i = 0; i < count; i++)
        piece |= (symbols[i] + 1U) << HG_PIECE_BITS * i;
    return (uint16_t)piece;
}

size_t hg_symbols_of(hg_str word, uint8_t symbols[HG_LONGEST_ENTRY + 2])
{
    symbols[0] = symbols[word.size + 1] = HG_WORD_EDGE;
    for (size_t i = 0; i < word.size; i++)
        symbols[i + 1] = (uint8_t)hg_symbol_of(word.data[i]);
    return word.size + 2;
}

static uint16_t without_edges(unsigned piece)
{
    uint8_t symbols[HG_PIECE_LENGTH];
    size_t count = 0;
    for (; piece; piece >>= HG_PIECE_BITS)
        if (piece % (1 << HG_PIECE_BITS) != HG_WORD_EDGE + 1)
            symbols[count++] = (uint8_t)(piece % (1 << HG_PIECE_BITS) - 1);
    return hg_piece_of(symbols, count);
}

static uint16_t piece_spelt(hg_str text)
{
    uint8_t symbols[HG_PIECE_LENGTH];
    for (size_t i = 0; i < text.size; i++)
        symbols[i] = (uint8_t)(text.data[i] < 'a' ? HG_WORD_EDGE : hg_symbol_of(text.data[i]));
    return hg_piece_of(symbols, text.size);
}

static void add_group(hg_error_model *model, hg_str group, float cost)
{
    for (hg_str typed, rest = group; hg_str_split(&rest, ' ', &typed);)
        for (hg_str meant, all = group; hg_str_split(&all, ' ', &meant);)
            if (typed.data != meant.data)
                hg_push(model, (hg_error_rule){piece_spelt(typed),
                                               without_edges(piece_spelt(meant)), cost});
}

static void add_sounds(hg_error_model *model)
{
    for (const char *letter = "bcdfglmnprstz"; *letter; letter++) {
        uint16_t one = piece_spelt((hg_str){letter, 1}), two = one << HG_PIECE_BITS | one;
        hg_push(model, (hg_error_rule){one, two, 3.75F});
        hg_push(model, (hg_error_rule){two, one, 4.25F});
    }
    for (size_t i = 0; i < HG_COUNT(sounds); i++)
        for (hg_str group, rest = hg_str_of(sounds[i].groups); hg_str_split(&rest, ',', &group);)
            add_group(model, group, sounds[i].cost);
}

typedef struct {
    uint8_t meant[LONGEST], typed[LONGEST];
    size_t meant_count, typed_count;
    uint8_t distance[LONGEST + 1][LONGEST + 1];
    /* The places in both words between which one symbol matches or one edit falls, last first. */
    struct {
        size_t meant, typed;
    } cuts[2 * LONGEST + 1];
    size_t cut_count;
} alignment;

static bool swapped(const alignment *a, size_t m, size_t t)
{
    return m > 1 && t > 1 && a->meant[m - 1] == a->typed[t - 2] &&
           a->meant[m - 2] == a->typed[t - 1];
}

static int replacing(const alignment *a, size_t m, size_t t)
{
    return a->distance[m - 1][t - 1] + (a->meant[m - 1] != a->typed[t - 1]);
}

/* Returns the number of edits, where an exchange of neighbours is one. */
static size_t align(alignment *a)
{
    for (size_t m = 0; m <= a->meant_count; m++)
        for (size_t t = 0; t <= a->typed_count; t++) {
            int best = (int)(m + t);
            if (m && t)
                best = HG_MIN(replacing(a, m, t),
                              HG_MIN(a->distance[m - 1][t], a->distance[m][t - 1]) + 1);
            if (swapped(a, m, t))
                best = HG_MIN(best, a->distance[m - 2][t - 2] + 1);
            a->distance[m][t] = (uint8_t)best;
        }
    size_t m = a->meant_count, t = a->typed_count;
    for (a->cut_count = 0;;) {
        a->cuts[a->cut_count].meant = m;
        a->cuts[a->cut_count++].typed = t;
        int here = a->distance[m][t];
        if (!m && !t)
            return a->distance[a->meant_count][a->typed_count];
        size_t both = m && t && here == replacing(a, m, t)                        ? 1
                      : swapped(a, m, t) && here == a->distance[m - 2][t - 2] + 1 ? 2
                                                                                  : 0;
        bool dropped = !both && m && here == a->distance[m - 1][t] + 1;
        m -= both + dropped;
        t -= both + (!both && !dropped);
    }
}

/* Lists every short span that holds an edit, and counts the chances that each piece had. */
static void observe(const alignment *a, hg_error_model *seen, float *chances)
{
    for (size_t m = 0; m < a->meant_count; m++)
        for (size_t length = 0; length <= HG_PIECE_LENGTH && m + length <= a->meant_count; length++)
            chances[hg_piece_of(a->meant + m, length)]++;
    for (size_t end = 0; end < a->cut_count; end++)
        for (size_t begin = end + 1; begin < a->cut_count; begin++) {
            size_t m = a->cuts[begin].meant, meant = a->cuts[end].meant - m;
            size_t t = a->cuts[begin].typed, typed = a->cuts[end].typed - t;
            if (meant > HG_PIECE_LENGTH || typed > HG_PIECE_LENGTH)
                break;
            hg_error_rule rule = {hg_piece_of(a->typed + t, typed),
                                  hg_piece_of(a->meant + m, meant), 0};
            if (rule.typed != rule.meant)
                hg_push(seen, rule);
        }
}

static bool is_plain(hg_str word)
{
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] != '\'' && (word.data[i] < 'a' || word.data[i] > 'z'))
            return false;
    return word.size && word.size <= HG_LONGEST_ENTRY;
}

static int by_pieces(const void *left, const void *right)
{
    const hg_error_rule *a = left, *b = right;
    return a->typed != b->typed   ? a->typed - b->typed
           : a->meant != b->meant ? a->meant - b->meant
                                  : HG_ORDER(a->cost, b->cost);
}

static int by_typed_then_cost(const void *left, const void *right)
{
    const hg_error_rule *a = left, *b = right;
    return a->typed != b->typed || a->cost == b->cost ? by_pieces(a, b)
                                                      : HG_ORDER(a->cost, b->cost);
}

static bool same_pieces(hg_error_rule a, hg_error_rule b)
{
    return a.typed == b.typed && a.meant == b.meant;
}

static int by_pieces_alone(const void *left, const void *right)
{
    return same_pieces(*(const hg_error_rule *)left, *(const hg_error_rule *)right)
               ? 0
               : by_pieces(left, right);
}

static unsigned length_of(unsigned piece)
{
    return piece ? 1 + length_of(piece >> HG_PIECE_BITS) : 0;
}

static unsigned last_shift(unsigned piece)
{
    return HG_PIECE_BITS * (length_of(piece) - 1);
}

static float cost_without(const hg_error_model *rated, unsigned typed, unsigned meant);

static float cost_with(const hg_error_model *rated, unsigned typed, unsigned meant)
{
    hg_error_rule key = {(uint16_t)typed, (uint16_t)meant, 0};
    const hg_error_rule *found =
        bsearch(&key, rated->items, rated->count, sizeof key, by_pieces_alone);
    return fminf(found ? found->cost : INFINITY, cost_without(rated, typed, meant));
}

/* What the edit costs by rules with less context, or as a typo. */
static float cost_without(const hg_error_model *rated, unsigned typed, unsigned meant)
{
    constexpr int ONE = 1 << HG_PIECE_BITS;
    if (typed < ONE && meant < ONE)
        return typed ? STRAY : DROPPED;
    float cost =
        length_of(typed) == 2 && meant == typed % ONE * ONE + typed / ONE ? SWAPPED : INFINITY;
    if (typed && meant && typed % ONE == meant % ONE)
        cost = fminf(cost, cost_with(rated, typed / ONE, meant / ONE));
    if (typed && meant && typed >> last_shift(typed) == meant >> last_shift(meant))
        cost = fminf(cost, cost_with(rated, typed % (1U << last_shift(typed)),
                                     meant % (1U << last_shift(meant))));
    return cost;
}

/* Turns occurrences into distinct rules with their costs, sorted by their pieces. */
static void rate(hg_error_model *seen, const float *chances)
{
    /* Keeps a piece that few words hold from seeming always misspelt. */
    constexpr int IMAGINED_CHANCES = 100;
    size_t kept = 0;
    if (seen->count)
        qsort(seen->items, seen->count, sizeof *seen->items, by_pieces);
    for (size_t first = 0, end = 0; first < seen->count; first = end) {
        hg_error_rule rule = seen->items[first];
        while (end < seen->count && same_pieces(seen->items[end], rule))
            end++;
        rule.cost = -logf(LEARNT_SHARE * ((float)(end - first) - 0.9F) /
                          (chances[rule.meant] + IMAGINED_CHANCES));
        if (end - first > 1 && rule.cost < MAX_RULE_COST)
            seen->items[kept++] = rule;
    }
    seen->count = kept;
}

static void add_observed(hg_error_model *model, const hg_word_lists *misspellings)
{
    hg_error_model seen = {};
    float *chances = hg_alloc(HG_PIECES, sizeof *chances);
    for (size_t word = 0; word < misspellings->lists.count; word++)
        for (size_t i = 0; i < misspellings->lists.items[word].count; i++) {
            hg_str meant = misspellings->words.keys.items[word];
            hg_str typed = misspellings->lists.items[word].items[i];
            if (!is_plain(meant) || !is_plain(typed))
                continue;
            alignment a = {};
            a.meant_count = hg_symbols_of(meant, a.meant);
            a.typed_count = hg_symbols_of(typed, a.typed);
            if (align(&a) <= MOST_EDITS)
                observe(&a, &seen, chances);
        }
    rate(&seen, chances);
    for (const hg_error_rule *rule = seen.items; seen.count && rule < seen.items + seen.count;
         rule++)
        if (rule->cost + LEAST_GAIN < cost_without(&seen, rule->typed, rule->meant))
            hg_push(model, (hg_error_rule){rule->typed, without_edges(rule->meant), rule->cost});
    free(seen.items);
    free(chances);
}

void hg_error_model_learn(hg_error_model *model, const hg_word_lists *misspellings)
{
    add_sounds(model);
    add_observed(model, misspellings);
    qsort(model->items, model->count, sizeof *model->items, by_pieces);
    size_t kept = 0;
    for (size_t i = 0; i < model->count; i++)
        if (!kept || !same_pieces(model->items[kept - 1], model->items[i]))
            model->items[kept++] = model->items[i];
    model->count = kept;
    qsort(model->items, model->count, sizeof *model->items, by_typed_then_cost);
}

hg_error_model hg_typos()
{
    hg_error_model typos = {};
    for (unsigned typed = 0; typed < HG_WORD_EDGE; typed++) {
        uint16_t one = hg_piece_of(&(uint8_t){(uint8_t)typed}, 1);
        const char *near = hg_key_neighbours(hg_letter_of(typed), true);
        hg_push(&typos, (hg_error_rule){0, one, DROPPED});
        hg_push(&typos, (hg_error_rule){one, 0, STRAY});
        for (unsigned meant = 0; meant < HG_WORD_EDGE; meant++) {
            uint16_t other = hg_piece_of(&(uint8_t){(uint8_t)meant}, 1);
            if (other == one)
                continue;
            hg_push(&typos, (hg_error_rule){one, other,
                                            strchr(near, hg_letter_of(meant)) ? NEAR_KEY : STRAY});
            hg_push(&typos, (hg_error_rule){other << HG_PIECE_BITS | one,
                                            one << HG_PIECE_BITS | other, SWAPPED});
        }
    }
    qsort(typos.items, typos.count, sizeof *typos.items, by_typed_then_cost);
    return typos;
}
