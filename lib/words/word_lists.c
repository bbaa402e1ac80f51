#include "words/word_lists.h"

#include "base/input.h"
#include "base/json.h"
#include "base/utf8.h"

constexpr int LONGEST_LINE = 1 << 20;
constexpr int LARGEST_JSON = 1 << 28;

#define CODESPELL_LIST "/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt"

int hg_each_line(const char *path, int (*take)(void *context, hg_str line, hg_error *err),
                 void *context, hg_error *err)
{
    hg_input *input = hg_input_open(path, err);
    if (!input)
        return -1;
    size_t number = 1, taken = 0;
    int rc;
    for (hg_str line; (rc = hg_input_line(input, LONGEST_LINE, &line, err)) > 0; number++) {
        line = hg_str_trim(hg_without_byte_order_mark(line));
        if (hg_str_valid_utf8(line) != line.size || memchr(line.data, 0, line.size))
            rc = hg_fail(err, "not UTF-8 text: convert the file with iconv");
        else if (memchr(line.data, '\r', line.size))
            rc = hg_fail(err, "lines end with a bare CR: convert the file with tr '\\r' '\\n'");
        else if (line.size)
            rc = take(context, line, err);
        if (rc < 0)
            break;
        taken += line.size > 0;
    }
    hg_input_free(input);
    if (rc < 0)
        return hg_context(err, "%s: line %zu", path, number);
    return taken ? 0 : hg_fail(err, "%s: the file is empty", path);
}

typedef struct {
    hg_dictionary *set;
    hg_word_lists *lists;
    hg_arena scratch;
    hg_words words;
    int32_t heading; /* the last "$right", or -1 */
} list_reader;

static int read_lines(list_reader reader, const char *path, int (*take)(void *, hg_str, hg_error *),
                      hg_error *err)
{
    int rc = hg_each_line(path, take, &reader, err);
    hg_arena_free(&reader.scratch);
    free(reader.words.items);
    return rc;
}

static int32_t add_folded(list_reader *reader, hg_dictionary *set, hg_str word)
{
    hg_arena_reset(&reader->scratch);
    return hg_dictionary_add(set, hg_word_in_case(&reader->scratch, word, HG_LOWER_CASE));
}

static int take_words(void *context, hg_str line, hg_error *)
{
    list_reader *reader = context;
    reader->words.count = 0;
    if (line.data[0] != '#')
        hg_words_split(line, &reader->words);
    for (size_t i = 0; i < reader->words.count; i++)
        add_folded(reader, reader->set, reader->words.items[i]);
    return 0;
}

int hg_word_set_load(hg_dictionary *set, const char *path, hg_error *err)
{
    return read_lines((list_reader){.set = set}, path, take_words, err);
}

static int32_t add_key(list_reader *reader, hg_str word)
{
    hg_word_lists *lists = reader->lists;
    int32_t number = add_folded(reader, &lists->words, hg_str_trim(word));
    if ((size_t)number == lists->lists.count)
        hg_push(&lists->lists, (hg_words){});
    return number;
}

static void add_item(hg_word_lists *lists, int32_t key, hg_str item)
{
    /* Some lists spell a space "_". */
    if (item.size <= HG_LONGEST_WORD && hg_is_word(item) && !memchr(item.data, '_', item.size))
        hg_push(&lists->lists.items[key],
                hg_word_in_case(&lists->words.arena, item, HG_LOWER_CASE));
}

static int take_misspellings(void *context, hg_str line, hg_error *err)
{
    list_reader *reader = context;
    const char *arrow = memmem(line.data, line.size, "->", 2);
    hg_str rest = line, part, item;
    if (line.data[0] == '#')
        return 0;
    if (line.data[0] == '$') {
        reader->heading = add_key(reader, hg_str_slice(line, 1, line.size));
    } else if (arrow) {
        hg_str wrong = hg_str_trim(hg_str_slice(line, 0, (size_t)(arrow - line.data)));
        rest = hg_str_slice(line, (size_t)(arrow - line.data) + 2, line.size);
        while (hg_str_split(&rest, ',', &part))
            add_item(reader->lists, add_key(reader, part), wrong);
    } else if (reader->heading >= 0) {
        add_item(reader->lists, reader->heading, line);
    } else if (hg_str_split(&rest, ':', &part) && rest.data) {
        int32_t right = add_key(reader, part);
        reader->words.count = 0;
        hg_words_split(rest, &reader->words);
        for (size_t i = 0; i < reader->words.count; i++)
            if (hg_str_split(&reader->words.items[i], '*', &item))
                add_item(reader->lists, right, item);
    } else {
        return hg_fail(err, "expected \"wrong->right\", \"right: wrong, wrong\" or \"$right\"");
    }
    return 0;
}

int hg_word_lists_load_misspellings(hg_word_lists *lists, const char *path, hg_error *err)
{
    list_reader reader = {.lists = lists, .heading = -1};
    if (read_lines(reader, path ? path : CODESPELL_LIST, take_misspellings, err) == 0)
        return 0;
    return path ? -1 : hg_context(err, "no misspellings (install codespell, or name a list)");
}

static int add_json_lists(list_reader *reader, json_t *object, hg_error *err)
{
    if (!json_is_object(object))
        return hg_fail(err, "expected an object from each word to a list of words");
    const char *word;
    json_t *list;
    json_object_foreach(object, word, list)
    {
        int32_t key = add_key(reader, hg_str_of(word));
        bool valid = json_is_array(list);
        for (size_t i = 0; valid && i < json_array_size(list); i++) {
            valid = json_is_string(json_array_get(list, i));
            add_item(reader->lists, key, hg_str_trim(hg_json_str(json_array_get(list, i))));
        }
        if (!valid)
            return hg_fail(err, "\"%.80s\" has no list of words", word);
    }
    return 0;
}

static int parse_json_lists(hg_word_lists *lists, hg_str text, hg_error *err)
{
    if (text.size > LARGEST_JSON)
        return hg_fail(err, "larger than the limit of %d MiB", LARGEST_JSON >> 20);
    json_error_t fault;
    json_t *object = json_loadb(text.data, text.size, 0, &fault);
    if (!object)
        return hg_fail(err, "line %d: %s", fault.line, fault.text);
    list_reader reader = {.lists = lists};
    int rc = add_json_lists(&reader, object, err);
    hg_arena_free(&reader.scratch);
    json_decref(object);
    return rc;
}

int hg_word_lists_load_json(hg_word_lists *lists, const char *path, hg_error *err)
{
    hg_input *input = hg_input_open(path, err);
    if (!input)
        return -1;
    hg_str text;
    int rc = hg_input_peek(input, LARGEST_JSON + 1, true, &text, err);
    if (rc == 0)
        rc = parse_json_lists(lists, hg_without_byte_order_mark(text), err);
    hg_input_free(input);
    return rc < 0 ? hg_context(err, "%s", path) : 0;
}

hg_words hg_word_lists_find(const hg_word_lists *lists, hg_str word)
{
    int32_t number = hg_dictionary_find(&lists->words, word);
    return number < 0 ? (hg_words){} : lists->lists.items[number];
}

void hg_word_lists_free(hg_word_lists *lists)
{
    for (size_t i = 0; i < lists->lists.count; i++)
        free(lists->lists.items[i].items);
    free(lists->lists.items);
    hg_dictionary_free(&lists->words);
}
