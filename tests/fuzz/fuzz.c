#include "fuzz.h"

#include <sanitizer/asan_interface.h>
#include <stdckdint.h>
#include <stdio.h>
#include <unistd.h>

#include "base/dictionary.h"
#include "base/file.h"

static char *folder;
static hg_dictionary paths;

void fuzz_abort(const char *file, int line, const char *condition)
{
    printf("%s:%d: expected %s\n", file, line, condition); /* stderr is closed while fuzzing */
    fflush(stdout);
    abort();
}

static void remove_folder()
{
    fuzz_clear();
    rmdir(folder);
}

const char *fuzz_folder()
{
    if (!folder) {
        const char *parent = hg_environment("TMPDIR");
        folder = hg_format("%s/headgate-fuzz.XXXXXX", parent ? parent : "/tmp");
        EXPECT(mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

const char *fuzz_path(const char *name)
{
    char *path = hg_format("%s/%s", fuzz_folder(), name);
    int32_t number = hg_dictionary_add(&paths, hg_str_of(path));
    free(path);
    return paths.keys.items[number].data;
}

const char *fuzz_write(const char *name, hg_str contents)
{
    const char *path = fuzz_path(name);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(contents.data, 1, contents.size, file) == contents.size);
    EXPECT(fclose(file) == 0);
    return path;
}

hg_str fuzz_unpack(hg_str bundle, const char *const *names)
{
    hg_str first = {"", 0}, name;
    fuzz_split(&bundle, "\n==> ", &first);
    for (hg_str file; fuzz_split(&bundle, "\n==> ", &file);) {
        hg_str_split(&file, '\n', &name);
        for (size_t i = 0; file.data && names[i]; i++)
            if (hg_str_is(name, names[i]))
                fuzz_write(names[i], file);
    }
    return first;
}

void fuzz_clear()
{
    for (size_t i = 0; i < paths.keys.count; i++)
        unlink(paths.keys.items[i].data);
    hg_dictionary_clear(&paths);
}

bool fuzz_split(hg_str *rest, const char *separator, hg_str *part)
{
    if (!rest->data)
        return false;
    size_t width = strlen(separator);
    const char *found = memmem(rest->data, rest->size, separator, width);
    *part = hg_str_slice(*rest, 0, found ? (size_t)(found - rest->data) : rest->size);
    *rest = found ? hg_str_slice(*rest, part->size + width, rest->size) : (hg_str){};
    return true;
}

hg_job fuzz_job(const char **input, const char *output)
{
    static const char *name = "fuzz";
    return (hg_job){
        .output = output, .threads = 1, .inputs = {input, 1, 1}, .command = {&name, 1, 1}};
}

/* ASan cannot see a read past a mapped file or an arena's allocation. The linker's --wrap sends the
 * library's calls here, where each gets an edge that it can see. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-redundant-parentheses) */
typeof(hg_file_map) __real_hg_file_map, __wrap_hg_file_map;
typeof(hg_file_unmap) __real_hg_file_unmap, __wrap_hg_file_unmap;
typeof(hg_arena_alloc) __real_hg_arena_alloc, __wrap_hg_arena_alloc;

int __wrap_hg_file_map(const char *path, hg_str *contents, hg_error *err)
{
    if (__real_hg_file_map(path, contents, err) < 0)
        return -1;
    hg_str mapped = *contents;
    if (mapped.size)
        contents->data = memcpy(hg_alloc(mapped.size, 1), mapped.data, mapped.size);
    __real_hg_file_unmap(mapped);
    return 0;
}

void __wrap_hg_file_unmap(hg_str contents)
{
    if (contents.size)
        free((void *)contents.data);
}

void *__wrap_hg_arena_alloc(hg_arena *arena, size_t count, size_t size)
{
    size_t bytes, gap = 16;
    EXPECT(!ckd_mul(&bytes, count, size) && bytes < SIZE_MAX - gap);
    char *memory = __real_hg_arena_alloc(arena, bytes + gap, 1);
    ASAN_POISON_MEMORY_REGION(memory, bytes + gap);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,*-redundant-parentheses) */
