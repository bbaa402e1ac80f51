#include "base/options.h"

#include <math.h>

static int set_flag(const hg_option *option, hg_str text, hg_error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < HG_COUNT(words); i++)
        if (hg_str_alike(text, hg_str_of(words[i]))) {
            *(bool *)option->value = i % 2;
            return 0;
        }
    return hg_misuse(err, "\"%.*s\" is neither true nor false", HG_BRIEF(text));
}

static int set_number(const hg_option *option, hg_str text, hg_error *err)
{
    bool whole = option->kind == HG_OPTION_COUNT;
    double number;
    if (!hg_str_to_real(text, &number) || number < option->least || number > option->most ||
        (whole && number != floor(number)))
        return hg_misuse(err, "\"%.*s\" is not a %snumber from %.15g to %.15g", HG_BRIEF(text),
                         whole ? "whole " : "", option->least, option->most);
    if (whole)
        *(size_t *)option->value = (size_t)number;
    else
        *(double *)option->value = number;
    return 0;
}

static int set_choice(const hg_option *option, hg_str text, hg_error *err)
{
    hg_str rest = hg_str_of(option->argument), word;
    for (int place = 0; hg_str_split(&rest, '|', &word); place++)
        if (hg_str_alike(word, text)) {
            memcpy(option->value, &place, sizeof place);
            return 0;
        }
    return hg_misuse(err, "\"%.*s\" is not one of %s", HG_BRIEF(text), option->argument);
}

int hg_option_set(const hg_option *option, const char *text, hg_error *err)
{
    switch (option->kind) {
    case HG_OPTION_FLAG:
        return set_flag(option, hg_str_of(text), err);
    case HG_OPTION_CHOICE:
        return set_choice(option, hg_str_of(text), err);
    case HG_OPTION_STRING:
        *(const char **)option->value = text;
        return 0;
    case HG_OPTION_LIST:
        hg_push((hg_strings *)option->value, text);
        return 0;
    default:
        return set_number(option, hg_str_of(text), err);
    }
}

static int load_list(const hg_option *option, const json_t *list, hg_arena *arena, hg_error *err)
{
    hg_buffer joined = {};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_string(item))
            rc = hg_misuse(err, "item %zu is not a plain value", i + 1);
        else if (option->kind == HG_OPTION_LIST)
            rc = hg_option_set(option, hg_str_copy(arena, hg_json_str(item)).data, err);
        else
            hg_buffer_printf(&joined, "%s%s", i ? "," : "", json_string_value(item));
    }
    if (rc == 0 && option->kind != HG_OPTION_LIST)
        rc = hg_option_set(option, hg_str_copy(arena, hg_buffer_str(&joined)).data, err);
    hg_buffer_free(&joined);
    return rc;
}

int hg_option_load(const hg_option *option, const json_t *value, hg_arena *arena, hg_error *err)
{
    if (json_is_null(value))
        return 0;
    if (json_is_array(value))
        return load_list(option, value, arena, err);
    if (!json_is_string(value))
        return hg_misuse(err, "needs a value or a list, not a mapping");
    return hg_option_set(option, hg_str_copy(arena, hg_json_str(value)).data, err);
}

static int load_mapping(const hg_option_list *list, json_t *mapping, bool *given, hg_arena *arena,
                        hg_error *err)
{
    if (!json_is_object(mapping))
        return hg_misuse(err, "expected lines of the form \"name: value\"");
    const char *name;
    json_t *value;
    json_object_foreach(mapping, name, value)
    {
        int place = hg_options_find(list, hg_str_of(name));
        if (place < 0)
            return hg_misuse(err, "there is no setting \"%s\"", name);
        if (hg_option_load(list->items[place], value, arena, err) < 0)
            return hg_context(err, "%s", name);
        given[place] = !json_is_null(value);
    }
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->required && !given[i])
            return hg_misuse(err, "\"%s\" is missing", list->items[i]->name);
    return 0;
}

int hg_options_load(const hg_option *table, json_t *mapping, hg_arena *arena, hg_error *err)
{
    hg_option_list list = {};
    hg_options_flatten(table, &list);
    bool *given = hg_alloc(list.count, sizeof *given);
    int rc = load_mapping(&list, mapping, given, arena, err);
    free(given);
    free(list.items);
    return rc;
}

static void show_choice(const hg_option *option, hg_buffer *text)
{
    int chosen;
    memcpy(&chosen, option->value, sizeof chosen);
    hg_str rest = hg_str_of(option->argument), word;
    for (int place = 0; hg_str_split(&rest, '|', &word); place++)
        if (place == chosen)
            hg_buffer_add(text, word);
}

/* 32 bits tell two values apart, and are too few to give a key away. */
static void show_string(const hg_option *option, hg_buffer *text)
{
    hg_str value = hg_str_of(*(const char **)option->value);
    if (option->secret)
        hg_buffer_printf(text, "digest:%08x", (unsigned)hg_str_hash(value, 0));
    else
        hg_buffer_add(text, value);
}

void hg_option_show(const hg_option *option, hg_buffer *text)
{
    if (option->kind == HG_OPTION_CHOICE) {
        show_choice(option, text);
    } else if (option->kind == HG_OPTION_STRING && *(const char **)option->value) {
        show_string(option, text);
    } else if (option->kind == HG_OPTION_COUNT || option->kind == HG_OPTION_REAL) {
        double number = option->kind == HG_OPTION_COUNT ? (double)*(size_t *)option->value
                                                        : *(double *)option->value;
        if (number >= option->least && number <= option->most)
            hg_buffer_printf(text, "%.15g", number);
    }
}

void hg_options_flatten(const hg_option *table, hg_option_list *list)
{
    for (const hg_option *option = table; option && option->kind != HG_OPTION_END; option++)
        if (option->kind == HG_OPTION_GROUP)
            hg_options_flatten(option->value, list);
        else
            hg_push(list, option);
}

static bool same_name(hg_str typed, const char *name)
{
    if (typed.size != strlen(name))
        return false;
    for (size_t i = 0; i < typed.size; i++)
        if ((typed.data[i] == '_' ? '-' : typed.data[i]) != name[i])
            return false;
    return true;
}

int hg_options_find(const hg_option_list *list, hg_str name)
{
    for (size_t i = 0; i < list->count; i++)
        if (same_name(name, list->items[i]->name))
            return (int)i;
    return -1;
}
