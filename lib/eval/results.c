#include "eval/results.h"

#include <math.h>

static hg_str copy_or_null(hg_results *results, hg_str s)
{
    return s.data ? hg_str_copy(&results->arena, s) : s;
}

hg_column *hg_results_column(hg_results *results, hg_str group, hg_str name)
{
    hg_column *column = hg_arena_alloc(&results->arena, 1, sizeof *column);
    *column =
        (hg_column){.group = copy_or_null(results, group), .name = copy_or_null(results, name)};
    hg_push(&results->columns, column);
    return column;
}

void hg_column_add(hg_column *column, const char *key, hg_unit unit, hg_estimate estimate)
{
    hg_push(&column->figures, (hg_figure){key, unit, estimate, nullptr});
}

void hg_column_add_count(hg_column *column, const char *key, size_t count)
{
    hg_column_add(column, key, HG_UNIT_COUNT, (hg_estimate){.value = (double)count});
}

void hg_column_add_text(hg_column *column, const char *key, const char *text)
{
    hg_push(&column->figures, (hg_figure){.key = key, .unit = HG_UNIT_TEXT, .text = text});
}

const hg_figure *hg_column_figure(const hg_column *column, const char *key)
{
    for (size_t i = 0; i < column->figures.count; i++)
        if (strcmp(column->figures.items[i].key, key) == 0)
            return &column->figures.items[i];
    return nullptr;
}

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *text_or_null(hg_str s)
{
    json_t *text = s.data ? json_stringn(s.data, s.size) : nullptr;
    return text ? text : json_null();
}

json_t *hg_estimate_json(hg_estimate e)
{
    return json_pack("{so so so}", "value", number_or_null(e.value), "low", number_or_null(e.low),
                     "high", number_or_null(e.high));
}

static json_t *figure_json(const hg_figure *figure)
{
    hg_estimate e = figure->estimate;
    if (figure->unit == HG_UNIT_TEXT)
        return json_string(figure->text);
    if (figure->unit == HG_UNIT_COUNT)
        return json_integer((json_int_t)e.value);
    return hg_estimate_json(e);
}

static json_t *column_json(const hg_column *column)
{
    json_t *object = json_pack("{so so}", "group", text_or_null(column->group), "name",
                               text_or_null(column->name));
    for (size_t i = 0; i < column->figures.count; i++)
        json_object_set_new(object, column->figures.items[i].key,
                            figure_json(&column->figures.items[i]));
    return object;
}

static json_t *texts_json(char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(texts[i]));
    return array;
}

/* jansson leaves the controls from U+007F to U+009F raw, and terminals obey some of them. */
static int add_dumped(const char *bytes, size_t size, void *text)
{
    const unsigned char *at = (const unsigned char *)bytes;
    for (const unsigned char *end = at + size; at < end; at++) {
        bool c1_control = *at == 0xc2 && at + 1 < end && at[1] < 0xa0;
        at += c1_control;
        if (c1_control || *at == 0x7f)
            hg_buffer_printf(text, "\\u%04x", *at);
        else
            hg_buffer_add_byte(text, (char)*at);
    }
    return 0;
}

void hg_json_show(const json_t *root, size_t flags, hg_buffer *text)
{
    json_dump_callback(root, add_dumped, text, flags);
    hg_buffer_add_byte(text, '\n');
}

void hg_results_json(const hg_results *results, hg_buffer *text)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < results->columns.count; i++)
        json_array_append_new(columns, column_json(results->columns.items[i]));
    json_t *root =
        json_pack("{ss ss? sI sI so so so}", "mode", results->mode, "by", results->by, "records",
                  (json_int_t)results->records, "errors", (json_int_t)results->errors, "results",
                  columns, "notes", texts_json(results->notes.items, results->notes.count),
                  "warnings", texts_json(results->warnings.items, results->warnings.count));
    hg_json_show(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9), text);
    json_decref(root);
}

void hg_results_free(hg_results *results)
{
    for (size_t i = 0; i < results->columns.count; i++)
        free(results->columns.items[i]->figures.items);
    for (size_t i = 0; i < results->notes.count; i++)
        free(results->notes.items[i]);
    for (size_t i = 0; i < results->warnings.count; i++)
        free(results->warnings.items[i]);
    free(results->columns.items);
    free(results->notes.items);
    free(results->warnings.items);
    hg_arena_free(&results->arena);
}
