#include "correct/proofread.h"

#include <math.h>

#include "correct/chat.h"
#include "correct/language.h"

constexpr int HISTORY = HG_ORDERS - 1;
constexpr int MOST_MEANT = 4;
constexpr int READ_AHEAD = 96;
constexpr int MOST_GUESSES = HG_MOST_CANDIDATES + HG_LONGEST_ENTRY;

/* These are rounded from a maximum-likelihood fit on typos and real errors in development text.
 * First the costs of hypotheses, then what speaks for a word as it was typed. */
constexpr float ERROR_WEIGHT = 0.92F;
constexpr float SPLIT = 6.3F;
constexpr float JOINED = 5.5F;
constexpr float JOINED_REAL = 1;
constexpr float NAME_IN_SMALL = 1.3F;
constexpr float NEW_WORD = 7.6F;
constexpr float SPELLING_WEIGHT = 0.35F;
constexpr float DERIVED = 7.5F;
constexpr float COMPOUND = 13;
constexpr float REAL_WORD = 2;
constexpr float RARE_WORD = 0.28F;
constexpr float SHORT_WORD = 1;
constexpr float JARGON = 2;
constexpr float MIXED_CASE = 1.5F;
constexpr float NAME = 3;
constexpr float ACRONYM = 6;
/* These were chosen by hand, on development text too. */
constexpr float RARE_NAME = 2;
constexpr float LONG_WORD = 1;
constexpr float AMONG_ERRORS = 2;
constexpr float REAL_AMONG_ERRORS = 0.5F;
/* A real word that costs less than this in its place has no candidate worth seeking. */
constexpr float GATE = 6;
constexpr float LIMIT_STEP = 3;
/* A wrong word stays unless one candidate has this much of the probability. */
constexpr float LEAST_SHARE = 0.2F;
/* The confidence from which an error makes others in its text likelier. */
constexpr float SURE = 0.6F;

/* The words around a place, with room between them for what is tried there. */
typedef struct {
    int32_t before[HISTORY], after[HISTORY];
    size_t before_count, after_count;
} context;

static context context_of(const hg_proofreader *r, size_t first, size_t end)
{
    const hg_prose_word *words = r->prose.words.items;
    const hg_guess *guesses = r->guesses.items;
    context c = {};
    for (size_t i = first; c.before_count < HISTORY;) {
        if (words[i].opens) {
            c.before[HISTORY - ++c.before_count] = HG_SENTENCE_START;
            break;
        }
        for (size_t left = guesses[--i].count; left && c.before_count < HISTORY;)
            c.before[HISTORY - ++c.before_count] = guesses[i].words[--left];
    }
    for (size_t i = end; c.after_count < HISTORY; i++) {
        if (words[i - 1].closes)
            c.after[c.after_count++] = HG_SENTENCE_END;
        if (words[i - 1].closes || i == r->prose.words.count)
            break;
        for (size_t j = 0; j < guesses[i].count && c.after_count < HISTORY; j++)
            c.after[c.after_count++] = guesses[i].words[j];
    }
    return c;
}

static hg_phrase phrase_in(const context *c, const int32_t *meant, size_t count)
{
    static_assert(2 * HISTORY + MOST_MEANT <= HG_LONGEST_PHRASE, "it must fit");
    hg_phrase phrase = {};
    for (size_t i = HISTORY - c->before_count; i < HISTORY; i++)
        phrase.words[phrase.count++] = c->before[i];
    for (size_t i = 0; i < count; i++)
        phrase.words[phrase.count++] = meant[i];
    for (size_t i = 0; i < c->after_count; i++)
        phrase.words[phrase.count++] = c->after[i];
    return phrase;
}

/* Of the words tried there, and of the words after them. */
static void find_costs(const hg_proofreader *r, const context *c, hg_phrase *phrases, size_t count,
                       float *costs)
{
    hg_ngrams_score(&r->speller->ngrams, phrases, count, c->before_count);
    for (size_t i = 0; i < count; i++)
        costs[i] = -HG_CONTEXT_WEIGHT * phrases[i].log_probability;
}

static int32_t find(const hg_proofreader *r, hg_str letters)
{
    return hg_lexicon_find(&r->speller->lexicon, letters);
}

