#include "compute/packing.h"

#include "compute/kernels.h"

constexpr int ROW_GRAIN = 16;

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
                                       hg_packed_from(hg_packed_of(matrix, HG_BY_ROW), depth, row));
    }
}

static void pack_by_row(hg_compute *compute, const hg_matrix *matrix, hg_loop_body *change,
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
    hg_packed by_row = hg_packed_of(matrix, HG_BY_ROW);
    size_t depth = matrix->columns;
    int16_t *quantized = hg_scratch_reserve(&r->compute->members.items[member],
                                            hg_quantized_stride(depth), sizeof *quantized);
    for (size_t first = begin; first < end; first++) {
        int32_t number = r->rows[first] / HG_PANEL;
        if (first && r->rows[first - 1] / HG_PANEL == number)
            continue;
        int16_t *panel = hg_packed_from(by_row, depth, (size_t)number * HG_PANEL).panels;
        for (size_t i = first; i < r->count && r->rows[i] / HG_PANEL == number; i++) {
            size_t row = (size_t)r->rows[i];
            by_row.scales[row] =
                r->compute->kernels->quantize_row(matrix->values + row * depth, depth, quantized);
            for (size_t k = 0; k < depth; k += 2)
                memcpy(panel + k * HG_PANEL + row % HG_PANEL * 2, quantized + k,
                       2 * sizeof *quantized);
        }
        r->compute->kernels->add_panel_terms(panel, depth);
    }
}

void hg_matrix_repack_rows(hg_compute *compute, const hg_matrix *matrix, const int32_t *rows,
                           size_t count)
{
    if (matrix->packings[HG_BY_ROW])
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
            p->kernels->add_panel_terms(hg_packed_from(p->into, p->rows, i).panels, p->rows);
    }
}

void hg_pack_columns(hg_compute *compute, const float *values, size_t rows, size_t columns,
                     hg_packed into)
{
    hg_team_run(hg_compute_team(compute), hg_packed_count(columns), HG_STRIP, pack_some_columns,
                &(column_packing){compute->kernels, values, rows, columns, into});
}

static void pack_by_column(hg_compute *compute, const hg_matrix *matrix)
{
    hg_pack_columns(compute, matrix->values, matrix->rows, matrix->columns,
                    hg_packed_of(matrix, HG_BY_COLUMN));
}

typedef struct {
    size_t integers, scales;
} packing_size;

static packing_size size_of(const hg_matrix *matrix, hg_orientation orientation)
{
    size_t count = orientation == HG_BY_ROW ? matrix->rows : matrix->columns;
    size_t depth = orientation == HG_BY_ROW ? matrix->columns : matrix->rows;
    return (packing_size){hg_packed_size(count, depth), hg_packed_count(count)};
}

static struct hg_packing *packing_of(hg_matrix *matrix, hg_orientation orientation)
{
    if (!matrix->packings[orientation])
        matrix->packings[orientation] = hg_alloc(1, sizeof(struct hg_packing));
    return matrix->packings[orientation];
}

void hg_matrix_pack(hg_compute *compute, hg_matrix *matrix, hg_orientation orientation)
{
    if (compute->precision != HG_INT16)
        return;
    struct hg_packing *packing = packing_of(matrix, orientation);
    packing_size size = size_of(matrix, orientation);
    size_t bytes = size.integers * sizeof(int16_t) + size.scales * sizeof(float);
    if (bytes > packing->room) {
        free(packing->memory);
        /* Zeroed, as shallow panels leave gaps, which reach the weight cache. */
        packing->memory = memset(hg_alloc_aligned(bytes, 1), 0, bytes);
        packing->room = bytes;
    }
    packing->packed = (hg_packed){packing->memory, (void *)(packing->memory + size.integers)};
    if (orientation == HG_BY_ROW)
        pack_by_row(compute, matrix, nullptr, nullptr);
    else
        pack_by_column(compute, matrix);
}

void hg_matrix_change(hg_compute *compute, const hg_matrix *matrix, size_t grain,
                      hg_loop_body *change, void *context)
{
    if (matrix->packings[HG_BY_ROW]) /* each few rows are packed while they are in cache */
        pack_by_row(compute, matrix, change, context);
    else
        hg_team_run(hg_compute_team(compute), matrix->rows * matrix->columns, grain, change,
                    context);
    if (matrix->packings[HG_BY_COLUMN])
        pack_by_column(compute, matrix);
}

void hg_matrix_free_packings(hg_matrix *matrix)
{
    for (size_t i = 0; i < HG_ORIENTATIONS; i++) {
        if (matrix->packings[i])
            free(matrix->packings[i]->memory);
        free(matrix->packings[i]);
        matrix->packings[i] = nullptr;
    }
}

void hg_matrix_packing_parts(const hg_matrix *matrix, hg_orientation orientation,
                             hg_packing_part parts[HG_PACKING_PARTS])
{
    packing_size size = size_of(matrix, orientation);
    hg_packed packed =
        matrix->packings[orientation] ? hg_packed_of(matrix, orientation) : (hg_packed){};
    parts[0] = (hg_packing_part){"", "I16", size.integers, packed.panels};
    parts[1] = (hg_packing_part){".scales", "F32", size.scales, packed.scales};
}

void hg_matrix_borrow_packing(hg_matrix *matrix, hg_orientation orientation,
                              const void *const data[HG_PACKING_PARTS])
{
    struct hg_packing *packing = packing_of(matrix, orientation);
    free(packing->memory);
    *packing = (struct hg_packing){.packed = {(int16_t *)data[0], (float *)data[1]}};
}
