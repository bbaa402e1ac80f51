#include "table/columns.h"

#include <ctype.h>

const char *const hg_role_names[HG_ROLE_COUNT] = {"id",   "source", "group",
                                                  "text", "text2",  "label"};

/* In lower case, and a space for a run of white space, such as a line break in a header. */
static int next_of_name(hg_str name, size_t *at)
{
    size_t start = *at;
    while (*at < name.size && isspace((unsigned char)name.data[*at]))
        ++*at;
    return *at > start ? ' ' : tolower((unsigned char)name.data[(*at)++]);
}

static bool names_alike(hg_str a, hg_str b)
{
    size_t i = 0, j = 0;
    while (i < a.size && j < b.size)
        if (next_of_name(a, &i) != next_of_name(b, &j))
            return false;
    return i == a.size && j == b.size;
}

int hg_column_find(const hg_field *columns, size_t count, hg_str name)
{
    int alike = -1;
    name = hg_str_trim(name);
    for (size_t i = 0; i < count; i++) {
        if (hg_str_equal(columns[i].name, name))
            return (int)i;
        if (alike < 0 && names_alike(hg_str_trim(columns[i].name), name))
            alike = (int)i;
    }
    return alike;
}

bool hg_name_is_among(hg_str name, const char *names)
{
    name = hg_str_trim(name);
    for (hg_str rest = hg_str_of(names), one; hg_str_split(&rest, '|', &one);)
        if (names_alike(name, one))
            return true;
    return false;
}

/* 0 unless `name` is a column's number. */
static size_t number_in(hg_str name)
{
    size_t number = 0;
    name = hg_str_trim(name);
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] < '0' || name.data[i] > '9' || number > HG_MAX_FIELDS)
            return 0;
        number = number * 10 + (size_t)(name.data[i] - '0');
    }
    return number;
}

typedef struct {
    hg_roles *roles;
    const hg_field *columns;
    size_t count;
} search;

static int no_such_column(const search *s, hg_role role, hg_str name, hg_error *err)
{
    constexpr int LISTED = 20;
    hg_buffer list = {};
    for (size_t i = 0; i < HG_MIN(s->count, LISTED); i++)
        hg_buffer_printf(&list, "%s\"%.*s\"", i ? ", " : "", HG_BRIEF(s->columns[i].name));
    hg_fail(err, "no column \"%.*s\" among %.*s%s: choose with --%s, by name or number",
            HG_BRIEF(name), HG_SHOW(hg_buffer_str(&list)), s->count > LISTED ? ", ..." : "",
            hg_role_names[role == HG_ROLE_TEXT2 ? HG_ROLE_TEXT : role]);
    hg_buffer_free(&list);
    return -1;
}

static int add_column(const search *s, hg_role role, hg_str name, hg_error *err)
{
    size_t number = number_in(name), *count = &s->roles->of[role].count;
    int place = number ? (int)number - 1 : hg_column_find(s->columns, s->count, name);
    if (place < 0 || (size_t)place >= s->count)
        return no_such_column(s, role, name, err);
    for (size_t i = (size_t)place + 1; !number && i < s->count; i++)
        if (hg_str_equal(s->columns[i].name, s->columns[place].name))
            return hg_fail(err, "columns %d and %zu are both named \"%.*s\": choose one by number",
                           place + 1, i + 1, HG_BRIEF(name));
    if (*count == HG_MAX_JOINED)
        return hg_misuse(err, "at most %d columns can be joined", HG_MAX_JOINED);
    s->roles->of[role].places[(*count)++] = (size_t)place;
    return 0;
}

/* A column's own name may hold "+" or ",", so the whole is tried before its parts. */
static bool is_column(const search *s, hg_str name)
{
    return hg_column_find(s->columns, s->count, name) >= 0;
}

static int add_joined(const search *s, hg_role role, hg_str names, hg_error *err)
{
    if (is_column(s, names))
        return add_column(s, role, names, err);
    for (hg_str name; hg_str_split(&names, '+', &name);)
        if (add_column(s, role, name, err) < 0)
            return -1;
    return 0;
}

static int add_texts(const search *s, const char *chosen, hg_error *err)
{
    hg_str rest = hg_str_of(chosen ? chosen : "text"), first;
    if (!chosen && !is_column(s, rest) && is_column(s, hg_str_of("sentence")))
        rest = hg_str_of("sentence");
    if (is_column(s, rest))
        return add_column(s, HG_ROLE_TEXT, rest, err);
    hg_str_split(&rest, ',', &first);
    if (rest.data && !is_column(s, rest) && memchr(rest.data, ',', rest.size))
        return hg_misuse(err, "--text takes one column or a pair: join more with A+B");
    if (add_joined(s, HG_ROLE_TEXT, first, err) < 0)
        return -1;
    return rest.data ? add_joined(s, HG_ROLE_TEXT2, rest, err) : 0;
}

static bool has_role(const hg_roles *roles, size_t place)
{
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        for (size_t i = 0; i < roles->of[role].count; i++)
            if (roles->of[role].places[i] == place)
                return true;
    return false;
}

static int add_usual(const search *s, hg_role role, hg_error *err)
{
    hg_str name = hg_str_of(hg_role_names[role]);
    int place = hg_column_find(s->columns, s->count, name);
    return place < 0 || has_role(s->roles, (size_t)place) ? 0 : add_column(s, role, name, err);
}

int hg_roles_find(hg_roles *roles, const hg_column_choice *choice, const hg_field *columns,
                  size_t count, bool sparse, hg_error *err)
{
    *roles = (hg_roles){};
    search s = {roles, columns, count};
    if (add_texts(&s, choice->of[HG_ROLE_TEXT], err) < 0)
        return -1;
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++) {
        const char *chosen = role == HG_ROLE_TEXT ? nullptr : choice->of[role];
        if (chosen && add_joined(&s, role, hg_str_of(chosen), err) < 0 && !sparse)
            return -1;
    }
    if ((!choice->of[HG_ROLE_TEXT] && add_usual(&s, HG_ROLE_TEXT2, err) < 0) ||
        (!choice->of[HG_ROLE_LABEL] && add_usual(&s, HG_ROLE_LABEL, err) < 0))
        return -1;
    return choice->of[HG_ROLE_ID] ? 0 : add_usual(&s, HG_ROLE_ID, err);
}

bool hg_choice_is_numbered(const hg_column_choice *choice)
{
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        if (choice->of[role] && choice->of[role][strspn(choice->of[role], "0123456789,+ ")])
            return false;
    return choice->of[HG_ROLE_TEXT] != nullptr;
}
