/* Makes a record of a row, so that no column is lost and none takes on a meaning unannounced. */
#ifndef HG_TABLE_MAPPING_H
#define HG_TABLE_MAPPING_H

#include "base/dictionary.h"
#include "table/format.h"

/* Start it zeroed but for the options. The plan is kept for as long as the columns stay the same.
 */
typedef struct {
    const hg_import_options *options;
    const hg_table_format *format;
    bool used[HG_ROLE_COUNT]; /* whether any row has had the role's column */

    bool planned, exported, restoring;
    size_t seq_place; /* in an exported row */
    HG_VECTOR(hg_field) columns;
    hg_arena column_names;
    hg_roles roles;
    HG_VECTOR(struct hg_kept_column) kept;
    hg_dictionary names, announced;
    hg_buffer text, packed;
} hg_mapping;

/* Sets the format of the rows to come. */
void hg_mapping_start(hg_mapping *mapping, const hg_table_format *format);
/* The record lives in the row's arena, until the next call. `number` counts rows from 1, and
 * `csv` says that the row comes from a table of the kind in which rec-export shields formulas. */
[[nodiscard]] int hg_mapping_apply(hg_mapping *mapping, hg_record *row, bool csv, uint64_t number,
                                   hg_record **made, hg_error *err);
void hg_mapping_free(hg_mapping *mapping);

#endif
