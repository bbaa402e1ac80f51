#include "eval/alignment.h"

/* Only paths that stray this far past the difference in length are tried, so time stays linear. */
constexpr int SLACK = 32;
constexpr int MOST_CELLS = 1 << 28;
enum { SAME, REPLACED, DROPPED, ADDED };

/* An edit weighs more than any number of matches, which only break ties. */
constexpr int64_t EDIT = (int64_t)1 << 30;
constexpr int64_t NEVER = INT64_MAX / 2;

/* Cell `k` of row `i` aligns the first i reference words with the first i + k - below others. */
typedef struct {
    hg_words reference, other;
    size_t below, width;
    uint8_t *operations;
} band;

static void fill_row(const band *b, size_t i, const int64_t *above, int64_t *row)
{
    for (size_t k = 0; k < b->width; k++) {
        size_t j = i + k - b->below;
        row[k] = i || j ? NEVER : 0;
        if (i + k < b->below || j > b->other.count)
            continue;
        bool same = i && j && hg_str_equal(b->reference.items[i - 1], b->other.items[j - 1]);
        int64_t costs[] = {
            [SAME] = same ? above[k] - 1 : NEVER,
            [REPLACED] = i && j ? above[k] + EDIT : NEVER,
            [DROPPED] = i && k + 1 < b->width ? above[k + 1] + EDIT : NEVER,
            [ADDED] = j && k ? row[k - 1] + EDIT : NEVER,
        };
        for (size_t operation = SAME; operation <= ADDED; operation++)
            if (costs[operation] < row[k]) {
                row[k] = costs[operation];
                b->operations[i * b->width + k] = (uint8_t)operation;
            }
    }
}

int hg_align_words(hg_words reference, hg_words other, hg_arena *arena, bool *kept,
                   size_t *distance, hg_error *err)
{
    size_t rows = reference.count, columns = other.count, shorter = HG_MIN(rows, columns);
    size_t slack = HG_MIN(SLACK, shorter);
    band b = {reference, other, rows - shorter + slack,
              rows + columns - 2 * shorter + 2 * slack + 1, nullptr};
    if (b.width > MOST_CELLS / (rows + 1))
        return hg_fail(err, "texts of %zu and %zu words are too far apart to align", rows, columns);
    b.operations = memset(hg_arena_alloc(arena, rows + 1, b.width), 0, (rows + 1) * b.width);
    int64_t *costs = hg_arena_alloc(arena, 2 * b.width, sizeof *costs);
    for (size_t i = 0; i <= rows; i++)
        fill_row(&b, i, costs + (i + 1) % 2 * b.width, costs + i % 2 * b.width);
    *distance = 0;
    for (size_t i = rows, j = columns; i || j;) {
        uint8_t operation = b.operations[i * b.width + j + b.below - i];
        *distance += operation != SAME;
        if (operation != ADDED)
            kept[--i] = operation == SAME;
        j -= operation != DROPPED;
    }
    return 0;
}
