#include "words/editable.h"

#include "words/escapes.h"

constexpr size_t MARGIN = 2;
constexpr size_t BLOCK = 64;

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
static bool is_ambiguous(hg_str rest, hg_utf8_char escape, bool follows_break)
{
    return rest.data[0] == '\\' && is_among(rest.data[escape.size - 1], "nrt") && !follows_break &&
           escape.size < rest.size && hg_is_small(rest.data[escape.size]);
}

/* With spaces around it, so that a rule may look two places back or ahead. */
static void draw_outline(reader *r, hg_str chunk)
{
    hg_reserve(&r->outline, chunk.size + 2 * MARGIN);
    hg_reserve(&r->characters, chunk.size + 2 * MARGIN);
    char *outline = r->outline.items;
    character *characters = r->characters.items;
    size_t count = 0;
    for (; count < MARGIN; count++) {
        outline[count] = ' ';
        characters[count] = (character){chunk.data, false};
    }
    for (size_t at = 0; at < chunk.size; count++) {
        hg_str rest = hg_str_slice(chunk, at, chunk.size);
        char before = outline[count - 1];
        hg_utf8_char c = {};
        if (!at || *rest.data == '&' || *rest.data == '\\')
            c = hg_escape_read(rest);
        bool escaped = c.size && !is_ambiguous(rest, c, before == ' ' && characters[count - 1].odd);
        if (!escaped && (uint8_t)*rest.data < 0x80) {
            outline[count] = *rest.data;
            characters[count] = (character){rest.data, *rest.data == '`'};
            at++;
            continue;
        }
        if (!escaped)
            c = hg_utf8_char_at(chunk, at);
        bool apostrophe = stands_for_apostrophe(c.point);
        outline[count] = (char)(apostrophe ? '\'' : hg_outline_of(c.point, before));
        characters[count] = (character){rest.data, escaped || apostrophe};
        at += c.size;
    }
    for (size_t i = 0; i < MARGIN; i++, count++) {
        outline[count] = ' ';
        characters[count] = (character){chunk.data + chunk.size, false};
    }
    r->outline.count = r->characters.count = count;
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

/* Whether this sign makes its segment a link, address, handle, path, option or program. */
static bool is_code_sign(const char *at)
{
    bool attached = hg_is_alphanumeric(at[-1]);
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
        return !attached && (hg_is_letter(at[1]) || at[1] == '_');
    case '_':
        return hg_is_alphanumeric(at[1]) && (attached || at[-1] == '_');
    case '-':
        return hg_is_small(at[1]) && (at[-1] == '-' ? at[-2] : at[-1]) == ' ';
    case '/':
        return is_among(at[-1], " ~./") && hg_is_letter(at[1]);
    case ':':
        return hg_is_small(at[1]) || (attached && is_among(at[1], ":/") && at[2] != ' ');
    case '.':
        return attached && is_suffix(letters_at(at + 1), at[-1]);
    default:
        return false;
    }
}

/* Punctuation ends a segment of prose, though not one of code. */
static bool ends_segment(const char *at, bool code)
{
    if (hg_is_letter(*at))
        return false;
    if (is_among(*at, " <>\"\\"))
        return true;
    return !code && (is_among(*at, ",;!?") || (at[0] == '.' && at[1] == '.') ||
                     (hg_is_letter(at[-1]) && at[0] == '-' && at[1] == '-'));
}

