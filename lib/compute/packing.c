#include "compute/packing.h"

#include "compute/kernels.h"

constexpr int ROW_GRAIN = 16;

size_t hg_packed_count(size_t count)
{
    return hg_round_up(count, HG_PANEL_GROUP);
}

size_t hg_packed_size(size_t count, size_t depth)
{
    return hg_packed_count(count) / HG_PANEL * hg_panel_size(depth);
}

typedef struct {
    hg_compute *compute;
    const hg_matrix *matrix;
    hg_loop_body *change;
    void *context;
} row_packing;

static HG_LOOP_BODY(pack_some_rows)
{
    const row_packing *p = context;
    const hg_matrix *matrix = p->matrix;
    size_t depth = matrix->columns;
    int16_t *scratch = hg_scratch_reserve(&p->compute->members.items[member],
                                          HG_PANEL * hg_quantized_stride(depth), sizeof *scratch);
    for (size_t row = begin; row < end; row += HG_PANEL) {
        size_t first = HG_MIN(row, matrix->rows), rows = HG_MIN(matrix->rows - first, HG_PANEL);
        if (p->change)
            p->change(p->context, first * depth, (first + rows) * depth, member);
        p->compute->kernels->pack_rows(matrix->values + first * depth, rows, depth, scratch,
                                       hg_packed_from(matrix->by_row, depth, row));
    }
}

void hg_pack_by_row(hg_compute *compute, const hg_matrix *matrix)
{
    hg_change_and_pack_by_row(compute, matrix, nullptr, nullptr);
}

void hg_change_and_pack_by_row(hg_compute *compute, const hg_matrix *matrix, hg_loop_body *change,
                               void *context)
{
    hg_team_run(hg_compute_team(compute), hg_packed_count(matrix->rows), HG_PANEL_GROUP,
                pack_some_rows, &(row_packing){compute, matrix, change, context});
}

typedef struct {
    hg_compute *compute;
    const hg_matrix *matrix;
    const int32_t *rows;
    size_t count;
} repacking;

/* The task that has a panel's first changed row does all of them, so no two share a panel. */
static HG_LOOP_BODY(pack_some_changed_rows)
{
    const repacking *r = context;
    const hg_matrix *matrix = r->matrix;
    size_t depth = matrix->columns;
    int16_t *quantized = hg_scratch_reserve(&r->compute->members.items[member],
                                            hg_quantized_stride(depth), sizeof *quantized);
    for (size_t first = begin; first < end; first++) {
        int32_t number = r->rows[first] / HG_PANEL;
        if (first && r->rows[first - 1] / HG_PANEL == number)
            continue;
        int16_t *panel = hg_packed_from(matrix->by_row, depth, (size_t)number * HG_PANEL).panels;
        for (size_t i = first; i < r->count && r->rows[i] / HG_PANEL == number; i++) {
            size_t row = (size_t)r->rows[i];
            matrix->by_row.scales[row] =
                r->compute->kernels->quantize_row(matrix->values + row * depth, depth, quantized);
            for (size_t k = 0; k < depth; k += 2)
                memcpy(panel + k * HG_PANEL + row % HG_PANEL * 2, quantized + k,
                       2 * sizeof *quantized);
        }
        r->compute->kernels->note_panel(panel, depth);
    }
}

void hg_pack_changed_rows(hg_compute *compute, const hg_matrix *matrix, const int32_t *rows,
                          size_t count)
{
    hg_team_run(hg_compute_team(compute), count, ROW_GRAIN, pack_some_changed_rows,
                &(repacking){compute, matrix, rows, count});
}

typedef struct {
    const hg_kernels *kernels;
    const float *values;
    size_t rows, columns;
    hg_packed into;
} column_packing;

static HG_LOOP_BODY(pack_some_columns)
{
    const column_packing *p = context;
    for (size_t first = begin; first < end; first += HG_STRIP) {
        size_t count = HG_MIN(end - first, HG_STRIP);
        p->kernels->pack_strip(p->values, p->rows, p->columns, first, count,
                               hg_packed_from(p->into, p->rows, first));
        for (size_t i = first; i < first + count; i += HG_PANEL)
            p->kernels->note_panel(hg_packed_from(p->into, p->rows, i).panels, p->rows);
    }
}

void hg_pack_columns(hg_compute *compute, const float *values, size_t rows, size_t columns,
                     hg_packed into)
{
    hg_team_run(hg_compute_team(compute), hg_packed_count(columns), HG_STRIP, pack_some_columns,
                &(column_packing){compute->kernels, values, rows, columns, into});
}

void hg_pack_by_column(hg_compute *compute, const hg_matrix *matrix)
{
    hg_pack_columns(compute, matrix->values, matrix->rows, matrix->columns, matrix->by_column);
}
