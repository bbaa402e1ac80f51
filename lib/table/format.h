/* The formats that can be imported. Each turns rows of a file into named values, and no more. */
#ifndef HG_TABLE_FORMAT_H
#define HG_TABLE_FORMAT_H

#include "table/import.h"
#include "table/rows.h"

typedef struct {
    const char *name;
    const char *suffixes; /* of the file names that imply it: ".a|.b" */
    bool typed;           /* values need not be text, and each row names its own columns */
    bool restores;        /* its columns are the pipeline's fields, as under --restore */

    /* Optional. Returns one file's state, which the options outlive. */
    void *(*open)(const hg_import_options *options);
    /* 1 with *row in `arena`, a field for each column; 0 at the end; or -1, after which the next
     * row can be read unless rows->broken. Names may repeat, and last until the next call. */
    int (*next)(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err);
    /* Optional. Gives `rec` the id of the present row, a bad one, if it can still be read. */
    void (*salvage_id)(void *state, const hg_rows *rows, hg_record *rec);
    void (*close)(void *state);
} hg_table_format;

extern const hg_table_format hg_text_format, hg_tsv_format, hg_csv_format, hg_jsonl_format,
    hg_label_text_format, hg_textattack_format, hg_json_format;

/* The format asked for, or else the one that the file's name or first lines imply. Refuses
 * Parquet, workbooks and the like, saying how to convert them, and what may be a table or text.
 * nullptr on failure. */
[[nodiscard]] const hg_table_format *hg_table_format_for(const hg_import_options *options,
                                                         hg_rows *rows, hg_error *err);

#endif
