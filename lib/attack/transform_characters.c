/* Transformations that misspell a word. */
#include "attack/transform.h"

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
    if (hg_is_word((hg_str){bytes, size}))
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

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* A random letter, never the one that it replaces, and a capital only in place of or amid such. */
static void put_letter(const spelling *s, size_t begin, size_t end)
{
    char here = characters(s, begin, s->length).data[0];
    bool capital = is_capital(here) && (end > begin || is_capital(s->proposal->word.data[1]));
    char letter;
    do
        letter = (char)((capital ? 'A' : 'a') + hg_random_below(s->proposal->random, 26));
    while (end > begin && letter == here);
    replace(s, begin, end, (hg_str){&letter, 1});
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
    put_letter(s, at, at);
}

static void substitute_at(const spelling *s, size_t at)
{
    put_letter(s, at, at + 1);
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

const hg_transform hg_character_transforms[] = {
    {"char-swap", "exchange two neighbouring characters", .propose = propose_swap},
    {"char-delete", "delete a character", .propose = propose_delete},
    {"char-insert", "insert a letter", .propose = propose_insert},
    {"char-substitute", "replace a character by a letter", .propose = propose_substitute},
    {0},
};
