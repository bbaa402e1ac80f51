/* TextAttack's CSV logs, as the records that perturb would have written. */
#include <math.h>

#include "table/format.h"
#include "table/source.h"
#include "words/words.h"

static const struct {
    const char *result, *status;
} statuses[] = {
    {"Successful", "success"},
    {"Failed", "failed"},
    {"Skipped", "skipped"},
    {"Maximized", "failed"}, /* such attacks keep the prediction */
};

typedef struct {
    hg_import_options options;
    void *table;
    hg_buffer text;
    hg_words words[2];
} log_reader;

/* The texts of one cell, and how many words were marked as changed. */
typedef struct {
    hg_str texts[2];
    size_t marked;
} unmarked;

static const char *find(hg_str text, const char *part)
{
    return text.data ? memmem(text.data, text.size, part, strlen(part)) : nullptr;
}

/* The size of the first of the nullptr-ended choices that starts the text, or 0. */
static size_t size_of_start(hg_str text, const char *const *choices)
{
    while (*choices && !hg_str_starts(text, *choices))
        choices++;
    return *choices ? strlen(*choices) : 0;
}

/* Older versions wrote ">>>>" between the texts of a pair. */
static size_t break_size(hg_str text)
{
    static const char *const breaks[] = {"<SPLIT>", ">>>>", nullptr};
    return size_of_start(text, breaks);
}

/* Of the "[[[[Premise]]]]: " that opens each text of a pair, or 0. */
static size_t heading_size(hg_str text)
{
    static const char *const plain[] = {
        "Premise: ",  "Hypothesis: ", "Question: ",  "Question1: ", "Question2: ",
        "Sentence: ", "Sentence1: ",  "Sentence2: ", nullptr};
    text.size = HG_MIN(text.size, HG_LONGEST_WORD);
    const char *end = hg_str_starts(text, "[[[[") ? find(text, "]]]]: ") : nullptr;
    return end ? (size_t)(end - text.data) + strlen("]]]]: ") : size_of_start(text, plain);
}

/* The changed word in a "[[word]]" that starts the text, or an empty string. */
static hg_str marked_word(hg_str text)
{
    text.size = HG_MIN(text.size, HG_LONGEST_WORD);
    const char *end =
        hg_str_starts(text, "[[") && !hg_str_starts(text, "[[[") ? find(text, "]]") : nullptr;
    return hg_str_slice(text, end ? 2 : 0, end ? (size_t)(end - text.data) : 0);
}

static hg_str unmark_text(log_reader *log, hg_str text, hg_arena *arena, size_t *marked)
{
    log->text.size = 0;
    for (size_t taken; text.size; text = hg_str_slice(text, taken, text.size)) {
        hg_str word = marked_word(text);
        if (word.size) {
            hg_buffer_add(&log->text, word);
            taken = word.size + strlen("[[]]");
            ++*marked;
        } else {
            bool line_break = hg_str_starts(text, "<SPLIT>");
            hg_buffer_add(&log->text, line_break ? hg_str_of("\n") : hg_str_slice(text, 0, 1));
            taken = line_break ? strlen("<SPLIT>") : 1;
        }
    }
    return hg_str_copy(arena, hg_buffer_str(&log->text));
}

static unmarked unmark(log_reader *log, hg_str cell, hg_arena *arena)
{
    unmarked result = {.texts = {cell}};
    size_t first = heading_size(cell);
    for (size_t at = first; first && at < cell.size; at++) {
        size_t next = at + break_size(hg_str_slice(cell, at, cell.size));
        size_t heading = next > at ? heading_size(hg_str_slice(cell, next, cell.size)) : 0;
        if (heading) {
            result.texts[0] = hg_str_slice(cell, first, at);
            result.texts[1] = hg_str_slice(cell, next + heading, cell.size);
            break;
        }
    }
    for (size_t side = 0; side < 2 && result.texts[side].data; side++)
        result.texts[side] = unmark_text(log, result.texts[side], arena, &result.marked);
    return result;
}

static int get_cell(const hg_record *row, const char *name, hg_str *cell, hg_error *err)
{
    int place = hg_column_find(row->fields, row->count, hg_str_of(name));
    if (place < 0)
        return hg_fail(err, "no column \"%s\", which a TextAttack log has", name);
    hg_str packed = row->fields[place].packed;
    *cell = hg_value_next(&packed).text;
    return 0;
}

/* Without marks, those that differ place by place, as TextAttack counts them. */
static size_t count_words(log_reader *log, const unmarked texts[2], size_t *changed)
{
    hg_words *words = log->words;
    for (size_t i = 0; i < 2; i++) {
        words[i].count = 0;
        hg_words_split(texts[i].texts[0], &words[i]);
        hg_words_split(texts[i].texts[1], &words[i]);
    }
    *changed = HG_MAX(texts[0].marked, texts[1].marked);
    for (size_t i = 0; !texts[0].marked && !texts[1].marked && i < words[0].count; i++)
        *changed += i >= words[1].count || !hg_str_equal(words[0].items[i], words[1].items[i]);
    return words[0].count;
}

