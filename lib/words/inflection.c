#include "words/inflection.h"

#include "words/words.h"

static const struct {
    const char *ending, *base_ending;
    hg_part part;
    hg_form form;
} endings[] = {
    {"s", "", HG_NOUN, HG_S_FORM},
    {"es", "", HG_NOUN, HG_S_FORM},
    {"ies", "y", HG_NOUN, HG_S_FORM},
    {"men", "man", HG_NOUN, HG_S_FORM},
    {"s", "", HG_VERB, HG_S_FORM},
    {"es", "", HG_VERB, HG_S_FORM},
    {"ies", "y", HG_VERB, HG_S_FORM},
    {"ed", "e", HG_VERB, HG_PAST_FORM},
    {"ed", "", HG_VERB, HG_PAST_FORM},
    {"ing", "e", HG_VERB, HG_ING_FORM},
    {"ing", "", HG_VERB, HG_ING_FORM},
    {"er", "e", HG_ADJECTIVE, HG_COMPARATIVE},
    {"er", "", HG_ADJECTIVE, HG_COMPARATIVE},
    {"est", "e", HG_ADJECTIVE, HG_SUPERLATIVE},
    {"est", "", HG_ADJECTIVE, HG_SUPERLATIVE},
};

static const char unchanged_in_the_past[] =
    "beat bet bid broadcast burst cast cost cut forecast hit hurt let offset put quit read reset "
    "rid set shed shut slit split spread thrust upset";

static bool ends_with_any(hg_str word, const char *list)
{
    for (hg_str rest = hg_str_of(list), item; hg_str_split(&rest, ' ', &item);)
        if (word.size >= item.size &&
            hg_str_equal(hg_str_slice(word, word.size - item.size, word.size), item))
            return true;
    return false;
}

static hg_str replace_end(hg_arena *arena, hg_str word, size_t cut, const char *ending)
{
    size_t kept = word.size - cut, added = strlen(ending);
    char *bytes = hg_arena_alloc(arena, kept + added + 1, 1);
    memcpy(bytes, word.data, kept);
    memcpy(bytes + kept, ending, added + 1);
    return (hg_str){bytes, kept + added};
}

static bool is_vowel(char c)
{
    return c && strchr("aeiouy", c);
}

static size_t syllables(hg_str word)
{
    size_t count = 0, size = word.size - hg_str_ends(word, "e");
    for (size_t i = 0; i < size; i++)
        count += is_vowel(word.data[i]) && (i == 0 || !is_vowel(word.data[i - 1]));
    return count;
}

static bool ends_like_try(hg_str word)
{
    return word.size > 1 && hg_str_ends(word, "y") && !is_vowel(word.data[word.size - 2]);
}

/* For the endings that start with an e. */
static hg_str add_e_ending(hg_arena *arena, hg_str lemma, const char *ending)
{
    if (ends_like_try(lemma))
        lemma = replace_end(arena, lemma, 1, "i");
    return replace_end(arena, lemma, hg_str_ends(lemma, "e"), ending);
}

static hg_str add_s(hg_arena *arena, hg_str lemma, hg_part part)
{
    if (part == HG_NOUN && hg_str_ends(lemma, "man") && !ends_with_any(lemma, "human aman"))
        return replace_end(arena, lemma, 3, "men");
    if (part == HG_NOUN && hg_str_ends(lemma, "s") && !ends_with_any(lemma, "ss us is as"))
        return lemma;
    if (ends_like_try(lemma) || ends_with_any(lemma, "s x z ch sh") ||
        (part == HG_VERB && ends_with_any(lemma, "do go ho to")))
        return add_e_ending(arena, lemma, "es");
    return replace_end(arena, lemma, 0, "s");
}

hg_str hg_add_ending(hg_arena *arena, hg_word_reading reading)
{
    hg_str lemma = reading.lemma;
    switch (reading.form) {
    case HG_BASE_FORM:
        return lemma;
    case HG_S_FORM:
        return add_s(arena, lemma, reading.part);
    case HG_PAST_FORM:
    case HG_PARTICIPLE:
        return hg_word_among(lemma, unchanged_in_the_past) ? lemma
                                                           : add_e_ending(arena, lemma, "ed");
    case HG_ING_FORM:
        if (hg_str_ends(lemma, "ie"))
            return replace_end(arena, lemma, 2, "ying");
        return replace_end(
            arena, lemma,
            lemma.size > 2 && hg_str_ends(lemma, "e") && !ends_with_any(lemma, "ee oe ye"), "ing");
    default:
        if (syllables(lemma) > 1U + ends_like_try(lemma) || hg_str_ends(lemma, "ed"))
            return hg_str_of("");
        return add_e_ending(arena, lemma, reading.form == HG_COMPARATIVE ? "er" : "est");
    }
}

size_t hg_strip_endings(hg_arena *arena, hg_str word, hg_word_reading readings[HG_MAX_READINGS])
{
    size_t count = 0;
    for (size_t i = 0; i < HG_COUNT(endings); i++) {
        size_t cut = strlen(endings[i].ending);
        if (word.size < cut + 2 || !hg_str_ends(word, endings[i].ending))
            continue;
        hg_word_reading reading = {replace_end(arena, word, cut, endings[i].base_ending),
                                   endings[i].part, endings[i].form};
        /* Going back again keeps "planes" from being a form of "plan". */
        if (hg_str_equal(hg_add_ending(arena, reading), word))
            readings[count++] = reading;
    }
    return count;
}

hg_form hg_irregular_form(hg_str word, hg_part part)
{
    if (part == HG_NOUN)
        return HG_S_FORM;
    if (part != HG_VERB)
        return hg_str_ends(word, "st") ? HG_SUPERLATIVE : HG_COMPARATIVE;
    if (hg_str_ends(word, "ing"))
        return HG_ING_FORM;
    if (hg_str_ends(word, "s") && !hg_str_is(word, "was"))
        return HG_S_FORM;
    return ends_with_any(word, "en wn rn rne ain done gone sung rung runk sunk tunk swum gun")
               ? HG_PARTICIPLE
               : HG_PAST_FORM;
}
