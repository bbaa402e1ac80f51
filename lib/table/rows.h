/* Cuts a text file into rows and cells, in place and without reading ahead of the row. */
#ifndef HG_TABLE_ROWS_H
#define HG_TABLE_ROWS_H

#include "base/buffer.h"
#include "base/input.h"

constexpr int HG_MAX_ROW = 16 << 20;

typedef struct {
    char separator;
    bool quoting; /* a cell that starts with a quote runs to its closing one, as in RFC 4180 */
} hg_dialect;

/* Every line is one cell. */
#define HG_WHOLE_LINES ((hg_dialect){'\n', false})

typedef struct {
    hg_str text; /* within the quotes, if it has them; those inside are still doubled */
    bool quoted;
} hg_cell;

typedef enum {
    HG_ROW_WHOLE,
    HG_ROW_UNFINISHED,
    HG_ROW_STRAY_QUOTE,
    HG_ROW_TOO_WIDE,
} hg_row_state;

/* Start it zeroed; free(row.cells.items) releases it. */
typedef struct {
    HG_VECTOR(hg_cell) cells;
    size_t size;   /* with the line end */
    size_t breaks; /* line ends inside quotes */
} hg_row;

/* Reads the row that starts `bytes`. `last` says that no more bytes will follow. */
hg_row_state hg_row_scan(hg_row *row, hg_str bytes, bool last, hg_dialect dialect);
/* Whether every cell from `first` on is white space without quotes. */
bool hg_row_is_blank(const hg_row *row, size_t first);

typedef struct {
    hg_input *input;
    uint64_t line; /* where the present row starts, from 1 */
    uint64_t item; /* its number in a JSON file, which may be all one line; or 0 */
    hg_row row;
    hg_dialect dialect; /* of the last whole row */
    hg_str raw;         /* the present row, or the first line of a bad one, without its line end */
    bool crlf;          /* whether that line end was CRLF */
    bool broken;        /* the last failure was not just one row's: reading cannot go on */
    size_t taken, lines_taken;
    bool overlong;
} hg_rows;

/* Moves to the next row, which lasts until the next call. 1, 0 at the end, or -1. After a bad row,
 * reading goes on at its second line. A byte-order mark is passed over, and the text is UTF-8. */
[[nodiscard]] int hg_rows_next(hg_rows *rows, hg_dialect dialect, hg_error *err);
/* The next line that is not blank, as `raw`. */
[[nodiscard]] int hg_rows_next_line(hg_rows *rows, hg_error *err);
/* Makes the next call read the present row again, perhaps in another dialect. */
void hg_rows_again(hg_rows *rows);

/* The steps of hg_rows_next, for those who look ahead or find the end of a row themselves. */

/* Moves past the present row. */
[[nodiscard]] int hg_rows_leave(hg_rows *rows, hg_error *err);
/* As hg_input_peek, from the present row's start. It ends the life of `raw` and `row`. */
[[nodiscard]] int hg_rows_peek(hg_rows *rows, size_t wanted, bool wait, hg_str *bytes,
                               hg_error *err);
/* The same for up to `limit` bytes that have arrived. *last says that they reach the end. */
[[nodiscard]] int hg_rows_sample(hg_rows *rows, size_t limit, hg_str *sample, bool *last,
                                 hg_error *err);
/* Makes the first `size` of the peeked bytes the present row. 1, or -1 if they are not UTF-8. */
[[nodiscard]] int hg_rows_take(hg_rows *rows, hg_str bytes, size_t size, size_t lines,
                               hg_error *err);

#endif