/* Of coining the word: letter by letter, from a stem and an affix, or from two words. */
static float coining_cost(const hg_proofreader *r, hg_str word)
{
    static const char prefixes[] = "anti auto co de dis hyper inter mega meta micro mini mis multi "
                                   "neo non out over post pre pseudo quasi re semi sub super ultra "
                                   "un under";
    static const char suffixes[] = "able ably dom ed er ers esque ful hood ing ingly ish ism ist "
                                   "ists ity ize ized less like ly ness s ship wise y";
    float cost = NEW_WORD + SPELLING_WEIGHT * hg_lexicon_spelling_cost(&r->speller->lexicon, word);
    for (size_t cut = 2; cut < word.size; cut++) {
        hg_str head = hg_str_slice(word, 0, cut), tail = hg_str_slice(word, cut, word.size);
        float head_rarity = head.size > 3 ? hg_rarity_of(r->speller, find(r, head)) : INFINITY;
        float tail_rarity = tail.size > 3 ? hg_rarity_of(r->speller, find(r, tail)) : INFINITY;
        if (isfinite(tail_rarity) && hg_word_among(head, prefixes))
            cost = fminf(cost, DERIVED + HG_CONTEXT_WEIGHT * tail_rarity / 2);
        if (isfinite(head_rarity) && hg_word_among(tail, suffixes))
            cost = fminf(cost, DERIVED + HG_CONTEXT_WEIGHT * head_rarity / 2);
        cost = fminf(cost, COMPOUND + HG_CONTEXT_WEIGHT * (head_rarity + tail_rarity) / 2);
    }
    return cost;
}

/* What the word's capitals say for leaving it alone. */
static float case_allowance(const hg_proofreader *r, const hg_prose_word *word)
{
    constexpr int LONGEST_ACRONYM = 6;
    if (word->casing == HG_MIXED_CASE)
        return MIXED_CASE;
    if (!r->prose.has_case || word->casing == HG_SMALL)
        return r->technical ? JARGON : 0;
    if (word->casing == HG_CAPITALS)
        return word->plain.size <= LONGEST_ACRONYM ? ACRONYM : NAME;
    return word->opens ? 0 : NAME;
}

/* Of meaning a name, having typed no capital. */
static float capital_cost(const hg_proofreader *r, const hg_prose_word *word, int32_t meant)
{
    bool small = word->casing == HG_SMALL || !r->prose.has_case;
    return small && !r->speller->ordinary[meant] ? NAME_IN_SMALL : 0;
}

/* What looks like a rare name mistyped is more often another name. */
static float rare_name_cost(const hg_proofreader *r, int32_t meant)
{
    constexpr int RARE = 13;
    return !r->speller->ordinary[meant] && hg_rarity_of(r->speller, meant) > RARE ? RARE_NAME : 0;
}

static hg_guess as_typed(const hg_proofreader *r, const hg_prose_word *word)
{
    constexpr int SHORT = 5;
    constexpr int MIDDLING = 12;
    constexpr int RAREST = 18;
    hg_guess typed = {.words = {find(r, word->plain)}, .count = 1};
    typed.known = typed.words[0] != HG_OTHER_WORD;
    if (typed.known) /* the model underrates rare words, as it knows no contexts for them */
        typed.cost =
            capital_cost(r, word, typed.words[0]) - REAL_WORD -
            RARE_WORD * (fminf(hg_rarity_of(r->speller, typed.words[0]), RAREST) - MIDDLING);
    else
        typed.cost = coining_cost(r, word->plain) -
                     SHORT_WORD * (float)(SHORT - HG_MIN(word->plain.size, SHORT));
    typed.cost -= case_allowance(r, word);
    return typed;
}

static size_t add_splits(const hg_proofreader *r, const hg_prose_word *word, hg_guess *guesses)
{
    size_t count = 0;
    for (size_t cut = 1; word->casing != HG_MIXED_CASE && cut < word->plain.size; cut++) {
        hg_str head = hg_str_slice(word->plain, 0, cut);
        hg_str tail = hg_str_slice(word->plain, cut, word->plain.size);
        if ((head.size == 1 && !hg_word_among(head, "a i")) ||
            (tail.size == 1 && !hg_str_is(tail, "a")) || tail.data[0] == '\'')
            continue;
        hg_guess split = {HG_SPLIT_IN_TWO, {find(r, head), find(r, tail)}, 2, head, .cost = SPLIT};
        if (split.words[0] != HG_OTHER_WORD && split.words[1] != HG_OTHER_WORD)
            guesses[count++] = split;
    }
    return count;
}

