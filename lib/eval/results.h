/* What an evaluation found, and its two renderings: a table and JSON. */
#ifndef HG_EVAL_RESULTS_H
#define HG_EVAL_RESULTS_H

#include "base/buffer.h"
#include "base/json.h"
#include "eval/interval.h"

typedef enum { HG_UNIT_COUNT, HG_UNIT_SHARE, HG_UNIT_SCORE, HG_UNIT_MEAN, HG_UNIT_TEXT } hg_unit;

typedef struct {
    const char *key; /* JSON's name; the table shows it with spaces */
    hg_unit unit;
    hg_estimate estimate;
    const char *text;
} hg_figure;

/* The figures of one method on one group of records. */
typedef struct {
    hg_str group; /* a nullptr string for all records */
    hg_str name;  /* of the method; a nullptr string where there is only one */
    bool apart;   /* the table starts a new block here */
    HG_VECTOR(hg_figure) figures;
    double (*curve)[2]; /* a detector's ROC curve over all records, for plots */
    size_t corners;
} hg_column;

/* Start it zeroed. */
typedef struct {
    const char *mode, *by;
    uint64_t records, errors; /* `records` leaves out the error records */
    HG_VECTOR(hg_column *) columns;
    HG_VECTOR(char *) notes, warnings;
    hg_arena arena;
} hg_results;

/* Copies both strings. The column lives as long as the results. */
hg_column *hg_results_column(hg_results *results, hg_str group, hg_str name);
/* Keys and texts are borrowed. */
void hg_column_add(hg_column *column, const char *key, hg_unit unit, hg_estimate estimate);
void hg_column_add_count(hg_column *column, const char *key, size_t count);
void hg_column_add_text(hg_column *column, const char *key, const char *text);
/* nullptr if the column has no such figure. */
const hg_figure *hg_column_figure(const hg_column *column, const char *key);
/* Adds the figure as the table shows it, with its interval in brackets after a space. */
void hg_figure_show(const hg_figure *figure, hg_buffer *cell);

/* A note says how to read the figures; a warning, why not to trust them. */
#define hg_results_note(results, ...) hg_push(&(results)->notes, hg_format(__VA_ARGS__))
#define hg_results_warn(results, ...) hg_push(&(results)->warnings, hg_format(__VA_ARGS__))

/* An object of `value`, `low` and `high`, each null if it is undefined. */
json_t *hg_estimate_json(hg_estimate e);
/* Adds the tree, with jansson's `flags` and no raw control character, and a line break. */
void hg_json_show(const json_t *root, size_t flags, hg_buffer *text);

void hg_results_table(const hg_results *results, hg_buffer *text);
void hg_results_json(const hg_results *results, hg_buffer *text);
void hg_results_free(hg_results *results);

#endif
