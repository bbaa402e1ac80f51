#include "table/mapping.h"

#include "stream/head.h"
#include "stream/json.h"
#include "table/formula.h"
#include "table/source.h"

#define ASIDE "input_"

struct hg_kept_column {
    size_t place;
    hg_str name;
    bool typed; /* a cell that is the JSON of a number, truth value or list becomes one */
};

static hg_value value_of(hg_str packed)
{
    return hg_value_next(&packed);
}

/* The packed value that rec-export would have written as this cell; failing that, the cell. */
static hg_str with_type(hg_mapping *m, hg_str cell, hg_arena *arena)
{
    hg_value value = value_of(cell);
    hg_error not_json;
    m->packed.size = m->text.size = 0;
    if (value.type != HG_TEXT || hg_pack_json(&m->packed, value.text, &not_json) < 0)
        return cell;
    hg_str packed = hg_buffer_str(&m->packed), cursor = packed;
    hg_type type = value_of(packed).type;
    hg_value_show_json(&cursor, &m->text);
    bool exact =
        type != HG_TEXT && type != HG_NIL && hg_str_equal(hg_buffer_str(&m->text), value.text);
    return exact && hg_value_check(packed) ? hg_str_copy(arena, packed) : cell;
}

/* rec-export's rows are known by a `seq` that is a pair of whole numbers. */
static bool is_exported(hg_mapping *m, const hg_record *row)
{
    const hg_field *field = hg_record_find(row, "seq");
    if (!field)
        return false;
    m->seq_place = (size_t)(field - row->fields);
    hg_str seq = with_type(m, field->packed, row->arena);
    hg_value pair = hg_value_next(&seq);
    return pair.type == HG_ARRAY && pair.count == 2 && hg_value_next(&seq).type == HG_INT &&
           hg_value_next(&seq).type == HG_INT;
}

static void remove_shields(hg_mapping *m, hg_record *row)
{
    for (hg_field *field = row->fields; field < row->fields + row->count; field++) {
        field->name = hg_without_shield(field->name);
        hg_str cell = hg_text_in(field->packed), text = hg_without_shield(cell);
        if (text.size == cell.size)
            continue;
        m->packed.size = 0;
        hg_pack_text(&m->packed, text);
        field->packed = hg_str_copy(row->arena, hg_buffer_str(&m->packed));
    }
}

static void learn_columns(hg_mapping *m, const hg_record *row)
{
    bool same = m->planned && row->count == m->columns.count;
    for (size_t i = 0; same && i < row->count; i++)
        same = hg_str_equal(row->fields[i].name, m->columns.items[i].name);
    if (same)
        return;
    m->planned = false;
    m->columns.count = 0;
    hg_arena_reset(&m->column_names);
    for (size_t i = 0; i < row->count; i++)
        hg_push(&m->columns,
                (hg_field){.name = hg_str_copy(&m->column_names, row->fields[i].name)});
}

/* A name that no other field has: `name` after the prefix, and numbered if it must be. */
static hg_str fresh_name(hg_mapping *m, const char *prefix, hg_str name, size_t place)
{
    m->text.size = 0;
    hg_buffer_add(&m->text, hg_str_of(prefix));
    hg_buffer_add(&m->text, name);
    while (hg_dictionary_find(&m->names, hg_buffer_str(&m->text)) >= 0)
        hg_buffer_printf(&m->text, "_%zu", place + 1);
    int32_t number = hg_dictionary_add(&m->names, hg_buffer_str(&m->text));
    return m->names.keys.items[number];
}

static bool is_news(hg_mapping *m, hg_str name)
{
    size_t known = m->announced.keys.count;
    return (size_t)hg_dictionary_add(&m->announced, name) == known;
}

static bool is_used_up(const hg_mapping *m, size_t place)
{
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++) {
        /* A column that groups rows is worth keeping under its own name, too. */
        bool copied = (role == HG_ROLE_SOURCE || role == HG_ROLE_GROUP) &&
                      !hg_str_is(m->columns.items[place].name, hg_role_names[role]);
        if (m->roles.of[role].count == 1 && m->roles.of[role].places[0] == place && !copied)
            return true;
    }
    return false;
}