static size_t add_respellings(hg_proofreader *r, const hg_prose_word *word, bool known, float limit,
                              hg_guess *guesses)
{
    const hg_candidate *found;
    size_t errors = known ? 1 : word->plain.size < 4 ? 2 : 3, count = 0;
    /* A real word's limit varies with its place. Rounded up, one search serves most of them. */
    float rounded = known ? ceilf(limit / LIMIT_STEP) * LIMIT_STEP : limit;
    size_t offered = hg_suggest(&r->suggester, r->speller, word->plain, errors, rounded, &found);
    for (const hg_candidate *next = found; next < found + offered; next++)
        if (next->total <= limit + HG_BEAM)
            guesses[count++] =
                (hg_guess){.kind = HG_RESPELT,
                           .words = {next->word},
                           .count = 1,
                           .letters = {next->letters, next->size},
                           .cost = ERROR_WEIGHT * next->cost + capital_cost(r, word, next->word) +
                                   rare_name_cost(r, next->word)};
    return count;
}

/* What speaks against a word, beside its letters and its context: errors come in company, and a
 * long non-word is seldom a coinage so near to a real word. */
static float suspicion_of(const hg_proofreader *r, const hg_prose_word *word, bool known)
{
    constexpr int LONG = 6;
    if (word->casing != HG_SMALL)
        return 0;
    if (known)
        return r->sure_errors ? REAL_AMONG_ERRORS : 0;
    return (word->plain.size >= LONG ? LONG_WORD : 0) + (r->sure_errors ? AMONG_ERRORS : 0);
}

/* Suspicion does not turn a word into a name, or part a compound. */
static bool is_everyday(const hg_proofreader *r, const hg_guess *candidate)
{
    return candidate->kind == HG_RESPELT && r->speller->ordinary[candidate->words[0]];
}

static float min_unigram_cost(const hg_proofreader *r, const hg_guess *candidates, size_t count)
{
    float least = INFINITY;
    for (const hg_guess *candidate = candidates; candidate < candidates + count; candidate++) {
        float cost = candidate->cost;
        for (size_t i = 0; i < candidate->count; i++)
            cost += hg_rarity_of(r->speller, candidate->words[i]);
        least = fminf(least, cost);
    }
    return least;
}

/* The first guess is the word as typed. */
static hg_guess choose(hg_proofreader *r, size_t place, const hg_guess *guesses, float *costs,
                       size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = costs[i] < costs[best] ? i : best;
    if (best) {
        costs[0] -= hg_chat_allowance(r, place, &guesses[best]) + hg_foreign_allowance(r, place);
        best = costs[0] <= costs[best] ? 0 : best;
    }
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += expf(costs[best] - costs[i]);
    float wrong = 1 - expf(costs[best] - costs[0]) / sum;
    hg_guess chosen = guesses[wrong >= r->confidence && 1 / sum >= LEAST_SHARE ? best : 0];
    chosen.confidence = 1 / sum;
    chosen.known = guesses[0].known;
    chosen.min_unigram_cost = chosen.known ? 0 : min_unigram_cost(r, guesses + 1, count - 1);
    return chosen;
}

