#include "spell/prose.h"

#include <utf8proc.h>

#include "words/typing.h"

constexpr int RIGHT_QUOTE = 0x2019;

/* The ASCII letter that a character imitates, or 0. Accented letters imitate none. */
static int32_t imitated_by(int32_t code)
{
    static const int32_t more[][2] = {
        {0x391, 'A'}, {0x392, 'B'}, {0x395, 'E'}, {0x397, 'H'}, {0x399, 'I'}, {0x39a, 'K'},
        {0x39c, 'M'}, {0x39f, 'O'}, {0x3a1, 'P'}, {0x3a4, 'T'}, {0x3a7, 'X'}, {0x3b1, 'a'},
        {0x3b9, 'i'}, {0x3ba, 'k'}, {0x3bd, 'v'}, {0x3bf, 'o'}, {0x3c1, 'p'}, {0x3c5, 'u'},
        {0x430, 'a'}, {0x43a, 'k'}, {0x441, 'c'}, {0x445, 'x'}, {0x4bb, 'h'}, {0x4cf, 'l'},
    };
    for (size_t i = 0; i < HG_COUNT(more); i++)
        if (more[i][0] == code)
            return more[i][1];
    int32_t plain = (uint8_t)hg_lookalike_source(code);
    if (!plain && code > 0xff &&
        utf8proc_decompose_char(code, &plain, 1, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, nullptr) !=
            1)
        return 0;
    return hg_is_letter(plain) ? plain : 0;
}

/* As in "g00d" and "h@te". */
static int32_t letter_for_digit(int32_t code)
{
    static const char digits[] = "01345@", letters[] = "oieasa";
    const char *found = code > 0 && code < 128 ? strchr(digits, code) : nullptr;
    return found ? letters[found - digits] : 0;
}

static hg_casing casing_of(const char *letters, size_t count)
{
    size_t inner_capitals = 0, small = 0;
    for (size_t i = 0; i < count; i++) {
        inner_capitals += i && hg_is_capital(letters[i]);
        small += hg_is_small(letters[i]);
    }
    if (inner_capitals)
        return small ? HG_MIXED_CASE : HG_CAPITALS;
    return hg_is_capital(letters[0]) ? HG_CAPITALISED : HG_SMALL;
}

/* Leaves `plain` empty and the word fixed unless most of it is, or passes for, ASCII letters. */
static void spell_plainly(hg_prose *prose, hg_prose_word *word)
{
    hg_spelling spelling;
    hg_spell(word->text, &spelling);
    char letters[HG_LONGEST_WORD];
    size_t count = 0, genuine = 0, digits = 0;
    bool plain = true;
    for (size_t i = 0; plain && i < spelling.count; i++) {
        int32_t code = spelling.codes[i];
        if (hg_is_letter(code)) {
            genuine++;
        } else if (code == '\'' || code == RIGHT_QUOTE) {
            code = '\'';
        } else if (code < 128) {
            code = i && i + 1 < spelling.count ? letter_for_digit(code) : 0;
            digits++;
        } else {
            word->disguised = true;
            if (hg_is_invisible(code))
                continue;
            code = imitated_by(code);
        }
        letters[count++] = (char)code;
        plain = code;
    }
    if (!plain || !count || !genuine || genuine < digits || count > HG_LONGEST_ENTRY) {
        word->fixed = true;
        return;
    }
    word->casing = casing_of(letters, count);
    word->digits = digits;
    for (size_t i = 0; i < count; i++)
        letters[i] = (char)(hg_is_capital(letters[i]) ? letters[i] - 'A' + 'a' : letters[i]);
    word->plain = hg_str_copy(&prose->arena, (hg_str){letters, count});
}

static char byte_at(hg_str text, const char *at)
{
    return (char)(at < text.data + text.size ? *at : ' ');
}

/* Tokenized text has "ca n't" for the lexicon's "can't". */
static bool join_negation(hg_prose *prose, const hg_prose_word *word)
{
    if (!hg_str_is(word->plain, "n't") || !prose->words.count)
        return false;
    hg_prose_word *verb = &prose->words.items[prose->words.count - 1];
    if (!verb->plain.size || verb->plain.size + word->plain.size > HG_LONGEST_ENTRY)
        return false;
    char *whole = hg_arena_alloc(&prose->arena, HG_LONGEST_ENTRY + 1, 1);
    stpcpy(mempcpy(whole, verb->plain.data, verb->plain.size), "n't");
    verb->plain = hg_str_of(whole);
    verb->fixed = true;
    return true;
}

static void add_word(hg_prose *prose, hg_str part, hg_word_kind kind)
{
    hg_prose_word word = {.text = part, .plain = {"", 0}, .fixed = kind == HG_FIXED};
    spell_plainly(prose, &word);
    if (part.size && !join_negation(prose, &word))
        hg_push(&prose->words, word);
}

static bool ends_sentence(hg_str text, const hg_prose_word *word, const char *next)
{
    for (const char *at = word->text.data + word->text.size; at < next; at++)
        if (*at == '!' || *at == '?' || (*at == '\n' && byte_at(text, at + 1) == '\n') ||
            (*at == '.' && (at + 1 < next || next == text.data + text.size) &&
             word->text.size > 1 && !hg_word_among(word->plain, "mr mrs ms dr st vs")))
            return true;
    return false;
}

void hg_prose_read(hg_prose *prose, hg_str text)
{
    hg_arena_reset(&prose->arena);
    prose->words.count = prose->found.count = prose->kinds.count = 0;
    hg_words_classify(text, &prose->found, &prose->kinds);
    for (size_t i = 0; i < prose->found.count; i++)
        for (hg_str part; hg_str_split(&prose->found.items[i], '-', &part);)
            add_word(prose, part, prose->kinds.items[i]);
    size_t casings[HG_CAPITALS + 1] = {};
    for (size_t i = 0, count = prose->words.count; i < count; i++) {
        hg_prose_word *word = &prose->words.items[i];
        word->opens = !i || word[-1].closes;
        word->closes =
            ends_sentence(text, word, i + 1 < count ? word[1].text.data : text.data + text.size);
        casings[word->casing] += word->plain.size > 0;
    }
    prose->has_case = casings[HG_CAPITALISED] || (casings[HG_CAPITALS] && casings[HG_SMALL]);
}

void hg_prose_free(hg_prose *prose)
{
    free(prose->words.items);
    free(prose->found.items);
    free(prose->kinds.items);
    hg_arena_free(&prose->arena);
}
