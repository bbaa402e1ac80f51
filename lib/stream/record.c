#include "stream/record.h"

#include <math.h>

#include "base/random.h"
#include "stream/head.h"

constexpr int SPARE_FIELDS = 8;
constexpr int LONGEST_HEAD = 9;
constexpr int LONGEST_ITEM = 5;

/* Every field that a stage writes must be here, or it would overwrite a user's column unseen. */
static const struct {
    const char *stage, *fields;
} makers[] = {
    {"rec-import --label", "label"},
    {"tokenize", "tokens segments offsets truncated"},
    {"bert-predict", "logits pred pred_label confidence"},
    {"bert-gate-opt", "gates mask beta"},
    {"bert-gate-opt --trace", "trace"},
    {"flip-features", "flip"},
    {"flip-features --target", "flip_target"},
    {"lw-features", "lw"},
    {"cutmix", "mixed_from"},
    {"advnet-predict", "score flagged"},
    {"advnet-predict --relevance", "feature_relevance"},
    {"signal-features", "margin rarity correction masking subnetwork misspelt pivotal"},
    {"signal-features --signals rde", "rde"},
    {"signal-features --signals fgws", "fgws"},
    {"signal-features --signals nws", "nws"},
    {"signal-features --signals disp", "disp"},
    {"signal-features --signals freelb", "freelb"},
    {"guard-predict", "suspects repaired repaired2 stage"},
    {"scrnn-correct", "corrections corrections2"},
    {"perturb", "attack original original2 edits edits2 words words_changed alters_meaning"},
    {"perturb --model",
     "status queries original_pred original_confidence attacked_pred attacked_confidence"},
    {"perturb --keep-originals", "adversarial"},
};

static void reserve_fields(hg_record *rec, size_t capacity)
{
    hg_field *fields = hg_arena_alloc(rec->arena, capacity, sizeof *fields);
    if (rec->count)
        memcpy(fields, rec->fields, rec->count * sizeof *fields);
    rec->fields = fields;
    rec->capacity = capacity;
}

static hg_field *find_field(const hg_record *rec, hg_str name)
{
    for (size_t i = 0; i < rec->count; i++)
        if (hg_str_equal(rec->fields[i].name, name))
            return &rec->fields[i];
    return nullptr;
}

hg_record *hg_record_new(hg_arena *arena)
{
    hg_record *rec = hg_arena_alloc(arena, 1, sizeof *rec);
    *rec = (hg_record){.arena = arena};
    return rec;
}

/* Checks the map and finds its fields in one pass. */
static bool read_fields(hg_record *rec, hg_str packed)
{
    const uint8_t *at = (const uint8_t *)packed.data, *end = at + packed.size;
    hg_value_head map, key, value;
    if (!hg_read_head(&at, end, &map) || map.type != HG_MAP || map.bits > HG_MAX_FIELDS)
        return false;
    reserve_fields(rec, map.bits + SPARE_FIELDS);
    rec->count = map.bits;
    for (hg_field *field = rec->fields, *last = field + rec->count; field < last; field++) {
        const uint8_t *start = hg_check_value(at, end, 1, &key);
        if (!start || key.type != HG_TEXT || !(at = hg_check_value(start, end, 1, &value)))
            return false;
        *field = (hg_field){{(const char *)start - key.bits, key.bits},
                            {(const char *)start, (size_t)(at - start)}};
    }
    return at == end;
}

hg_record *hg_record_parse(hg_arena *arena, hg_str packed, hg_error *err)
{
    hg_record *rec = hg_record_new(arena);
    if (read_fields(rec, hg_str_copy(arena, packed)))
        return rec;
    hg_fail(err, "not a MessagePack map of at most %d fields and %d levels, in UTF-8",
            HG_MAX_FIELDS, HG_MAX_NESTING);
    return nullptr;
}

/* Most names and numbers are too short to be worth a call. */
static inline void copy_text(char *to, hg_str s)
{
    if (s.size > 8) {
        memcpy(to, s.data, s.size);
    } else if (s.size >= 4) {
        memcpy(to, s.data, 4);
        memcpy(to + s.size - 4, s.data + s.size - 4, 4);
    } else if (s.size) {
        to[0] = s.data[0];
        to[s.size / 2] = s.data[s.size / 2];
        to[s.size - 1] = s.data[s.size - 1];
    }
}