static void reconsider(hg_proofreader *r, size_t place, hg_arena *arena)
{
    const hg_prose_word *word = &r->prose.words.items[place];
    hg_guess guesses[1 + MOST_GUESSES];
    hg_guess typed = guesses[0] = as_typed(r, word);
    context c = context_of(r, place, place + 1);
    float costs[1 + MOST_GUESSES];
    hg_phrase phrases[1 + MOST_GUESSES];
    phrases[0] = phrase_in(&c, typed.words, 1);
    phrases[1] = phrase_in(&c, &(int32_t){HG_OTHER_WORD}, 1);
    find_costs(r, &c, phrases, 1 + typed.known, costs);
    costs[0] += typed.cost;
    /* How well the typed word does there, on the scale of a candidate's total. */
    float limit = typed.known ? costs[0] - costs[1] : typed.cost;
    if (typed.known && limit < GATE)
        return;

    size_t count = 1 + add_respellings(r, word, typed.known, limit, guesses + 1);
    if (!typed.known && !word->disguised)
        count += add_splits(r, word, guesses + count);
    for (size_t i = 1; i < count; i++)
        phrases[i] = phrase_in(&c, guesses[i].words, guesses[i].count);
    find_costs(r, &c, phrases + 1, count - 1, costs + 1);
    float suspicion = suspicion_of(r, word, typed.known);
    for (size_t i = 1; i < count; i++)
        costs[i] += guesses[i].cost - (is_everyday(r, &guesses[i]) ? suspicion : 0);
    hg_guess *chosen = &r->guesses.items[place];
    *chosen = choose(r, place, guesses, costs, count);
    if (chosen->kind == HG_RESPELT)
        chosen->letters = hg_str_copy(arena, chosen->letters);
}

static void consider_joining(hg_proofreader *r, size_t place)
{
    const hg_prose_word *word = &r->prose.words.items[place];
    hg_guess *pair = &r->guesses.items[place];
    const char *gap = word->text.data + word->text.size;
    if (word[0].fixed || word[1].fixed || pair->kind == HG_ABSORBED ||
        gap + 1 != word[1].text.data || *gap != ' ' || word[0].disguised || word[1].disguised ||
        (word[1].casing != HG_SMALL && r->prose.has_case))
        return;
    const hg_lexicon *lexicon = &r->speller->lexicon;
    const hg_trie_node *node = hg_trie_follow(
        lexicon, hg_trie_follow(lexicon, lexicon->nodes, word->plain), word[1].plain);
    if (!node || node->word == HG_OTHER_WORD)
        return;
    int32_t apart[MOST_MEANT];
    memcpy(apart, pair[0].words, sizeof pair->words);
    memcpy(apart + pair[0].count, pair[1].words, sizeof pair->words);
    context c = context_of(r, place, place + 2);
    hg_phrase phrases[] = {phrase_in(&c, apart, pair[0].count + pair[1].count),
                           phrase_in(&c, &node->word, 1)};
    float costs[2];
    find_costs(r, &c, phrases, 2, costs);
    float gain = costs[0] - costs[1] - JOINED;
    for (size_t i = 0; i < 2; i++)
        gain += pair[i].known && pair[i].kind == HG_KEPT ? 0 : pair[i].cost;
    gain -= pair[0].known && pair[1].known ? JOINED_REAL : 0;
    float confidence = 1 / (1 + expf(-gain));
    if (gain <= 0 || confidence < r->confidence)
        return;
    pair[0] = (hg_guess){
        HG_JOINED_TO_NEXT, {node->word}, 1, .confidence = confidence, .known = pair[0].known};
    pair[1] = (hg_guess){.kind = HG_ABSORBED, .known = pair[1].known};
}

/* Leaves the stem of an unknown "Gödel's" or "film'll" as the word. */
static void drop_ending(const hg_proofreader *r, hg_prose_word *word)
{
    const char *mark = memrchr(word->plain.data, '\'', word->plain.size);
    if (!mark || word->disguised || find(r, word->plain) != HG_OTHER_WORD)
        return;
    size_t stem = (size_t)(mark - word->plain.data);
    hg_str ending = hg_str_slice(word->plain, stem + 1, word->plain.size);
    if (!stem || !hg_word_among(ending, "s d ll m re ve"))
        return;
    word->plain.size = stem;
    word->text.size -= ending.size;
    word->text.size -= word->text.data[word->text.size - 1] == '\'' ? 1 : strlen("’");
}

static bool is_kept(const hg_proofreader *r, const hg_prose_word *word, hg_arena *arena)
{
    return r->keep->keys.count &&
           hg_dictionary_find(r->keep, hg_word_in_case(arena, word->text, HG_LOWER_CASE)) >= 0;
}

