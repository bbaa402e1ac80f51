#include "correct/guess.h"

bool hg_is_anagram(hg_str a, hg_str b)
{
    int8_t surplus[HG_SYMBOLS] = {};
    for (size_t i = 0; i < a.size; i++)
        surplus[hg_symbol_of(a.data[i])]++;
    for (size_t i = 0; i < b.size; i++)
        if (!surplus[hg_symbol_of(b.data[i])]--)
            return false;
    return a.size == b.size;
}

/* In the typed word's case, and with its kind of apostrophe. */
static hg_str styled_like(hg_arena *arena, hg_str letters, const hg_prose_word *word)
{
    bool curly = memmem(word->text.data, word->text.size, "’", strlen("’"));
    bool capital =
        word->casing == HG_CAPITALISED || hg_case_of(word->text) == HG_TITLE_CASE ||
        (word->casing == HG_MIXED_CASE && word->text.data[1] == letters.data[0] - 'a' + 'A');
    char *bytes = hg_arena_alloc(arena, letters.size, sizeof "’"), *end = bytes;
    for (size_t i = 0; i < letters.size; i++)
        if (letters.data[i] == '\'')
            end = stpcpy(end, curly ? "’" : "'");
        else if (word->casing == HG_CAPITALS || (capital && !i))
            *end++ = (char)(letters.data[i] - 'a' + 'A');
        else
            *end++ = letters.data[i];
    return (hg_str){bytes, (size_t)(end - bytes)};
}

static hg_str concatenate(hg_arena *arena, hg_str head, const char *between, hg_str tail)
{
    char *bytes = hg_arena_alloc(arena, head.size + strlen(between) + tail.size + 1, 1);
    char *end =
        mempcpy(stpcpy(mempcpy(bytes, head.data, head.size), between), tail.data, tail.size);
    return (hg_str){bytes, (size_t)(end - bytes)};
}

static hg_correction correction_for(hg_arena *arena, hg_str text, const hg_prose_word *word,
                                    const hg_guess *chosen)
{
    hg_str before = word->text, after;
    if (chosen->kind == HG_JOINED_TO_NEXT) {
        before.size += 1 + word[1].text.size;
        after = concatenate(arena, word->text, "", word[1].text);
    } else if (chosen->kind == HG_SPLIT_IN_TWO) {
        uint8_t starts[HG_LONGEST_WORD + 1];
        hg_word_characters(before, starts);
        size_t cut = starts[chosen->letters.size];
        after = concatenate(arena, hg_str_slice(before, 0, cut), " ",
                            hg_str_slice(before, cut, before.size));
    } else {
        after = styled_like(arena, chosen->letters, word);
    }
    return (hg_correction){(size_t)(before.data - text.data), before, after, chosen->confidence};
}

void hg_list_corrections(const hg_proofreader *reader, hg_arena *arena, hg_corrected *result)
{
    const hg_prose_word *words = reader->prose.words.items;
    const hg_guess *guesses = reader->guesses.items;
    size_t changes = 0;
    for (size_t i = 0; i < reader->prose.words.count; i++)
        changes += guesses[i].kind != HG_KEPT;
    *result = (hg_corrected){.corrections = hg_arena_alloc(arena, changes, sizeof(hg_correction))};
    for (size_t i = 0; i < reader->prose.words.count; i++) {
        result->unknown += !guesses[i].known && !words[i].fixed;
        if (guesses[i].kind != HG_KEPT && guesses[i].kind != HG_ABSORBED)
            result->corrections[result->count++] =
                correction_for(arena, reader->text, &words[i], &guesses[i]);
    }
}
