#include "table/layout.h"

#include <ctype.h>

#include "table/columns.h"

constexpr int SAMPLE_ROWS = 50;
constexpr int MAX_TITLE_ROWS = 10;
constexpr int LONGEST_NAME = 40;
constexpr int CONVINCING_LABELS = 10;
constexpr int CONVINCING_NUMBERS = 3;

/* What one row's cells suggest. */
typedef struct {
    size_t width;
    bool tight;    /* a separator has no space after it, which is rare in prose */
    bool numbered; /* the first or last cell is a number */
    bool usual;    /* every cell could be a column's name, and one is a usual name */
    bool text;     /* the same, with the text's name */
    size_t own;    /* how many are names of our own fields */
} shape;

static shape shape_of(const hg_row *row)
{
    const hg_cell *cells = row->cells.items;
    shape s = {.width = row->cells.count};
    bool names = true;
    bool begun = false; /* an indent separates nothing */
    for (size_t i = 0; i < s.width; i++) {
        hg_str cell = hg_str_trim(cells[i].text);
        double number;
        s.tight |= begun && (cells[i].quoted || (cell.size && cells[i].text.data[0] != ' '));
        s.numbered |= s.width > 1 && (i == 0 || i + 1 == s.width) && hg_str_to_real(cell, &number);
        names &= cell.size <= LONGEST_NAME && !(cell.size && isdigit((unsigned char)cell.data[0]));
        s.usual |= hg_name_is_among(cell, HG_USUAL_NAMES);
        s.text |= hg_name_is_among(cell, "text|sentence");
        s.own += hg_name_is_among(cell, "text|sentence|text2|label|id|seq");
        begun |= cell.size > 0;
    }
    s.usual &= names;
    s.text &= names;
    return s;
}

/* Moves *sample past its next row that is not blank. Quotes that do not pair up are text. */
static bool next_row(hg_row *row, hg_str *sample, bool last, hg_dialect dialect)
{
    do {
        if (!sample->size || (hg_row_scan(row, *sample, last, dialect) != HG_ROW_WHOLE &&
                              hg_row_scan(row, *sample, last,
                                          (hg_dialect){dialect.separator, false}) != HG_ROW_WHOLE))
            return false;
        *sample = hg_str_slice(*sample, row->size, sample->size);
    } while (hg_row_is_blank(row, 0));
    return true;
}

static bool is_own_header(shape s)
{
    return s.own > 1 || (s.text && s.tight);
}

/* Whether four in five of the rows have columns. Under a usual name, any separator will do. */
static bool have_columns(const shape *rows, size_t count)
{
    size_t parted = 0;
    for (size_t i = 0; i < count; i++)
        parted += rows[i].tight || rows[i].numbered || (rows[0].usual && rows[i].width > 1);
    return 5 * parted >= 4 * count;
}

static hg_layout judge_shapes(const shape *rows, size_t count)
{
    if (count && is_own_header(rows[0]))
        return HG_LAYOUT_TABLE;
    if (count == 1 && (rows[0].usual || have_columns(rows, 1)))
        return HG_LAYOUT_LONE_ROW;
    if (count > 1 && rows[0].width == 1 && rows[0].usual)
        return rows[0].text ? HG_LAYOUT_TABLE : HG_LAYOUT_COLUMNS;
    for (size_t top = 0; top <= MAX_TITLE_ROWS && top + 1 < count; top++) {
        /* A few lines within a text can have separators by chance, but seldom equally many. */
        bool enough = top == 0 || is_own_header(rows[top]) ||
                      (top + 2 < count && rows[top].width == rows[top + 1].width &&
                       rows[top].width == rows[top + 2].width);
        if (enough && have_columns(rows + top, 1) && have_columns(rows + top, count - top))
            return is_own_header(rows[top]) ? HG_LAYOUT_TABLE : HG_LAYOUT_COLUMNS;
    }
    return HG_LAYOUT_TEXT;
}

/* As in SST's files, or fastText's. */
static bool are_labelled(hg_row *row, hg_str sample, bool last)
{
    size_t weight = 0;
    while (weight < SAMPLE_ROWS && next_row(row, &sample, last, HG_WHOLE_LINES)) {
        hg_str line = row->cells.items[0].text;
        if (hg_str_starts(line, "__label__"))
            weight += CONVINCING_LABELS;
        else if (line.size > 2 && isdigit((unsigned char)line.data[0]) && line.data[1] == ' ')
            weight++;
        else
            return false;
    }
    return weight >= CONVINCING_LABELS;
}

static bool are_mostly_json(hg_row *row, hg_str sample, bool last)
{
    size_t count = 0, json = 0;
    for (; count < SAMPLE_ROWS && next_row(row, &sample, last, HG_WHOLE_LINES); count++) {
        hg_str line = hg_str_trim(row->cells.items[0].text);
        json += hg_str_starts(line, "{\"") || hg_str_among(line, "[ ] { } },") ||
                (hg_str_starts(line, "\"") && memmem(line.data, line.size, "\": ", 3));
    }
    return count > 2 && 3 * json >= 2 * count;
}

hg_layout hg_judge_layout(hg_str sample, bool last)
{
    hg_row row = {};
    hg_layout layout = HG_LAYOUT_TEXT;
    if (are_mostly_json(&row, sample, last))
        layout = HG_LAYOUT_JSON;
    else if (are_labelled(&row, sample, last))
        layout = HG_LAYOUT_LABELLED;
    for (const char *separator = "\t,;|"; *separator; separator++) {
        shape rows[SAMPLE_ROWS];
        size_t count = 0;
        for (hg_str rest = sample;
             count < SAMPLE_ROWS && next_row(&row, &rest, last, (hg_dialect){*separator, true});)
            rows[count++] = shape_of(&row);
        hg_layout found = judge_shapes(rows, count);
        layout = HG_MAX(layout, found);
    }
    free(row.cells.items);
    return layout;
}

bool hg_heads_numbers(hg_str sample, bool last, hg_dialect dialect)
{
    hg_row first = {}, row = {};
    bool names = next_row(&first, &sample, last, dialect), found = false;
    size_t width = first.cells.count, count = 0, *numbers = hg_alloc(width, sizeof *numbers);
    double number;
    for (; count < SAMPLE_ROWS && next_row(&row, &sample, last, dialect); count++)
        for (size_t i = 0; i < HG_MIN(width, row.cells.count); i++)
            numbers[i] += hg_str_to_real(row.cells.items[i].text, &number);
    for (size_t i = 0; i < width; i++) {
        hg_str name = hg_str_trim(first.cells.items[i].text);
        names &= name.size <= LONGEST_NAME && !hg_str_to_real(name, &number);
        found |= name.size && numbers[i] == count;
    }
    free(numbers);
    free(first.cells.items);
    free(row.cells.items);
    return names && found && count >= CONVINCING_NUMBERS;
}
