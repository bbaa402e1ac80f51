#include "correct/chat.h"

/* Allowances. No candidate gains as much as the first. */
constexpr float CERTAIN = 100;
constexpr float FOR_FUNCTION_WORD = 9;
constexpr float FOR_FAR_CANDIDATE = 6;
constexpr float FOR_BRIEF_WORD = 2.5F;

constexpr int BRIEF = 3;
constexpr int SHORTEST_RUN = 3;

typedef struct {
    const char *typed, *meant;
} spelling;

/* Cuts each run of three or more of a letter down to `kept`. */
static hg_str squeezed(hg_str word, size_t kept, char letters[HG_LONGEST_ENTRY])
{
    size_t size = 0;
    for (size_t first = 0, end = 0; first < word.size; first = end) {
        while (end < word.size && word.data[end] == word.data[first])
            end++;
        for (size_t i = end - first < SHORTEST_RUN ? end - first : kept; i; i--)
            letters[size++] = word.data[first];
    }
    return (hg_str){letters, size};
}

/* In an ordinary word, one letter too many is a typo and two are emphasis. */
static bool is_drawn_out(const hg_builtin_words *builtin, hg_str word)
{
    char letters[HG_LONGEST_ENTRY];
    for (size_t kept = 1; kept < SHORTEST_RUN; kept++) {
        hg_str stem = squeezed(word, kept, letters);
        if (stem.size == word.size)
            break;
        unsigned lists = stem.size + 1 < word.size ? HG_CHAT | HG_STRETCHABLE : HG_CHAT;
        if (hg_listing_of(builtin, stem).lists & lists)
            return true;
    }
    return false;
}

bool hg_is_chosen_spelling(const hg_builtin_words *builtin, hg_str word)
{
    return hg_listing_of(builtin, word).lists & (HG_CHAT | HG_MODERN) ||
           is_drawn_out(builtin, word);
}

/* Whether `typed` is `meant` but for some of the letters in `droppable`. */
static bool leaves_out(hg_str typed, hg_str meant, const char *droppable)
{
    size_t matched = 0;
    for (size_t i = 0; i < meant.size; i++)
        if (matched < typed.size && typed.data[matched] == meant.data[i])
            matched++;
        else if (!strchr(droppable, meant.data[i]))
            return false;
    return matched == typed.size;
}

/* Whether one of the spellings, in one place, is all that parts the words. */
static bool differs_by(hg_str typed, hg_str meant, const spelling *spellings, size_t count)
{
    for (const spelling *s = spellings; s < spellings + count; s++) {
        size_t old = strlen(s->typed), new = strlen(s->meant);
        for (size_t at = 0; typed.size + new == meant.size + old && at + old <= typed.size; at++)
            if (memcmp(typed.data + at, s->typed, old) == 0 &&
                memcmp(meant.data + at, s->meant, new) == 0 &&
                memcmp(typed.data, meant.data, at) == 0 &&
                memcmp(typed.data + at + old, meant.data + at + new, typed.size - at - old) == 0)
                return true;
    }
    return false;
}

/* Of a real word. The language model knows mostly the American forms. */
static bool is_british_for(hg_str typed, hg_str meant)
{
    constexpr int SHORTEST = 6;
    static const spelling british[] = {{"is", "iz"}, {"ys", "yz"}, {"our", "or"}, {"tre", "ter"}};
    return typed.size >= SHORTEST && differs_by(typed, meant, british, HG_COUNT(british));
}

static bool is_spelt_by_ear(hg_str typed, hg_str meant)
{
    static const spelling sounds[] = {{"z", "s"},  {"z", "'s"}, {"a", "er"}, {"f", "ph"},
                                      {"f", "ve"}, {"v", "th"}, {"d", "th"}, {"ite", "ight"},
                                      {"n", "nn"}, {"t", "tt"}};
    return differs_by(typed, meant, sounds, HG_COUNT(sounds));
}

/* As "thk" is of "think": the same ends, and more letters gone than a typo would drop. */
static bool is_contraction_of(hg_str typed, hg_str meant)
{
    constexpr int LONGEST = 5;
    return typed.size <= LONGEST && typed.size + 1 < meant.size && *typed.data == *meant.data &&
           typed.data[typed.size - 1] == meant.data[meant.size - 1] &&
           leaves_out(typed, meant, "abcdefghijklmnopqrstuvwxyz'");
}

/* As in "goin". */
static bool drops_its_g(const hg_speller *speller, hg_str word)
{
    if (word.size <= BRIEF || !hg_str_ends(word, "in") || hg_is_ordinary(speller, word))
        return false;
    const hg_lexicon *lexicon = &speller->lexicon;
    const hg_trie_node *node =
        hg_trie_follow(lexicon, hg_trie_follow(lexicon, lexicon->nodes, word), hg_str_of("g"));
    return node && node->word != HG_OTHER_WORD;
}

