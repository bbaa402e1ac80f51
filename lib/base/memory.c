#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int CACHE_LINE = 64;
constexpr int FIRST_BLOCK = 4096;

struct hg_arena_block {
    struct hg_arena_block *previous;
    alignas(16) char bytes[];
};

void hg_out_of_memory()
{
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    _exit(1);
}

static void *checked(void *memory)
{
    if (!memory)
        hg_out_of_memory();
    return memory;
}

static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX / 4)
        hg_out_of_memory();
    return bytes ? bytes : 1;
}

void *hg_alloc(size_t count, size_t size)
{
    return checked(calloc(1, bytes_for(count, size)));
}

void *hg_alloc_aligned(size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    size_t alignment = bytes >= HG_HUGE_PAGE ? HG_HUGE_PAGE : CACHE_LINE;
    void *memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0)
        hg_out_of_memory();
    if (alignment == HG_HUGE_PAGE)
        madvise(memory, bytes / HG_HUGE_PAGE * HG_HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

void *hg_resize(void *items, size_t count, size_t size)
{
    return checked(realloc(items, bytes_for(count, size)));
}

char *hg_format(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&text, format, values);
    va_end(values);
    return checked(size < 0 ? nullptr : text);
}

void *hg_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = HG_MAX(wanted, *capacity * 2 + 8);
    return hg_resize(items, *capacity, size);
}

void *hg_arena_alloc(hg_arena *arena, size_t count, size_t size)
{
    size_t bytes = hg_round_up(bytes_for(count, size), 16);
    if (!arena->block || bytes > arena->size - arena->used) {
        arena->size = HG_MAX(bytes, arena->size * 2 + FIRST_BLOCK);
        struct hg_arena_block *block = checked(malloc(sizeof *block + arena->size));
        block->previous = arena->block;
        arena->block = block;
        arena->used = 0;
    }
    void *memory = arena->block->bytes + arena->used;
    arena->used += bytes;
    return memory;
}

void hg_arena_reset(hg_arena *arena)
{
    while (arena->block && arena->block->previous) {
        struct hg_arena_block *older = arena->block->previous;
        arena->block->previous = older->previous;
        free(older);
    }
    arena->used = 0;
}

void hg_arena_free(hg_arena *arena)
{
    hg_arena_reset(arena);
    free(arena->block);
    *arena = (hg_arena){};
}
