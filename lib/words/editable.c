#include "words/editable.h"

#include "words/escapes.h"

static const char contraction_pieces[] = "ll re ve em til cos cuz tis twas bout cause";
static const char abbreviations[] = "mr mrs ms dr prof st jr sr vs etc inc corp co ltd bros ph sen "
                                    "gov lt sgt feb aug sep sept oct nov dec";
static const char domains[] = "www com net org edu gov biz uk";

/* A character of the text. */
typedef struct {
    const char *start;
    bool odd; /* escaped, or a stand-in for an apostrophe */
} character;

/* The rules read an outline of the text, which has one ASCII byte for each of its characters. */
typedef struct {
    hg_words *words;
    hg_word_kinds *kinds;
    size_t first; /* of this text's words */
    HG_VECTOR(char) outline;
    HG_VECTOR(character) characters;
    hg_words found;
    size_t tag_first; /* of the words in a tag that is still open, or else SIZE_MAX */
    bool tag_has_value;
} reader;

static inline bool is_among(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

/* Accents, wrong quotes, primes, and what a wrong encoding leaves of ’. */
static bool stands_for_apostrophe(int32_t code)
{
    return code == 0x92 || code == 0xb4 || code == 0x2bc || code == 0x2018 || code == 0x201b ||
           code == 0x2032 || code == 0xff07;
}

/* Some corpora mark a line break by a bare backslash, so "\new" may be "new" or "ew". */
static bool is_ambiguous(const reader *r, hg_str rest, hg_utf8_char escape)
{
    size_t count = r->outline.count;
    bool follows_break = r->outline.items[count - 1] == ' ' && r->characters.items[count - 1].odd;
    return rest.data[0] == '\\' && is_among(rest.data[escape.size - 1], "nrt") && !follows_break &&
           escape.size < rest.size && hg_is_small(rest.data[escape.size]);
}

static void add_character(reader *r, char outline, character c)
{
    hg_push(&r->outline, outline);
    hg_push(&r->characters, c);
}

/* With spaces around it, so that a rule may look two places back or ahead. */
static void draw_outline(reader *r, hg_str chunk)
{
    r->outline.count = r->characters.count = 0;
    for (size_t i = 0; i < 2; i++)
        add_character(r, ' ', (character){chunk.data, false});
    for (size_t at = 0; at < chunk.size;) {
        hg_str rest = hg_str_slice(chunk, at, chunk.size);
        hg_utf8_char c = {};
        if (!at || *rest.data == '&' || *rest.data == '\\')
            c = hg_escape_read(rest);
        bool escaped = c.size && !is_ambiguous(r, rest, c);
        if (!escaped)
            c = hg_utf8_char_at(chunk, at);
        bool apostrophe = stands_for_apostrophe(c.point);
        char before = r->outline.items[r->outline.count - 1];
        add_character(r, (char)(apostrophe ? '\'' : hg_outline_of(c.point, before)),
                      (character){rest.data, escaped || apostrophe || c.point == '`'});
        at += c.size;
    }
    for (size_t i = 0; i < 2; i++)
        add_character(r, ' ', (character){chunk.data + chunk.size, false});
}

static hg_str letters_at(const char *at)
{
    size_t size = 0;
    while (hg_is_letter(at[size]))
        size++;
    return (hg_str){at, size};
}

/* Of a file, a host or a ticker such as "AAPL.O", rather than the start of a sentence. */
static bool is_suffix(hg_str letters, char before_dot)
{
    return hg_is_small(*letters.data) || hg_word_among(letters, domains) ||
           (hg_is_capital(before_dot) && letters.size == 1);
}

/* Whether this sign makes its stretch a link, address, handle, path, option or program. */
static bool is_code_sign(const char *at)
{
    bool inner = hg_is_alphanumeric(at[-1]);
    switch (*at) {
    case '=':
    case '|':
    case '{':
    case '}':
        return true;
    case '#':
    case '$':
    case '%':
    case '&':
        return hg_is_letter(at[1]);
    case '@':
    case '`':
        return !inner && (hg_is_letter(at[1]) || at[1] == '_');
    case '_':
        return hg_is_alphanumeric(at[1]) && (inner || at[-1] == '_');
    case '-':
        return hg_is_small(at[1]) && (at[-1] == '-' ? at[-2] : at[-1]) == ' ';
    case '/':
        return is_among(at[-1], " ~./") && hg_is_letter(at[1]);
    case ':':
        return hg_is_small(at[1]) || (inner && is_among(at[1], ":/") && at[2] != ' ');
    case '.':
        return inner && is_suffix(letters_at(at + 1), at[-1]);
    default:
        return false;
    }
}

/* Punctuation ends a stretch of prose, though not one of code. */
static bool ends_stretch(const char *at, bool code)
{
    if (hg_is_letter(*at))
        return false;
    if (is_among(*at, " <>\"\\"))
        return true;
    return !code && (is_among(*at, ",;!?") || (at[0] == '.' && at[1] == '.') ||
                     (hg_is_letter(at[-1]) && at[0] == '-' && at[1] == '-'));
}

static hg_str next_stretch(const char *begin, bool *code)
{
    const char *at = begin;
    size_t slashes = 0;
    *code = false;
    for (bool called = false; !ends_stretch(at, *code); at++) {
        if (hg_is_alphanumeric(*at))
            continue;
        slashes += *at == '/';
        called |= *at == '(' && hg_is_letter(at[-1]);
        *code = *code || slashes > 1 || (called && *at == ')') || is_code_sign(at) ||
                (*at == '.' && hg_word_among((hg_str){begin, (size_t)(at - begin)}, "www"));
    }
    return (hg_str){begin, (size_t)(at - begin)};
}

/* As in "doItNow". One capital out of place may be a typo. */
static bool is_identifier(hg_str word)
{
    size_t inner = 0;
    bool small = false;
    for (size_t i = 0; i < word.size && !(inner > 1 && small); i++) {
        bool part_goes_on = i && word.data[i - 1] != '-';
        inner = part_goes_on ? inner + hg_is_capital(word.data[i]) : 0;
        small = (part_goes_on && small) || hg_is_small(word.data[i]);
    }
    return inner > 1 && small;
}

/* A single letter is an initial, a symbol or a scrap of something else. */
static bool is_fixed_by_size(hg_str word)
{
    return word.size == 1 ? !is_among(*word.data, "aAiI") : word.size > HG_LONGEST_WORD;
}

/* Whether the signs around a word of the outline make it something else. */
static bool is_fixed_by_place(hg_str word)
{
    const char *before = word.data - 1, *after = word.data + word.size;
    /* An edit beside a bracket could make or break a separator such as [SEP] or </s>. */
    if (is_among(before[*before == '/' ? -1 : 0], "[<") || is_among(*after, "]>") ||
        *before == '\\')
        return true;
    if (*after == '.' && (word.size == 1 ? *word.data == 'A' || *before == '.' ||
                                               (hg_is_letter(after[1]) && after[2] == '.')
                                         : hg_word_among(word, abbreviations)))
        return true;
    return (*before == '\'' && hg_word_among(word, contraction_pieces)) ||
           (*after == '\'' && hg_str_ends(word, "in")) ||
           (*before == '-' && *after == '-' && hg_word_among(word, "lrb rrb"));
}

static inline void add_word(reader *r, hg_str word, hg_word_kind kind)
{
    hg_push(r->words, word);
    hg_push(r->kinds, kind);
}

/* "ca n't" in tokenized text, and "wasn?t" or "wasn t", whose apostrophe was lost. Returns whether
 * the word may be such an ending. */
static bool spare_negated_verb(reader *r, hg_str word)
{
    constexpr int WIDEST_GAP = 8;
    size_t count = r->words->count;
    if ((word.data[word.size - 1] | 0x20) != 't' || !hg_word_among(word, "t n't n’t"))
        return false;
    if (count > r->first) {
        hg_str verb = r->words->items[count - 1];
        const char *end = verb.data + verb.size;
        if (word.data - end <= WIDEST_GAP && (word.size > 1 || (end[-1] | 0x20) == 'n'))
            r->kinds->items[count - 1] = HG_FIXED;
    }
    return true;
}

static void add_outlined_word(reader *r, hg_str outlined, bool fixed)
{
    const character *characters = r->characters.items + (outlined.data - r->outline.items);
    hg_str word = {characters->start,
                   (size_t)(characters[outlined.size].start - characters->start)};
    /* "Shi #39;ite" was one word before it lost its ampersand. */
    fixed |= outlined.data[-1] == '\'' && *characters[-1].start == '#' && hg_is_small(*word.data);
    bool letters = false, signs = false;
    for (size_t i = 0; i < outlined.size; i++) {
        char c = outlined.data[i];
        fixed |= characters[i].odd;
        letters |= hg_is_letter(c);
        signs |= hg_is_digit(c) || c == '@' || c == '*';
    }
    fixed = spare_negated_verb(r, word) || fixed || !letters || is_fixed_by_size(word) ||
            is_fixed_by_place(outlined) || is_identifier(word);
    add_word(r, word, fixed ? HG_FIXED : signs ? HG_WITH_SIGNS : HG_EDITABLE);
}

/* Words between angle brackets are prose, unless an attribute has a value. */
static void follow_tags(reader *r, hg_str stretch)
{
    const char *end = stretch.data + stretch.size;
    r->tag_has_value |= memchr(stretch.data, '=', stretch.size) != nullptr;
    if (*end != '<' && *end != '>')
        return;
    for (size_t i = r->tag_first; *end == '>' && r->tag_has_value && i < r->kinds->count; i++)
        r->kinds->items[i] = HG_FIXED;
    r->tag_first = *end == '<' && hg_is_letter(end[1]) ? r->kinds->count : SIZE_MAX;
    r->tag_has_value = false;
}

static void read_chunk(reader *r, hg_str chunk)
{
    draw_outline(r, chunk);
    const char *end = r->outline.items + r->outline.count - 2;
    for (const char *at = r->outline.items + 2; at < end; at++) {
        bool code;
        hg_str stretch = next_stretch(at, &code);
        r->found.count = 0;
        hg_words_split(stretch, &r->found);
        for (size_t i = 0; i < r->found.count; i++)
            add_outlined_word(r, r->found.items[i], code);
        follow_tags(r, stretch);
        at += stretch.size;
    }
}

/* Most chunks are an ordinary word with at most one mark, and need no outline. Returns where the
 * one at `begin` ends if it is such, having added it, and otherwise `begin`. */
static size_t read_plain_chunk(reader *r, hg_str text, size_t begin)
{
    constexpr size_t LONGEST_ABBREVIATION = 4;
    size_t end = begin + hg_is_capital(text.data[begin]);
    while (end < text.size && hg_is_small(text.data[end]))
        end++;
    hg_str word = hg_str_slice(text, begin, end);
    if (end < text.size && text.data[end] != ' ')
        end += is_among(text.data[end],
                        word.size && word.size <= LONGEST_ABBREVIATION ? ",!?" : ",!?.");
    if ((end < text.size && text.data[end] != ' ') || is_fixed_by_size(word))
        return begin;
    if (word.size)
        add_word(r, word, HG_EDITABLE);
    return end;
}

void hg_words_classify(hg_str text, hg_words *words, hg_word_kinds *kinds)
{
    reader r = {words, kinds, words->count, .tag_first = SIZE_MAX};
    for (size_t begin = 0, end = 0; begin < text.size; begin = ++end) {
        if ((end = read_plain_chunk(&r, text, begin)) > begin)
            continue;
        while (end < text.size && !hg_is_space(text.data[end]))
            end++;
        if (end > begin)
            read_chunk(&r, hg_str_slice(text, begin, end));
    }
    free(r.outline.items);
    free(r.characters.items);
    free(r.found.items);
}