static void keep_column(hg_mapping *m, size_t place)
{
    hg_str name = m->columns.items[place].name;
    bool restored = m->restoring && hg_str_is(name, "error");
    bool taken = !restored && hg_str_among(name, "id seq source group text text2 label error");
    bool typed = m->restoring && !m->format->typed &&
                 !hg_str_among(name, "original original2 pred_label error");
    if (m->exported && place == m->seq_place)
        return;
    hg_str kept = fresh_name(m, taken ? ASIDE : "", name, place);
    hg_push(&m->kept, (struct hg_kept_column){place, kept, typed});
    if (taken && is_news(m, name))
        hg_notice("the column \"%s\" is kept as \"%s\", since its name has a meaning here",
                  name.data, kept.data);
    if (taken || m->restoring || !hg_field_maker(name))
        return;
    kept = fresh_name(m, ASIDE, name, place);
    hg_push(&m->kept, (struct hg_kept_column){place, kept, false});
    if (is_news(m, name))
        hg_notice(
            "later stages will take the column \"%s\" for the field that %s writes, so a copy is "
            "kept as \"%s\" (--restore says that it is that field)",
            name.data, hg_field_maker(name), kept.data);
}

static bool text_is_own(const hg_mapping *m)
{
    hg_str name = m->columns.items[m->roles.of[HG_ROLE_TEXT].places[0]].name;
    return m->roles.of[HG_ROLE_TEXT].count == 1 && hg_str_is(name, "text");
}

static int plan(hg_mapping *m, const hg_record *row, bool exported, hg_error *err)
{
    m->planned = false;
    bool textless = hg_roles_find(&m->roles, &m->options->columns, m->columns.items, row->count,
                                  m->format->typed, err) < 0;
    m->exported = exported;
    m->restoring =
        m->options->restore || m->format->restores || (exported && (textless || text_is_own(m)));
    if (textless && (!m->restoring || m->options->columns.of[HG_ROLE_TEXT]))
        return -1;
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++) {
        const hg_field *own = m->restoring ? hg_record_find(row, hg_role_names[role]) : nullptr;
        if (own && !m->roles.of[role].count && !m->options->columns.of[role])
            m->roles.of[role].places[m->roles.of[role].count++] = (size_t)(own - row->fields);
        m->used[role] |= m->roles.of[role].count > 0;
    }
    m->kept.count = 0;
    hg_dictionary_clear(&m->names);
    for (size_t i = 0; i < row->count; i++)
        if (!is_used_up(m, i))
            keep_column(m, i);
    m->planned = true;
    return 0;
}

static void add(hg_record *rec, hg_str name, hg_str packed)
{
    rec->fields[rec->count++] = (hg_field){name, packed};
}

/* Sets *packed to the role's value, or leaves it empty. */
static int role_value(hg_mapping *m, const hg_record *row, hg_role role, hg_str *packed,
                      hg_error *err)
{
    size_t count = m->roles.of[role].count;
    bool text = role == HG_ROLE_TEXT || role == HG_ROLE_TEXT2, found = false;
    *packed = hg_str_of("");
    m->text.size = m->packed.size = 0;
    for (size_t i = 0; i < count; i++) {
        const hg_field *cell = &row->fields[m->roles.of[role].places[i]];
        if (count == 1 && hg_text_in(cell->packed).size) {
            *packed = cell->packed;
            return 0;
        }
        hg_value value = value_of(cell->packed);
        bool empty = value.type == HG_NIL || (value.type == HG_TEXT && !value.text.size);
        if (value.type >= HG_ARRAY && (role != HG_ROLE_LABEL || count > 1))
            return hg_fail(err, "\"%.*s\" is a list or an object, not a %s", HG_BRIEF(cell->name),
                           text ? "text" : "single value");
        if (count == 1 && (text ? value.type == HG_TEXT : !empty)) {
            *packed = cell->packed;
            return 0;
        }
        if (m->text.size && !empty)
            hg_buffer_add_byte(&m->text, ' ');
        hg_value_show(value, &m->text);
        found |= text ? value.type != HG_NIL : !empty;
    }
    if (found) {
        hg_pack_text(&m->packed, hg_buffer_str(&m->text));
        *packed = hg_str_copy(row->arena, hg_buffer_str(&m->packed));
    }
    return 0;
}