static int convert_texts(log_reader *log, const hg_record *row, hg_record *rec, hg_error *err)
{
    static const char *const columns[] = {"original_text", "perturbed_text"};
    static const char *const fields[2][2] = {{"original", "original2"}, {"text", "text2"}};
    unmarked texts[2];
    for (size_t i = 0; i < 2; i++) {
        hg_str cell;
        if (get_cell(row, columns[i], &cell, err) < 0)
            return -1;
        texts[i] = unmark(log, cell, rec->arena);
        for (size_t side = 0; side < 2 && texts[i].texts[side].data; side++)
            hg_record_set_text(rec, fields[i][side], texts[i].texts[side]);
    }
    char source[HG_SOURCE_SIZE];
    hg_source_of(texts[0].texts, &log->text, source);
    hg_record_set_text(rec, "source", (hg_str){source, sizeof source});
    size_t changed, words = count_words(log, texts, &changed);
    hg_record_set_int(rec, "words", (int64_t)words);
    hg_record_set_int(rec, "words_changed", (int64_t)changed);
    return 0;
}

static int convert_numbers(const hg_record *row, hg_record *rec, hg_error *err)
{
    static const char *const names[][2] = {{"ground_truth_output", "label"},
                                           {"num_queries", "queries"},
                                           {"original_output", "original_pred"},
                                           {"perturbed_output", "attacked_pred"}};
    for (size_t i = 0; i < HG_COUNT(names); i++) {
        hg_str cell;
        double number;
        if (get_cell(row, names[i][0], &cell, err) < 0)
            return -1;
        if (!hg_str_to_real(cell, &number) || number != floor(number) || fabs(number) > 0x1p53)
            return hg_fail(err,
                           "%s is \"%.*s\", not a whole number: only logs of attacks on "
                           "classifiers can be read",
                           names[i][0], HG_BRIEF(cell));
        hg_record_set_int(rec, names[i][1], (int64_t)number);
    }
    return 0;
}

static int convert_result(const hg_record *row, hg_record *rec, hg_error *err)
{
    hg_str result;
    if (get_cell(row, "result_type", &result, err) < 0)
        return -1;
    hg_record_set_text(rec, "attack", hg_str_of("textattack"));
    for (size_t i = 0; i < HG_COUNT(statuses); i++)
        if (hg_str_alike(hg_str_trim(result), hg_str_of(statuses[i].result))) {
            hg_record_set_text(rec, "status", hg_str_of(statuses[i].status));
            hg_record_set_packed(rec, hg_str_of("adversarial"), hg_str_of(i ? "\xc0" : "\x01"));
            return 0;
        }
    return hg_fail(err, "\"%.*s\" is no result_type of TextAttack's", HG_BRIEF(result));
}

/* The scores, and any of the user's. One named like a field, such as "attack", takes its place. */
static void keep_other_columns(const hg_record *row, hg_record *rec)
{
    size_t own = rec->count;
    rec->capacity = own + row->count;
    rec->fields = memcpy(hg_arena_alloc(rec->arena, rec->capacity, sizeof *rec->fields),
                         rec->fields, own * sizeof *rec->fields);
    for (const hg_field *column = row->fields; column < row->fields + row->count; column++) {
        if (!column->packed.size ||
            hg_word_among(column->name,
                          "original_text perturbed_text ground_truth_output num_queries "
                          "original_output perturbed_output result_type"))
            continue;
        size_t place = 0;
        while (place < own && !hg_str_equal(rec->fields[place].name, column->name))
            place++;
        rec->fields[place < own ? place : rec->count++] = *column;
    }
}

static int next_result(void *state, hg_rows *rows, hg_arena *arena, hg_record **rec, hg_error *err)
{
    log_reader *log = state;
    hg_record *row;
    int got = hg_csv_format.next(log->table, rows, arena, &row, err);
    if (got <= 0)
        return got;
    *rec = hg_record_new(arena);
    if (convert_texts(log, row, *rec, err) < 0 || convert_numbers(row, *rec, err) < 0 ||
        convert_result(row, *rec, err) < 0)
        return -1;
    keep_other_columns(row, *rec);
    return 1;
}

static void *open_log(const hg_import_options *options)
{
    log_reader *log = hg_alloc(1, sizeof *log);
    log->options = *options;
    log->options.columns = (hg_column_choice){.of[HG_ROLE_TEXT] = "perturbed_text"};
    log->table = hg_csv_format.open(&log->options);
    return log;
}

static void close_log(void *state)
{
    log_reader *log = state;
    hg_csv_format.close(log->table);
    hg_buffer_free(&log->text);
    free(log->words[0].items);
    free(log->words[1].items);
    free(log);
}

const hg_table_format hg_textattack_format = {
    "textattack",      "", .typed = true, .restores = true, .open = open_log, .next = next_result,
    .close = close_log};