void hg_record_pack(const hg_record *rec, hg_buffer *packed)
{
    constexpr int SHORT_TEXT = 0xa0;
    constexpr int LONGEST_SHORT_TEXT = 31;
    hg_pack_map(packed, rec->count);
    for (size_t i = 0; i < rec->count; i++) {
        hg_str name = rec->fields[i].name, value = rec->fields[i].packed;
        if (name.size > LONGEST_SHORT_TEXT) {
            hg_pack_text(packed, name);
            hg_buffer_add(packed, value);
            continue;
        }
        char *at = hg_buffer_room(packed, 1 + name.size + value.size);
        packed->size += 1 + name.size + value.size;
        *at = (char)(SHORT_TEXT | name.size);
        copy_text(at + 1, name);
        copy_text(at + 1 + name.size, value);
    }
}

hg_record *hg_record_fork(hg_record *rec)
{
    hg_record *copy = hg_record_new(rec->arena), *last = rec;
    copy->fields = rec->fields;
    copy->count = rec->count;
    copy->position = rec->position;
    reserve_fields(copy, rec->count + SPARE_FIELDS);
    while (last->next)
        last = last->next;
    return last->next = copy;
}

const hg_field *hg_record_find(const hg_record *rec, const char *name)
{
    return find_field(rec, hg_str_of(name));
}

/* The field's value, with *rest at the contents of an array or map. */
static hg_value open_field(const hg_record *rec, const char *name, hg_str *rest)
{
    const hg_field *field = hg_record_find(rec, name);
    *rest = field ? field->packed : hg_str_of("");
    return hg_value_next(rest);
}

hg_value hg_record_value(const hg_record *rec, const char *name)
{
    hg_str rest;
    return open_field(rec, name, &rest);
}

bool hg_record_has(const hg_record *rec, const char *name)
{
    return hg_record_value(rec, name).type != HG_NIL;
}

bool hg_record_is_true(const hg_record *rec, const char *name)
{
    hg_value value = hg_record_value(rec, name);
    if (value.type == HG_TEXT && !hg_str_to_real(value.text, &value.real))
        return value.text.size && !hg_str_alike(value.text, hg_str_of("false"));
    return value.real != 0 || value.count != 0;
}

hg_seq hg_record_seq(const hg_record *rec)
{
    hg_str rest;
    hg_value seq = open_field(rec, "seq", &rest);
    if (seq.type != HG_ARRAY || seq.count != 2)
        return (hg_seq){rec->position, 0};
    uint64_t row = (uint64_t)hg_value_next(&rest).integer;
    return (hg_seq){row, (uint64_t)hg_value_next(&rest).integer};
}

uint64_t hg_record_seed(const hg_record *rec, uint64_t seed)
{
    seed = hg_seed_for(seed, hg_record_seq(rec).row);
    seed = hg_str_hash(hg_record_value(rec, "text").text, seed);
    return hg_str_hash(hg_record_value(rec, "text2").text, seed);
}

const char *hg_field_maker(hg_str name)
{
    for (size_t i = 0; i < HG_COUNT(makers); i++)
        if (hg_str_among(name, makers[i].fields))
            return makers[i].stage;
    return nullptr;
}

int hg_record_require(const hg_record *rec, const char *name, hg_error *err)
{
    if (hg_record_has(rec, name))
        return 0;
    const char *stage = hg_field_maker(hg_str_of(name));
    if (stage)
        return hg_fail(err, "no \"%s\": pipe through %s first", name, stage);
    return hg_fail(err, "no \"%s\"", name);
}

static int wrong_field(const hg_record *rec, const char *name, const char *expected, hg_error *err)
{
    if (hg_record_require(rec, name, err) < 0)
        return -1;
    return hg_fail(err, "\"%s\" is not %s", name, expected);
}

int hg_record_get_text(const hg_record *rec, const char *name, hg_str *text, hg_error *err)
{
    hg_value value = hg_record_value(rec, name);
    *text = value.text;
    return value.type == HG_TEXT ? 0 : wrong_field(rec, name, "text", err);
}

int hg_record_get_real(const hg_record *rec, const char *name, double *value, hg_error *err)
{
    hg_value found = hg_record_value(rec, name);
    *value = found.real;
    bool number = hg_value_is_number(found)
                      ? isfinite(found.real)
                      : found.type == HG_TEXT && hg_str_to_real(found.text, value);
    return number ? 0 : wrong_field(rec, name, "a finite number", err);
}