/* A table has no way to leave a field out but an empty cell. */
static bool stands_for_none(const hg_mapping *m, hg_str cell)
{
    return !cell.size || (m->restoring && !m->format->typed && !value_of(cell).text.size);
}

static void add_roles(hg_mapping *m, const hg_record *row, const hg_str *values, uint64_t number,
                      hg_record *rec)
{
    hg_str id = values[HG_ROLE_ID];
    if (id.size)
        add(rec, hg_str_of("id"),
            m->exported && !m->format->typed ? with_type(m, id, rec->arena) : id);
    else
        hg_record_set_int(rec, "id", (int64_t)number);
    if (m->exported)
        add(rec, hg_str_of("seq"), with_type(m, row->fields[m->seq_place].packed, rec->arena));
    else
        hg_record_set_seq(rec, (hg_seq){number, 0});
    if (!values[HG_ROLE_SOURCE].size && values[HG_ROLE_TEXT].size) {
        hg_str texts[] = {hg_text_in(values[HG_ROLE_TEXT]), hg_text_in(values[HG_ROLE_TEXT2])};
        char source[HG_SOURCE_SIZE];
        m->text.size = 0;
        hg_source_of(texts, &m->text, source);
        hg_record_set_text(rec, "source", (hg_str){source, sizeof source});
    }
    for (hg_role role = HG_ROLE_SOURCE; role < HG_ROLE_COUNT; role++)
        if (values[role].size)
            add(rec, hg_str_of(hg_role_names[role]), values[role]);
}

int hg_mapping_apply(hg_mapping *m, hg_record *row, bool csv, uint64_t number, hg_record **made,
                     hg_error *err)
{
    bool exported = is_exported(m, row);
    if (csv && (exported || m->options->restore))
        remove_shields(m, row);
    learn_columns(m, row);
    if ((!m->planned || exported != m->exported) && plan(m, row, exported, err) < 0)
        return -1;
    hg_str values[HG_ROLE_COUNT];
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        if (role_value(m, row, role, &values[role], err) < 0)
            return -1;
    if (!values[HG_ROLE_TEXT].size && !m->restoring)
        return hg_fail(err, "the text is null");
    if (stands_for_none(m, values[HG_ROLE_TEXT2]))
        values[HG_ROLE_TEXT2] = hg_str_of("");
    if (m->exported && !values[HG_ROLE_SOURCE].size && stands_for_none(m, values[HG_ROLE_TEXT]))
        values[HG_ROLE_TEXT] = hg_str_of("");

    hg_record *rec = *made = hg_record_new(row->arena);
    rec->capacity = 1 + HG_ROLE_COUNT + m->kept.count;
    rec->fields = hg_arena_alloc(rec->arena, rec->capacity, sizeof *rec->fields);
    add_roles(m, row, values, number, rec);
    for (size_t i = 0; i < m->kept.count; i++) {
        const struct hg_kept_column *kept = &m->kept.items[i];
        hg_str cell = row->fields[kept->place].packed;
        if (!stands_for_none(m, cell))
            add(rec, kept->name, kept->typed ? with_type(m, cell, rec->arena) : cell);
    }
    return 0;
}

void hg_mapping_start(hg_mapping *mapping, const hg_table_format *format)
{
    mapping->format = format;
    mapping->planned = false;
}

void hg_mapping_free(hg_mapping *mapping)
{
    free(mapping->columns.items);
    free(mapping->kept.items);
    hg_arena_free(&mapping->column_names);
    hg_dictionary_free(&mapping->names);
    hg_dictionary_free(&mapping->announced);
    hg_buffer_free(&mapping->text);
    hg_buffer_free(&mapping->packed);
}
