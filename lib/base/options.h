/* A table of named, typed settings. It reads YAML here, and in cli/ flags, help and provenance. */
#ifndef HG_BASE_OPTIONS_H
#define HG_BASE_OPTIONS_H

#include "base/buffer.h"
#include "base/json.h"

typedef enum {
    HG_OPTION_END,
    HG_OPTION_FLAG,   /* bool; --no-NAME turns it off */
    HG_OPTION_COUNT,  /* size_t */
    HG_OPTION_REAL,   /* double */
    HG_OPTION_STRING, /* const char *; a YAML list is joined with commas */
    HG_OPTION_CHOICE, /* int, or enum : int; the place of the word in `argument`, "a|b|c" */
    HG_OPTION_LIST,   /* hg_strings; may be repeated */
    HG_OPTION_GROUP,  /* another table, spliced in */
} hg_option_kind;

typedef struct {
    const char *name;
    void *value; /* holds the default; help shows it if it lies within range */
    const char *argument;
    double least, most;
    const char *help;
    hg_option_kind kind;
    char letter;
    bool required;
    bool incidental; /* cannot change the result, so provenance leaves it out */
    bool secret;     /* a string that may hold a key, so only its digest is ever shown */
} hg_option;

/* After the help text, each takes further members: HG_FLAG("gzip", &z, "…", .letter = 'z'). */
#define HG_OPTION(kind_, type, name_, value_, ...)                                                 \
    {.kind = (kind_), .name = (name_), .value = _Generic((value_), type *: (value_)), __VA_ARGS__}
#define HG_FLAG(name, value, ...) HG_OPTION(HG_OPTION_FLAG, bool, name, value, .help = __VA_ARGS__)
#define HG_SIZE(name, value, low, high, ...)                                                       \
    HG_OPTION(HG_OPTION_COUNT, size_t, name, value, .argument = "N", .least = (low),               \
              .most = (high), .help = __VA_ARGS__)
#define HG_REAL(name, value, low, high, ...)                                                       \
    HG_OPTION(HG_OPTION_REAL, double, name, value, .argument = "X", .least = (low),                \
              .most = (high), .help = __VA_ARGS__)
#define HG_STRING(name, value, shown, ...)                                                         \
    HG_OPTION(HG_OPTION_STRING, const char *, name, value, .argument = (shown), .help = __VA_ARGS__)
#define HG_LIST(name, value, shown, ...)                                                           \
    HG_OPTION(HG_OPTION_LIST, hg_strings, name, value, .argument = (shown), .help = __VA_ARGS__)
#define HG_CHOICE(name, value, words, ...)                                                         \
    HG_OPTION(HG_OPTION_CHOICE, int, name, value, .argument = (words), .help = __VA_ARGS__)
#define HG_GROUP(table) {.kind = HG_OPTION_GROUP, .value = (void *)(table)}
#define HG_END {.kind = HG_OPTION_END}

/* Parses `text` into the option's value. Strings are borrowed. Errors leave out the name. */
[[nodiscard]] int hg_option_set(const hg_option *option, const char *text, hg_error *err);
/* The same from a YAML value, with strings copied to `arena`. A null changes nothing. */
[[nodiscard]] int hg_option_load(const hg_option *option, const json_t *value, hg_arena *arena,
                                 hg_error *err);
/* Sets options from a YAML mapping, refusing unknown names and missing required ones. */
[[nodiscard]] int hg_options_load(const hg_option *table, json_t *mapping, hg_arena *arena,
                                  hg_error *err);
/* Adds the present value as it would be typed, or a secret's digest; nothing if the option is unset
 * or a list. */
void hg_option_show(const hg_option *option, hg_buffer *text);

typedef HG_VECTOR(const hg_option *) hg_option_list;

/* Appends the table's options, groups opened. Accepts a nullptr table. */
void hg_options_flatten(const hg_option *table, hg_option_list *list);
/* The place of `name` in the list, or -1. "_" may stand for "-". */
int hg_options_find(const hg_option_list *list, hg_str name);

#endif