static hg_str next_segment(const char *begin, bool *code)
{
    const char *at = begin;
    size_t slashes = 0;
    *code = false;
    for (bool called = false; !ends_segment(at, *code); at++) {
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
    size_t capitals = 0;
    bool small = false;
    for (size_t i = 0; i < word.size && !(capitals > 1 && small); i++) {
        bool part_goes_on = i && word.data[i - 1] != '-';
        capitals = part_goes_on ? capitals + hg_is_capital(word.data[i]) : 0;
        small = (part_goes_on && small) || hg_is_small(word.data[i]);
    }
    return capitals > 1 && small;
}

/* A single letter is an initial, a symbol or a scrap of something else. */
static inline bool is_fixed_by_size(hg_str word)
{
    int first = word.size ? *word.data | 0x20 : 0;
    return ((word.size == 1) & (first != 'a') & (first != 'i')) | (word.size > HG_LONGEST_WORD);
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
static void follow_tags(reader *r, hg_str segment)
{
    const char *end = segment.data + segment.size;
    r->tag_has_value |= memchr(segment.data, '=', segment.size) != nullptr;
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
    const char *end = r->outline.items + r->outline.count - MARGIN;
    for (const char *at = r->outline.items + MARGIN; at < end; at++) {
        bool code;
        hg_str segment = next_segment(at, &code);
        r->found.count = 0;
        hg_words_split(segment, &r->found);
        for (size_t i = 0; i < r->found.count; i++)
            add_outlined_word(r, r->found.items[i], code);
        follow_tags(r, segment);
        at += segment.size;
    }
}

/* As an initial, an abbreviation or the start of a host may. */
static bool may_own_dot(hg_str word)
{
    constexpr size_t LONGEST_ABBREVIATION = 4;
    return word.size == 1 || (word.size <= LONGEST_ABBREVIATION &&
                              (hg_word_among(word, abbreviations) || hg_word_among(word, "www")));
}

static inline const char *skip(const char *at, const char *end, bool (*belongs)(int32_t code))
{
    while (at < end && belongs(*at))
        at++;
    return at;
}

/* Past an acronym, or a word such as "Don't" or "well-made". */
static const char *skip_ordinary_word(const char *first, const char *end)
{
    const char *at = skip(first, end, hg_is_capital);
    if (at - first > 1)
        return at;
    at = skip(at, end, hg_is_small);
    while (at - first > 1 && at + 1 < end && is_among(*at, "'-") && hg_is_small(at[1]))
        at = skip(at + 1, end, hg_is_small);
    return at;
}

/* An ordinary word or a number needs no outline, even with punctuation around it. Returns whether
 * the chunk is such, having added it. */
static bool read_plain_chunk(reader *r, hg_str chunk)
{
    const char *end = chunk.data + chunk.size, *first = chunk.data + is_among(*chunk.data, "(\"");
    const char *at = skip(first, end, hg_is_digit);
    bool number = at > first;
    if (!number)
        at = skip_ordinary_word(first, end);
    hg_str word = {first, (size_t)(at - first)};
    if (!number && (is_fixed_by_size(word) || (at < end && *at == '.' && may_own_dot(word))))
        return false;
    while (at < end && (is_among(*at, ",.-!?)\"") || (*at == ':' && at + 1 == end)))
        at++;
    if (at == end && word.size)
        add_word(r, word, number ? HG_FIXED : HG_EDITABLE);
    return at == end;
}

/* A bit for each of BLOCK bytes, the first lowest. The text ends with one more space. */
typedef struct {
    uint64_t spaces, capitals, others; /* the others are no small letters either */
} byte_classes;

typedef uint8_t bytes16 [[gnu::vector_size(16)]];
typedef uint64_t halves [[gnu::vector_size(16)]];

/* From a comparison's result. The product sums the bytes into its highest. */
static inline uint64_t bits_of(halves truths)
{
    truths &= 0x8040201008040201;
    return truths[0] * 0x0101010101010101 >> 56 | truths[1] * 0x0101010101010101 >> 56 << 8;
}

static byte_classes classify_block(hg_str text, size_t first)
{
    char padded[BLOCK];
    const char *block = padded;
    size_t left = text.size - first;
    if (left >= BLOCK) {
        block = text.data + first;
    } else {
        memset(padded, 'x', BLOCK);
        *(char *)mempcpy(padded, text.data + first, left) = ' ';
    }
    byte_classes classes = {};
    for (size_t at = 0; at < BLOCK; at += sizeof(bytes16)) {
        bytes16 b;
        memcpy(&b, block + at, sizeof b);
        classes.spaces |= bits_of((halves)((b == ' ') | (b - '\t' <= '\r' - '\t'))) << at;
        classes.capitals |= bits_of((halves)(b - 'A' <= 'Z' - 'A')) << at;
        classes.others |= bits_of((halves)(b - 'a' > 'z' - 'a')) << at;
    }
    classes.others &= ~classes.spaces;
    return classes;
}

/* Most chunks are letters alone. Finding those by bits spares a mispredicted branch for each. */
void hg_words_classify(hg_str text, hg_words *words, hg_word_kinds *kinds)
{
    reader r = {words, kinds, words->count, .tag_first = SIZE_MAX};
    bool marked = false; /* the chunk holds more than a capital and then small letters */
    for (size_t first = 0, begin = 0; begin < text.size; first += BLOCK) {
        byte_classes c = classify_block(text, first);
        c.others &= ~(c.capitals & (c.spaces << 1 | (begin == first)));
        for (; c.spaces; c.spaces &= c.spaces - 1) {
            uint64_t passed = c.spaces ^ (c.spaces - 1);
            size_t end = first + (size_t)__builtin_ctzll(c.spaces);
            hg_str chunk = hg_str_slice(text, begin, end);
            marked |= (c.others & passed) != 0;
            if (chunk.size && !marked && !is_fixed_by_size(chunk))
                add_word(&r, chunk, HG_EDITABLE);
            else if (chunk.size && !read_plain_chunk(&r, chunk))
                read_chunk(&r, chunk);
            c.others &= ~passed;
            marked = false;
            begin = end + 1;
        }
        marked |= c.others != 0;
    }
    free(r.outline.items);
    free(r.characters.items);
    free(r.found.items);
}
