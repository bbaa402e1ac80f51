/* Tells a table from lines of text, and a header from data, where no name or option does. */
#ifndef HG_TABLE_LAYOUT_H
#define HG_TABLE_LAYOUT_H

#include "table/rows.h"

constexpr int HG_LAYOUT_SAMPLE = 1 << 17;

/* Of two readings, the later one here prevails. */
typedef enum {
    HG_LAYOUT_TEXT,
    HG_LAYOUT_LONE_ROW, /* text so far, but the one line may start a table: the next will tell */
    HG_LAYOUT_LABELLED, /* every line seems to start with a label */
    HG_LAYOUT_COLUMNS,  /* the lines seem to have columns, but none is surely the text */
    HG_LAYOUT_JSON,     /* below a line that is not, such as a comment */
    HG_LAYOUT_TABLE,    /* under a header that needs no --text */
} hg_layout;

/* `sample` starts the file; `last` says that it reaches the end. */
hg_layout hg_judge_layout(hg_str sample, bool last);
/* Whether the first row has no number, yet stands over a column that has nothing else. */
bool hg_heads_numbers(hg_str sample, bool last, hg_dialect dialect);

#endif