static hg_guess first_guess(const hg_proofreader *r, hg_prose_word *word, hg_arena *arena)
{
    constexpr int COMMON = 13;
    constexpr int SHORTEST_WITH_DIGITS = 4;
    word->fixed |= is_kept(r, word, arena);
    drop_ending(r, word);
    word->fixed |= is_kept(r, word, arena) || (word->plain.size < 2 && !word->disguised);
    int32_t number = find(r, word->plain);
    if (word->digits &&
        (hg_rarity_of(r->speller, number) > COMMON || word->plain.size < SHORTEST_WITH_DIGITS)) {
        word->fixed = true;
        number = HG_OTHER_WORD;
    }
    hg_guess first = {.words = {number}, .count = 1, .known = number != HG_OTHER_WORD};
    bool chosen = !first.known && !word->digits && hg_is_chosen_spelling(r->builtin, word->plain);
    first.known |= chosen;
    if (!word->fixed && first.known && (word->disguised || word->digits)) {
        first.kind = HG_RESPELT;
        first.letters = word->plain;
        first.confidence = 1;
        word->fixed = true;
    }
    word->fixed |= chosen;
    return first;
}

/* Fetches the n-grams of the words from `first` on into the cache. Together, that takes little
 * longer than it would for each of them. */
static void read_ahead(const hg_proofreader *r, size_t first)
{
    constexpr int NEW_WORDS = HG_LONGEST_PHRASE - HISTORY;
    hg_phrase phrases[READ_AHEAD / NEW_WORDS + 1];
    size_t count = 0, end = HG_MIN(first + READ_AHEAD + HISTORY, r->prose.words.count);
    for (; first + HISTORY < end; first += NEW_WORDS) {
        hg_phrase *phrase = &phrases[count++];
        phrase->count = HG_MIN(end - first, HG_LONGEST_PHRASE);
        for (size_t i = 0; i < phrase->count; i++)
            phrase->words[i] = r->guesses.items[first + i].words[0];
    }
    hg_ngrams_score(&r->speller->ngrams, phrases, count, HISTORY);
}

/* A long text has one here and there whoever wrote it, and those count as none. */
static size_t count_sure_errors(const hg_proofreader *r)
{
    constexpr int MOST_WORDS_EACH = 80;
    size_t errors = 0;
    for (size_t i = 0; i < r->prose.words.count; i++)
        errors += r->guesses.items[i].kind != HG_KEPT && r->guesses.items[i].confidence > SURE;
    return errors * MOST_WORDS_EACH < r->prose.words.count ? 0 : errors;
}

void hg_proofread(hg_proofreader *reader, hg_str text, hg_arena *arena, hg_corrected *result)
{
    hg_prose_read(&reader->prose, text);
    hg_prose_word *words = reader->prose.words.items;
    size_t count = reader->prose.words.count;
    hg_reserve(&reader->guesses, count);
    hg_guess *guesses = reader->guesses.items;
    reader->text = text;
    reader->technical = reader->signs_counted = false;
    reader->sure_errors = 0;
    for (size_t i = 0; i < count; i++) {
        guesses[i] = first_guess(reader, &words[i], arena);
        reader->technical |= !guesses[i].known && words[i].plain.size > 1 &&
                             reader->prose.has_case &&
                             (words[i].fixed || words[i].casing == HG_CAPITALS);
    }
    for (size_t i = 0; i < count; i++)
        if (!words[i].fixed && !guesses[i].known)
            reconsider(reader, i, arena);
    reader->sure_errors = count_sure_errors(reader);
    for (size_t i = 0; i + 1 < count; i++)
        consider_joining(reader, i);
    /* With the non-words settled: real words, and the non-words whose company has changed. */
    for (size_t i = 0; i < count; i++) {
        if (i % READ_AHEAD == 0)
            read_ahead(reader, i);
        bool due = guesses[i].known || (reader->sure_errors && guesses[i].kind == HG_KEPT) ||
                   (i + 1 < count && guesses[i + 1].kind != HG_KEPT);
        if (due && !words[i].fixed && guesses[i].kind < HG_JOINED_TO_NEXT)
            reconsider(reader, i, arena);
    }
    hg_spare_other_languages(reader);
    hg_list_corrections(reader, arena, result);
}

void hg_proofreader_free(hg_proofreader *reader)
{
    hg_prose_free(&reader->prose);
    hg_suggester_free(&reader->suggester);
    free(reader->guesses.items);
    free(reader->log_odds.items);
}
