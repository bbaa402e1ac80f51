/* The results as text: a line a figure, a column a method, in blocks that fit a terminal. */
#include "eval/results.h"

#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"

constexpr int BLOCK_COLUMNS = 3;
constexpr int KEY_WIDTH = 24;
constexpr int CELL_WIDTH = 24;
constexpr int GAP = 2;
constexpr int TEXT_WIDTH = 96;

typedef struct {
    const hg_results *results;
    hg_column *const *columns;
    size_t count, widths[BLOCK_COLUMNS];
    hg_buffer *text, cell;
} block;

static size_t shown_width(hg_str s)
{
    size_t width = 0;
    for (size_t at = 0; at < s.size;)
        width += (size_t)utf8proc_charwidth(hg_utf8_next(s, &at));
    return width;
}

/* Moves b->cell to the line. */
static void put_cell(block *b, size_t width)
{
    hg_str cell = hg_buffer_str(&b->cell);
    hg_buffer_add(b->text, cell);
    hg_buffer_printf(b->text, "%*s", (int)(width - HG_MIN(width, shown_width(cell)) + GAP), "");
    b->cell.size = 0;
}

static void end_line(hg_buffer *text)
{
    while (text->size && text->data[text->size - 1] == ' ')
        text->size--;
    hg_buffer_add_byte(text, '\n');
}

void hg_figure_show(const hg_figure *figure, hg_buffer *cell)
{
    hg_estimate e = figure->estimate;
    bool share = figure->unit == HG_UNIT_SHARE;
    double scale = share ? 100 : 1;
    int digits = figure->unit == HG_UNIT_SCORE ? 3 : 1;
    if (figure->unit == HG_UNIT_TEXT)
        hg_buffer_printf(cell, "%s", figure->text);
    else if (figure->unit == HG_UNIT_COUNT)
        hg_buffer_printf(cell, "%.0f", e.value);
    else if (isnan(e.value))
        hg_buffer_printf(cell, "-");
    else {
        hg_buffer_printf(cell, "%.*f%s", digits, e.value * scale, share ? "%" : "");
        if (!isnan(e.low))
            hg_buffer_printf(cell, " [%.*f, %.*f]", digits, e.low * scale, digits, e.high * scale);
    }
}

static void put_line(block *b, const char *key)
{
    for (const char *c = key; *c; c++)
        hg_buffer_add_byte(&b->cell, (char)(*c == '_' ? ' ' : *c));
    put_cell(b, KEY_WIDTH);
    for (size_t i = 0; i < b->count; i++) {
        const hg_figure *figure = hg_column_figure(b->columns[i], key);
        if (figure)
            hg_figure_show(figure, &b->cell);
        put_cell(b, b->widths[i]);
    }
    end_line(b->text);
}

static void show_group(const block *b, const hg_column *column, hg_buffer *text)
{
    if (!column->group.data) {
        hg_buffer_printf(text, "all");
        return;
    }
    hg_buffer_add_visible(text, hg_str_of(b->results->by));
    hg_buffer_add_byte(text, '=');
    hg_buffer_add_visible(text, column->group);
}

/* Methods head the columns where there are several, with their group in the corner. */
static void put_heading(block *b)
{
    hg_buffer_add_byte(b->text, '\n');
    if (b->columns[0]->name.data && b->results->by)
        show_group(b, b->columns[0], &b->cell);
    if (shown_width(hg_buffer_str(&b->cell)) > KEY_WIDTH) {
        put_cell(b, 0);
        end_line(b->text);
    }
    put_cell(b, KEY_WIDTH);
    for (size_t i = 0; i < b->count; i++) {
        if (b->columns[i]->name.data)
            hg_buffer_add_visible(&b->cell, b->columns[i]->name);
        else
            show_group(b, b->columns[i], &b->cell);
        b->widths[i] = HG_MAX(shown_width(hg_buffer_str(&b->cell)), (size_t)CELL_WIDTH);
        put_cell(b, b->widths[i]);
    }
    end_line(b->text);
}

static void put_block(block *b)
{
    put_heading(b);
    for (size_t i = 0; i < b->count; i++)
        for (size_t f = 0; f < b->columns[i]->figures.count; f++) {
            const char *key = b->columns[i]->figures.items[f].key;
            size_t first = 0;
            while (!hg_column_figure(b->columns[first], key))
                first++;
            if (first == i)
                put_line(b, key);
        }
}

static bool joins_block(const block *b, const hg_column *column)
{
    const hg_column *first = b->columns[0];
    bool same_group = first->group.data && column->group.data
                          ? hg_str_equal(first->group, column->group)
                          : first->group.data == column->group.data;
    return b->count < BLOCK_COLUMNS && !column->apart && (same_group || !column->name.data);
}

static void put_paragraph(hg_buffer *text, const char *prefix, const char *words)
{
    size_t start = text->size;
    hg_buffer_printf(text, "%s", prefix);
    for (hg_str rest = hg_str_of(words), word; hg_str_split(&rest, ' ', &word);) {
        if (text->size - start + word.size >= TEXT_WIDTH) {
            hg_buffer_printf(text, "\n ");
            start = text->size - 1;
        }
        hg_buffer_add_byte(text, ' ');
        hg_buffer_add_visible(text, word);
    }
    hg_buffer_add_byte(text, '\n');
}

void hg_results_table(const hg_results *results, hg_buffer *text)
{
    hg_buffer_printf(text, "%s: %" PRIu64 " records, %" PRIu64 " errors; 95%% intervals\n",
                     results->mode, results->records, results->errors);
    block b = {.results = results, .text = text};
    for (size_t done = 0; done < results->columns.count; done += b.count) {
        b.columns = results->columns.items + done;
        b.count = 1;
        while (done + b.count < results->columns.count && joins_block(&b, b.columns[b.count]))
            b.count++;
        put_block(&b);
    }
    hg_buffer_free(&b.cell);
    if (results->notes.count || results->warnings.count)
        hg_buffer_add_byte(text, '\n');
    for (size_t i = 0; i < results->notes.count; i++)
        put_paragraph(text, "Note:", results->notes.items[i]);
    for (size_t i = 0; i < results->warnings.count; i++)
        put_paragraph(text, "Warning:", results->warnings.items[i]);
}
