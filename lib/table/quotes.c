#include "table/quotes.h"

/* Rows or cells of each kind, as one reading of the sample finds them. */
typedef struct {
    size_t misfits;  /* broken, or with another number of columns */
    size_t bare;     /* a quote in a cell without quotes around it */
    size_t wrapped;  /* quotes around it */
    size_t escaped;  /* and doubled quotes inside */
    size_t spanning; /* over several lines */
} evidence;

static bool has_quote(hg_str text)
{
    return memchr(text.data, '"', text.size) != NULL;
}

static evidence gather(hg_str sample, bool last, size_t columns, bool quoting)
{
    evidence found = {0};
    hg_row row = {0};
    while (sample.size) {
        hg_row_state state = hg_row_scan(&row, sample, last, (hg_dialect){'\t', quoting});
        if (state != HG_ROW_WHOLE) {
            found.misfits += last || state != HG_ROW_UNFINISHED;
            break;
        }
        found.misfits += !hg_row_is_blank(&row, row.cells.count < columns ? 0 : columns);
        found.spanning += row.breaks > 0;
        for (size_t i = 0; i < row.cells.count; i++) {
            hg_cell cell = row.cells.items[i];
            found.wrapped += cell.quoted;
            *(cell.quoted ? &found.escaped : &found.bare) += has_quote(cell.text);
        }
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
    if (quoted.bare)
        return (hg_quote_verdict){false, quoted.escaped > 0};
    if (quoted.escaped)
        return (hg_quote_verdict){true, quoted.spanning > 0 && !plain.misfits};
    return (hg_quote_verdict){false, quoted.wrapped > 0};
}
