/* A hidden Markov model with two states: a word is the corrector's own, perhaps mistyped, or it is
 * foreign. A scrambled word is cheap to explain as a typo, and foreign words speak only for their
 * own span, so neither hides the typos in the rest of a text.
 *
 * A word's log odds are the cost of the first state less that of the second. The constants were
 * chosen on German tweets, translated program messages, and English with typos and foreign words
 * put in. */
#include "correct/language.h"

/* The most that the words on one side can say, which is the cost of changing language there. */
constexpr float OWN_SIDE = -24;
constexpr float FOREIGN_SIDE = 16;
/* The most that one word can say. */
constexpr float KNOWN_WORD = -7;
constexpr float TYPO = -10;
constexpr float LISTED_WORD = 2;
constexpr float UNKNOWN_WORD = 13;
constexpr float OTHER_LETTERS = 11;

constexpr float CHAT_RARITY = 9;
constexpr float TYPO_REBATE = 3;
constexpr float WHICH_LANGUAGE = 3;
constexpr float UNLISTED = 1;
constexpr float SPELLING_WEIGHT = 0.8F;
constexpr float NAME_WEIGHT = 0.5F;
constexpr float PER_LETTER = 2.5F;

typedef struct hg_foreign_odds {
    float word, before;
} foreign_odds;

static float within(float value, float least, float most)
{
    return fmaxf(least, fminf(value, most));
}

static bool has_other_letters(const hg_prose_word *word)
{
    for (size_t i = 0; !word->plain.size && i < word->text.size; i++)
        if ((uint8_t)word->text.data[i] >= 0x80)
            return true;
    return false;
}

static float own_cost(const hg_proofreader *r, hg_str word, const hg_guess *guess)
{
    if (!guess->known)
        return guess->min_unigram_cost - TYPO_REBATE;
    int32_t number = hg_lexicon_find(&r->speller->lexicon, word);
    return number == HG_OTHER_WORD ? CHAT_RARITY : hg_rarity_of(r->speller, number);
}

static float log_odds_of(const hg_proofreader *r, size_t place)
{
    const hg_prose_word *word = &r->prose.words.items[place];
    const hg_guess *guess = &r->guesses.items[place];
    if (has_other_letters(word))
        return OTHER_LETTERS;
    if (word->plain.size < 2 || word->digits || (word->fixed && !guess->known) ||
        guess->kind >= HG_JOINED_TO_NEXT)
        return 0;
    float own = own_cost(r, word->plain, guess), least = guess->known ? KNOWN_WORD : TYPO;
    hg_listing listing = hg_listing_of(r->builtin, word->plain);
    if (listing.lists & HG_FOREIGN)
        return within(own - WHICH_LANGUAGE - listing.foreign_rarity, least, LISTED_WORD);
    /* The lexicon's names come from many languages, so its letters serve for them all. */
    float foreign =
        UNLISTED + SPELLING_WEIGHT * hg_lexicon_spelling_cost(&r->speller->lexicon, word->plain);
    bool name = r->prose.has_case && word->casing != HG_SMALL && !word->opens;
    return (name ? NAME_WEIGHT : 1) * within(own - foreign, least, guess->known ? 0 : UNKNOWN_WORD);
}

/* The longer it is, the less likely that a typo has hit on it. */
float hg_foreign_allowance(const hg_proofreader *reader, size_t place)
{
    hg_str word = reader->prose.words.items[place].plain;
    bool foreign = hg_listing_of(reader->builtin, word).lists & HG_FOREIGN &&
                   !hg_is_ordinary(reader->speller, word);
    return foreign ? PER_LETTER * (float)(word.size - 1) : 0;
}

/* Saves weighing the known words of most texts. */
static bool may_be_foreign(const hg_proofreader *r)
{
    const hg_guess *guesses = r->guesses.items;
    size_t count = r->prose.words.count, kept = 0;
    while (kept < count && guesses[kept].kind == HG_KEPT)
        kept++;
    for (size_t i = 0; kept < count && i < count; i++)
        if ((!guesses[i].known || guesses[i].kind != HG_KEPT) && log_odds_of(r, i) >= 0)
            return true;
    return false;
}

static bool is_plainly_foreign(const hg_proofreader *r, size_t place)
{
    if (place == r->prose.words.count)
        return false;
    hg_str word = r->prose.words.items[place].plain;
    return hg_listing_of(r->builtin, word).lists & HG_FOREIGN &&
           (r->log_odds.items[place].word >= LISTED_WORD ||
            (word.size > 2 && !hg_is_ordinary(r->speller, word)));
}

/* In "no es un problema para nosotros" only the supposed typo speaks for English, and it has
 * foreign words on both sides. Cognates pass for typos, but not for words with their letters
 * exchanged. */
static bool is_all_foreign(const hg_proofreader *r)
{
    constexpr float PLAINLY_OWN = -3;
    size_t foreign = 0, changed = 0;
    bool opened = false, enclosed = false;
    for (size_t i = 0; i < r->prose.words.count; i++) {
        const hg_guess *guess = &r->guesses.items[i];
        float word = r->log_odds.items[i].word;
        if (guess->kind == HG_KEPT ? guess->known && word <= PLAINLY_OWN
                                   : hg_is_anagram(r->prose.words.items[i].plain, guess->letters))
            return false;
        foreign += word >= LISTED_WORD;
        changed += guess->kind != HG_KEPT;
        enclosed |= opened && word >= LISTED_WORD;
        opened |= foreign && guess->kind != HG_KEPT;
    }
    return enclosed && foreign > changed;
}

/* Such as "muy bien", which is too short to outweigh the words around it. */
static bool is_in_quoted_phrase(const hg_proofreader *r, size_t place)
{
    return is_plainly_foreign(r, place) &&
           ((place && is_plainly_foreign(r, place - 1)) || is_plainly_foreign(r, place + 1));
}

void hg_spare_other_languages(hg_proofreader *reader)
{
    if (!may_be_foreign(reader))
        return;
    size_t count = reader->prose.words.count;
    hg_reserve(&reader->log_odds, count);
    foreign_odds *log_odds = reader->log_odds.items;
    hg_guess *guesses = reader->guesses.items;
    float before = 0, after = 0;
    for (size_t i = 0; i < count; i++) {
        log_odds[i] = (foreign_odds){log_odds_of(reader, i), before};
        before = within(before + log_odds[i].word, OWN_SIDE, FOREIGN_SIDE);
    }
    bool all = is_all_foreign(reader);
    /* Two words to be joined both have log odds of 0, so they get the same verdict. */
    for (size_t i = count; i--;) {
        if (all || log_odds[i].before + log_odds[i].word + after > 0 ||
            is_in_quoted_phrase(reader, i))
            guesses[i].kind = HG_KEPT;
        after = within(after + log_odds[i].word, OWN_SIDE, FOREIGN_SIDE);
    }
}