int hg_record_get_int(const hg_record *rec, const char *name, int64_t *value, hg_error *err)
{
    hg_value found = hg_record_value(rec, name);
    *value = found.integer;
    if (found.type == HG_INT)
        return 0;
    double real;
    if (hg_record_get_real(rec, name, &real, err) < 0 || real != floor(real) || fabs(real) > 0x1p53)
        return wrong_field(rec, name, "a whole number", err);
    *value = (int64_t)real;
    return 0;
}

/* Both kinds of item take four bytes. nullptr if the field is not such a list. */
static void *read_list(const hg_record *rec, const char *name, bool whole, size_t *count)
{
    hg_str rest;
    hg_value array = open_field(rec, name, &rest);
    bool valid = array.type == HG_ARRAY;
    void *values = hg_arena_alloc(rec->arena, *count = array.count, sizeof(int32_t));
    for (size_t i = 0; valid && i < array.count; i++) {
        hg_value item = hg_value_next(&rest);
        if (whole)
            valid = item.type == HG_INT &&
                    (((int32_t *)values)[i] = (int32_t)item.integer) == item.integer;
        else
            valid = hg_value_is_number(item) && isfinite(((float *)values)[i] = (float)item.real);
    }
    return valid ? values : nullptr;
}

int hg_record_get_ints(const hg_record *rec, const char *name, int32_t **values, size_t *count,
                       hg_error *err)
{
    *values = read_list(rec, name, true, count);
    return *values ? 0 : wrong_field(rec, name, "a list of whole numbers", err);
}

int hg_record_get_floats(const hg_record *rec, const char *name, float **values, size_t *count,
                         hg_error *err)
{
    *values = read_list(rec, name, false, count);
    return *values ? 0 : wrong_field(rec, name, "a list of finite numbers", err);
}

int hg_record_get_texts(const hg_record *rec, hg_str texts[2], hg_error *err)
{
    texts[1] = (hg_str){};
    if (hg_record_get_text(rec, "text", &texts[0], err) < 0)
        return -1;
    return hg_record_has(rec, "text2") ? hg_record_get_text(rec, "text2", &texts[1], err) : 0;
}

static void store(hg_record *rec, hg_str name, hg_str packed)
{
    hg_field *field = find_field(rec, name);
    if (!field) {
        if (rec->count == rec->capacity)
            reserve_fields(rec, rec->count * 2 + SPARE_FIELDS);
        field = &rec->fields[rec->count++];
    }
    *field = (hg_field){name, packed};
}

/* A buffer in the arena, large enough that packing one value never has to grow it. */
static hg_buffer room_for(hg_record *rec, size_t contents)
{
    size_t capacity = LONGEST_HEAD + contents;
    return (hg_buffer){hg_arena_alloc(rec->arena, capacity, 1), 0, capacity};
}

void hg_record_set_packed(hg_record *rec, hg_str name, hg_str packed)
{
    store(rec, name, hg_str_copy(rec->arena, packed));
}

void hg_record_set_text(hg_record *rec, const char *name, hg_str text)
{
    hg_buffer packed = room_for(rec, text.size);
    hg_pack_text(&packed, text);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_bool(hg_record *rec, const char *name, bool value)
{
    hg_buffer packed = room_for(rec, 0);
    hg_pack_bool(&packed, value);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_int(hg_record *rec, const char *name, int64_t value)
{
    hg_buffer packed = room_for(rec, 0);
    hg_pack_int(&packed, value);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_float(hg_record *rec, const char *name, float value)
{
    hg_buffer packed = room_for(rec, 0);
    hg_pack_float(&packed, value);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_ints(hg_record *rec, const char *name, const int32_t *values, size_t count)
{
    hg_buffer packed = room_for(rec, count * LONGEST_ITEM);
    hg_pack_ints(&packed, values, count);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_floats(hg_record *rec, const char *name, const float *values, size_t count)
{
    hg_buffer packed = room_for(rec, count * LONGEST_ITEM);
    hg_pack_floats(&packed, values, count);
    store(rec, hg_str_of(name), hg_buffer_str(&packed));
}

void hg_record_set_seq(hg_record *rec, hg_seq seq)
{
    hg_buffer packed = room_for(rec, LONGEST_HEAD + LONGEST_HEAD);
    hg_pack_array(&packed, 2);
    hg_pack_int(&packed, (int64_t)seq.row);
    hg_pack_int(&packed, (int64_t)seq.variant);
    store(rec, hg_str_of("seq"), hg_buffer_str(&packed));
}

void hg_record_remove(hg_record *rec, hg_str name)
{
    hg_field *field = find_field(rec, name);
    if (field)
        memmove(field, field + 1, (size_t)(rec->fields + --rec->count - field) * sizeof *field);
}
