#include "table/quotes.h"

constexpr int CONVINCING_CELLS = 5;

/* Rows or cells of each kind, as one reading of the sample finds them. */
typedef struct {
    size_t misfits;      /* broken, or with another number of columns */
    size_t bare;         /* a quote in a cell without quotes around it */
    size_t wrapped;      /* quotes around it */
    size_t escaped;      /* and a need for them: doubled quotes, a tab, a CR or nothing */
    size_t spanning;     /* over several lines */
    size_t unlike_excel; /* which puts quotes around just those other cells that hold a comma */
} evidence;

static bool holds(hg_str text, char byte)
{
    return memchr(text.data, byte, text.size) != nullptr;
}

static void weigh_cell(evidence *found, hg_cell cell)
{
    bool quote = holds(cell.text, '"');
    found->bare += !cell.quoted && quote;
    found->wrapped += cell.quoted;
    found->escaped += cell.quoted && (quote || holds(cell.text, '\t') || holds(cell.text, '\r') ||
                                      !hg_str_trim(cell.text).size);
    found->unlike_excel += cell.quoted != holds(cell.text, ',');
}

static evidence gather(hg_str sample, bool last, size_t columns, bool quoting)
{
    evidence found = {};
    hg_row row = {};
    while (sample.size) {
        hg_row_state state = hg_row_scan(&row, sample, last, (hg_dialect){'\t', quoting});
        if (state != HG_ROW_WHOLE) {
            found.misfits += last || state != HG_ROW_UNFINISHED;
            break;
        }
        found.misfits += !hg_row_is_blank(&row, row.cells.count < columns ? 0 : columns);
        found.spanning += row.breaks > 0;
        for (size_t i = 0; i < row.cells.count; i++)
            weigh_cell(&found, row.cells.items[i]);
        sample = hg_str_slice(sample, row.size, sample.size);
    }
    free(row.cells.items);
    return found;
}

hg_quote_verdict hg_judge_quotes(hg_str sample, bool last, size_t columns)
{
    evidence plain = gather(sample, last, columns, false);
    evidence quoted = gather(sample, last, columns, true);
    if (quoted.misfits != plain.misfits)
        return (hg_quote_verdict){quoted.misfits < plain.misfits, false};
    /* Two stray quotes can pair up across rows that are whole as they stand. */
    if (quoted.bare || (quoted.spanning && !plain.misfits && columns > 1))
        return (hg_quote_verdict){false, quoted.escaped > 0};
    if (quoted.escaped)
        return (hg_quote_verdict){true, quoted.spanning > 0 && !plain.misfits};
    if (quoted.wrapped && !quoted.unlike_excel && !quoted.spanning)
        return (hg_quote_verdict){true, quoted.wrapped < CONVINCING_CELLS};
    return (hg_quote_verdict){false, quoted.wrapped > 0};
}