/* A letter is no word in "U.S.", "x-ray" or "plan B". */
static bool is_mere_letter(hg_str text, const hg_prose_word *word)
{
    if (word->plain.size != 1)
        return false;
    const char *begin = word->text.data, *end = begin + word->text.size;
    bool small = word->casing == HG_SMALL;
    return (!small && *word->plain.data != 'u') ||
           (begin > text.data && !strchr(" .,!?", begin[-1])) ||
           (end < text.data + text.size && !strchr(small ? " .,!?" : " ,!?", *end));
}

static hg_tone tone_of(const hg_proofreader *r, size_t place)
{
    const hg_prose_word *word = &r->prose.words.items[place];
    if (!word->plain.size || is_mere_letter(r->text, word))
        return HG_FORMAL;
    unsigned lists = hg_listing_of(r->builtin, word->plain).lists;
    if (lists & HG_CHAT || is_drawn_out(r->builtin, word->plain))
        return HG_CHATTY;
    bool lacks_capital = r->prose.has_case && word->casing == HG_SMALL &&
                         (word->opens || hg_str_is(word->plain, "i"));
    bool clipped = drops_its_g(r->speller, word->plain);
    return lists & HG_AMBIGUOUS || lacks_capital || clipped ? HG_CASUAL : HG_FORMAL;
}

/* Doubled stops, a smiley, an emoji, or sentences with capitals and no full stop. */
static bool has_casual_marks(const hg_proofreader *r)
{
    const char *bytes = r->text.data;
    for (size_t i = 0; i + 1 < r->text.size; i++) {
        char mark = bytes[i], next = bytes[i + 1];
        if ((mark == next && strchr(".!?", mark)) || (mark == '\xf0' && next == '\x9f') ||
            ((mark == ':' || mark == ';') && strchr(")(-DP", next)))
            return true;
    }
    const hg_prose_word *last = &r->prose.words.items[r->prose.words.count - 1];
    return r->prose.has_case && last->text.data + last->text.size == bytes + r->text.size;
}

/* No word vouches for itself. In a text with other errors, casual ways are just more of them. */
static hg_tone tone_around(hg_proofreader *r, size_t place)
{
    if (!r->signs_counted) {
        memset(r->signs, 0, sizeof r->signs);
        r->signs[HG_CASUAL] = has_casual_marks(r);
        for (size_t i = 0; i < r->prose.words.count; i++)
            r->signs[tone_of(r, i)]++;
        r->signs_counted = true;
    }
    if (r->signs[HG_CHATTY])
        return HG_CHATTY;
    if (r->sure_errors || r->signs[HG_CASUAL] == (tone_of(r, place) == HG_CASUAL))
        return HG_FORMAL;
    /* A corpus in small letters has been processed, and its marks say less. */
    return r->prose.has_case ? HG_CHATTY : HG_CASUAL;
}

/* For the ways in which chat shortens words. Exchanging letters is none of them. */
static float allowance_in_chat(const hg_proofreader *r, hg_str word, const hg_guess *candidate)
{
    constexpr int COMMON = 8;
    constexpr int LONGEST_COINAGE = 6;
    constexpr float MAX_TYPO_COST = 7.5F;
    hg_str meant = candidate->letters;
    if (is_spelt_by_ear(word, meant))
        return CERTAIN;
    if (word.size > 2 && hg_is_anagram(word, meant))
        return 0;
    bool function = hg_listing_of(r->builtin, meant).lists & HG_FUNCTION_WORD;
    if (function && word.size <= BRIEF)
        return FOR_FUNCTION_WORD;
    if (leaves_out(word, meant, "aeiou'") &&
        (function || word.size + 1 < meant.size ||
         hg_rarity_of(r->speller, candidate->words[0]) < COMMON))
        return CERTAIN;
    return (word.size <= BRIEF ? FOR_BRIEF_WORD : 0) +
           (word.size <= LONGEST_COINAGE && candidate->cost > MAX_TYPO_COST ? FOR_FAR_CANDIDATE
                                                                            : 0);
}

float hg_chat_allowance(hg_proofreader *reader, size_t place, const hg_guess *candidate)
{
    hg_str word = reader->prose.words.items[place].plain, meant = candidate->letters;
    bool respelt = candidate->kind == HG_RESPELT;
    if (reader->guesses.items[place].known &&
        (hg_is_chosen_spelling(reader->builtin, word) || is_british_for(word, meant)))
        return CERTAIN;
    if (reader->prose.words.count == 1)
        return 0;
    bool clipped = drops_its_g(reader->speller, word);
    if (clipped && respelt && leaves_out(word, meant, "g"))
        return CERTAIN;
    if (clipped || hg_listing_of(reader->builtin, word).lists & HG_AMBIGUOUS ||
        (respelt && (leaves_out(word, meant, "'") || is_contraction_of(word, meant))))
        return tone_around(reader, place) == HG_FORMAL ? 0 : CERTAIN;
    /* Where typos abound, a word that may be one is one. */
    float allowance =
        respelt && reader->sure_errors < 2 ? allowance_in_chat(reader, word, candidate) : 0;
    return allowance > 0 && tone_around(reader, place) == HG_CHATTY ? allowance : 0;
}
