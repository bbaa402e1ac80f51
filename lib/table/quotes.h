/* Tells the two kinds of tab-separated file apart: a spreadsheet's, which quotes cells as CSV does,
 * and the plain kind (GLUE's), whose quotes are text and need not pair up. */
#ifndef HG_TABLE_QUOTES_H
#define HG_TABLE_QUOTES_H

#include "table/rows.h"

constexpr int HG_QUOTE_SAMPLE = 1 << 20;

typedef struct {
    bool quoting;
    bool doubtful; /* the other reading is possible too, and gives other texts */
} hg_quote_verdict;

/* `sample` starts at the first row with a quote; `last` says that it reaches the file's end. */
hg_quote_verdict hg_judge_quotes(hg_str sample, bool last, size_t columns);

#endif
