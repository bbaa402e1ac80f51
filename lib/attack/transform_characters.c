/* Transformations that misspell a word. */
#include "attack/transform.h"

#include <utf8proc.h>

#include "words/typing.h"

constexpr int ALPHABET = 26;
constexpr int MOST_SHUFFLES = 24;

typedef struct {
    hg_proposal *proposal;
    uint8_t starts[HG_LONGEST_WORD + 1];
    size_t length; /* in characters, as are all places here */
} spelling;

static hg_str characters(const spelling *s, size_t begin, size_t end)
{
    return hg_str_slice(s->proposal->word, s->starts[begin], s->starts[end]);
}

/* Proposes the word with `first` and `second` where the characters from begin to end were. */
static void splice(const spelling *s, size_t begin, size_t end, hg_str first, hg_str second)
{
    const hg_str parts[] = {characters(s, 0, begin), first, second, characters(s, end, s->length)};
    char *bytes = hg_arena_alloc(s->proposal->editor->arena,
                                 s->proposal->word.size + first.size + second.size, 1);
    size_t size = 0;
    for (size_t i = 0; i < HG_COUNT(parts); size += parts[i++].size)
        memcpy(bytes + size, parts[i].data, parts[i].size);
    /* Losing its last letter would turn "it's" into "it" and a stray mark. */
    if (hg_is_word((hg_str){bytes, size}) || (begin && hg_str_is(first, " ")))
        hg_propose(s->proposal, (hg_str){bytes, size});
}

static void replace(const spelling *s, size_t begin, size_t end, hg_str by)
{
    splice(s, begin, end, by, hg_str_of(""));
}

/* Tries an edit that spans `span` characters at random places, until enough have yielded one. */
static void at_places(hg_proposal *proposal, size_t span, void (*edit)(const spelling *, size_t))
{
    spelling s = {.proposal = proposal};
    s.length = hg_word_characters(proposal->word, s.starts);
    size_t margin = proposal->editor->recipe->inner;
    if (s.length < 2 || s.length < span + 2 * margin)
        return;
    uint8_t places[HG_LONGEST_WORD + 1];
    size_t left = 0, wanted = proposal->places ? proposal->places : SIZE_MAX;
    for (size_t at = margin; at + span + margin <= s.length && at < s.length; at++)
        places[left++] = (uint8_t)at;
    while (left && wanted) {
        size_t drawn = hg_random_below(proposal->random, left);
        size_t before = proposal->editor->changes.count;
        edit(&s, places[drawn]);
        wanted -= proposal->editor->changes.count > before;
        places[drawn] = places[--left];
    }
}

/* Tries some of the letters at random: capitals only in place of a capital, or amid such. */
static void put_letters(const spelling *s, size_t begin, size_t end, const char *letters,
                        size_t wanted)
{
    char here = characters(s, begin, s->length).data[0], pool[ALPHABET + 1];
    bool capital = hg_is_capital(here) && (end > begin || hg_is_capital(s->proposal->word.data[1]));
    size_t left = strlen(letters);
    memcpy(pool, letters, left + 1);
    while (left && wanted) {
        size_t drawn = hg_random_below(s->proposal->random, left);
        char letter = (char)(capital ? pool[drawn] - 'a' + 'A' : pool[drawn]);
        pool[drawn] = pool[--left];
        if (end == begin || letter != here) {
            replace(s, begin, end, (hg_str){&letter, 1});
            wanted--;
        }
    }
}

static void put_any_letters(const spelling *s, size_t begin, size_t end)
{
    put_letters(s, begin, end, "abcdefghijklmnopqrstuvwxyz", s->proposal->letters);
}

static void put_code(const spelling *s, size_t begin, size_t end, int32_t code)
{
    uint8_t bytes[4];
    size_t size = (size_t)utf8proc_encode_char(code, bytes);
    replace(s, begin, end, (hg_str){(const char *)bytes, size});
}

