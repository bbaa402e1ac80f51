/* rec-import. An input's first line is NAME|FLAGS|SEPARATOR|ENCODING|ID|SOURCE|GROUP|TEXT|LABEL,
 * and the rest is the file. FLAGS holds a digit for --format and a letter for each other option. */
#include "fuzz.h"

#include "stream/reader.h"
#include "table/import.h"

constexpr int FORMATS = 8;

/* nullptr if it is empty. */
static const char *next_setting(hg_str *line, hg_arena *arena)
{
    hg_str setting;
    return hg_str_split(line, '|', &setting) && setting.size ? hg_str_copy(arena, setting).data
                                                             : nullptr;
}

static const char *one_of(const char *const *words, size_t count, const char *word)
{
    for (size_t i = 0; word && i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return word;
    return nullptr;
}

static hg_import_options options_from(hg_str line, hg_arena *arena)
{
    static const char *const encodings[] = {"latin1", "utf-16", "cp1252", "sjis", "unknown"};
    const char *flags = next_setting(&line, arena);
    if (!flags)
        flags = "0";
    hg_import_options options = {
        .format = (flags[0] & 0xf) % FORMATS,
        .quotes = strchr(flags, 'q')   ? HG_QUOTES_CSV
                  : strchr(flags, 't') ? HG_QUOTES_TEXT
                                       : HG_QUOTES_AUTO,
        .header = strchr(flags, 'h'),
        .header_given = strpbrk(flags, "hn"),
        .keep_empty = strchr(flags, 'e'),
        .keep_going = strchr(flags, 'k'),
        .restore = strchr(flags, 'r'),
    };
    options.separator = next_setting(&line, arena);
    options.encoding = one_of(encodings, HG_COUNT(encodings), next_setting(&line, arena));
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        if (role != HG_ROLE_TEXT2)
            options.columns.of[role] = next_setting(&line, arena);
    return options;
}

/* Whatever was imported, the next stage can read. */
static void check_stream(const char *path)
{
    hg_error err;
    hg_reader *reader = hg_reader_open(path, &err);
    EXPECT(reader);
    hg_record *rec;
    int got;
    while ((got = hg_reader_next(reader, nullptr, &rec, &err)) > 0) {
        EXPECT(hg_record_has(rec, "id") && hg_record_value(rec, "seq").count == 2);
        for (size_t i = 0; i < rec->count; i++)
            for (size_t other = 0; other < i; other++)
                EXPECT(!hg_str_equal(rec->fields[i].name, rec->fields[other].name));
    }
    EXPECT(got == 0);
    hg_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.csv", "a.tsv", "a.jsonl", "a.json", "a.txt", "a.csv.gz"};
    hg_str file = {(const char *)data, size}, line;
    if (!hg_str_split(&file, '\n', &line) || !file.data)
        return 0;
    hg_arena arena = {};
    const char *name = one_of(names, HG_COUNT(names), next_setting(&line, &arena));
    hg_import_options options = options_from(line, &arena);
    const char *path = fuzz_write(name ? name : "a", file);
    hg_job job = fuzz_job(&path, fuzz_path("stream"));
    hg_error err = {};
    if (hg_import(&options, &job, &err) == 0)
        check_stream(job.output);
    else
        EXPECT(err.message[0]);
    hg_arena_free(&arena);
    fuzz_clear();
    return 0;
}
