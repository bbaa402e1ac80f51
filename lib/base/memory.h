/* Allocation never returns nullptr: running out of memory ends the process with status 1. */
#ifndef HG_BASE_MEMORY_H
#define HG_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

constexpr size_t HG_HUGE_PAGE = 2 << 20;

#define HG_COUNT(array) (sizeof(array) / sizeof *(array))
#define HG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HG_MAX(a, b) ((a) > (b) ? (a) : (b))
/* For qsort. */
#define HG_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline size_t hg_round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

[[noreturn]] void hg_out_of_memory();
/* Zeroed. Release all of these with free(). */
[[nodiscard, gnu::returns_nonnull]] void *hg_alloc(size_t count, size_t size);
/* Not zeroed; aligned to a cache line, and on huge pages when large. */
[[nodiscard, gnu::returns_nonnull]] void *hg_alloc_aligned(size_t count, size_t size);
[[nodiscard, gnu::returns_nonnull]] void *hg_resize(void *items, size_t count, size_t size);
[[nodiscard, gnu::returns_nonnull, gnu::format(printf, 1, 2)]] char *hg_format(const char *format,
                                                                               ...);

/* A growable array. Start it zeroed; free(vector.items) releases it. */
#define HG_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns items with room for at least `wanted`, growing geometrically. */
[[nodiscard, gnu::returns_nonnull]] void *hg_grow(void *items, size_t *capacity, size_t wanted,
                                                  size_t size);

#define hg_reserve(vector, wanted)                                                                 \
    ((vector)->items && (wanted) <= (vector)->capacity                                             \
         ? (void)0                                                                                 \
         : (void)((vector)->items = hg_grow((vector)->items, &(vector)->capacity, (wanted),        \
                                            sizeof(typeof(*(vector)->items)))))

#define hg_push(vector, ...)                                                                       \
    do {                                                                                           \
        typeof(*(vector)->items) pushed_ = __VA_ARGS__;                                            \
        hg_reserve(vector, (vector)->count + 1);                                                   \
        (vector)->items[(vector)->count++] = pushed_;                                              \
    } while (0)

/* Many small allocations with one lifetime. Start it zeroed. */
typedef struct {
    struct hg_arena_block *block;
    size_t used, size;
} hg_arena;

/* Not zeroed; aligned for any scalar. */
[[nodiscard, gnu::returns_nonnull]] void *hg_arena_alloc(hg_arena *arena, size_t count,
                                                         size_t size);
/* Forgets every allocation but keeps the largest block for reuse. */
void hg_arena_reset(hg_arena *arena);
void hg_arena_free(hg_arena *arena);

#endif