/* 0 unless the character is plain ASCII. */
static char ascii_at(const spelling *s, size_t at)
{
    hg_str character = characters(s, at, at + 1);
    return (char)(character.size == 1 ? character.data[0] : 0);
}

static void swap_at(const spelling *s, size_t at)
{
    splice(s, at, at + 2, characters(s, at + 1, at + 2), characters(s, at, at + 1));
}

static void delete_at(const spelling *s, size_t at)
{
    replace(s, at, at + 1, hg_str_of(""));
}

static void insert_at(const spelling *s, size_t at)
{
    put_any_letters(s, at, at);
}

static void substitute_at(const spelling *s, size_t at)
{
    put_any_letters(s, at, at + 1);
}

static void adjacent_key_at(const spelling *s, size_t at)
{
    put_letters(s, at, at + 1, hg_key_neighbours(ascii_at(s, at), false), ALPHABET);
}

static void near_key_at(const spelling *s, size_t at)
{
    put_letters(s, at, at + 1, hg_key_neighbours(ascii_at(s, at), true), ALPHABET);
}

static void split_at(const spelling *s, size_t at)
{
    replace(s, at, at, hg_str_of(" "));
}

static void homoglyph_at(const spelling *s, size_t at)
{
    int32_t code = hg_lookalike_of(ascii_at(s, at));
    if (code)
        put_code(s, at, at + 1, code);
}

static void invisible_at(const spelling *s, size_t at)
{
    static const int32_t zero_width[] = {0x200b, 0x200c, 0x200d, 0x2060};
    put_code(s, at, at, zero_width[hg_random_below(s->proposal->random, HG_COUNT(zero_width))]);
}

static void propose_shuffles(hg_proposal *proposal)
{
    spelling s = {.proposal = proposal};
    s.length = hg_word_characters(proposal->word, s.starts);
    size_t margin = proposal->editor->recipe->inner;
    if (s.length < 2 + 2 * margin)
        return;
    uint8_t order[HG_LONGEST_WORD];
    size_t count = s.length - 2 * margin;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint8_t)(margin + i);
    hg_editor *editor = proposal->editor;
    size_t wanted = proposal->places ? proposal->places : MOST_SHUFFLES;
    size_t enough = editor->changes.count + wanted;
    for (size_t draws = wanted + MOST_SHUFFLES; draws && editor->changes.count < enough; draws--) {
        hg_random_shuffle(proposal->random, order, count, sizeof *order);
        editor->text.size = 0;
        for (size_t i = 0; i < count; i++)
            hg_buffer_add(&editor->text, characters(&s, order[i], order[i] + 1U));
        replace(&s, margin, margin + count, hg_buffer_str(&editor->text));
    }
}

#define AT_PLACES(name, span)                                                                      \
    static void propose_##name(hg_proposal *proposal)                                              \
    {                                                                                              \
        at_places(proposal, span, name##_at);                                                      \
    }

AT_PLACES(swap, 2)
AT_PLACES(delete, 1)
AT_PLACES(insert, 0)
AT_PLACES(substitute, 1)
AT_PLACES(adjacent_key, 1)
AT_PLACES(near_key, 1)
AT_PLACES(split, 0)
AT_PLACES(homoglyph, 1)
AT_PLACES(invisible, 0)

const hg_transform hg_character_transforms[] = {
    {"char-swap", "exchange two neighbouring characters", .propose = propose_swap},
    {"char-delete", "delete a character", .propose = propose_delete},
    {"char-insert", "insert a letter", .propose = propose_insert},
    {"char-substitute", "replace a character by a letter", .propose = propose_substitute},
    {"char-shuffle", "put the characters in a random order", .propose = propose_shuffles},
    {"char-split", "insert a space", .propose = propose_split},
    {"key-adjacent", "hit the key above, below or beside", .propose = propose_adjacent_key},
    {"key-near", "hit any key that touches the right one", .propose = propose_near_key},
    {"homoglyph", "replace a character by a look-alike", .propose = propose_homoglyph},
    {"invisible", "insert a zero-width character", .propose = propose_invisible},
    {},
};
