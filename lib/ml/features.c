#include "ml/features.h"

#include <math.h>

#include "ml/feature_recipe.h"

int hg_features_name(hg_features *features, hg_str list, hg_error *err)
{
    for (hg_str name; hg_str_split(&list, ',', &name);) {
        name = hg_str_trim(name);
        if (!name.size || hg_str_valid_utf8(name) < name.size)
            return hg_misuse(err, "expected the names of fields, such as " HG_PAPER_FEATURES);
        if (hg_str_is(name, "adversarial") || hg_str_is(name, "label"))
            return hg_misuse(err, "\"%.*s\" is an answer, which new text will not come with",
                             HG_SHOW(name));
        if (features->count == HG_MAX_FEATURES)
            return hg_misuse(err, "more than the limit of %d fields", HG_MAX_FEATURES);
        if ((size_t)hg_dictionary_add(&features->names, name) < features->count)
            return hg_misuse(err, "\"%.*s\" is named twice", HG_BRIEF(name));
        features->items[features->count].name = features->names.keys.items[features->count].data;
        features->count++;
    }
    return 0;
}

void hg_features_adopt(hg_features *features, const hg_header *header)
{
    for (size_t i = 0; i < features->count; i++)
        features->items[i].recipe = hg_str_copy(
            &features->names.arena, hg_header_fingerprint(header, features->items[i].name));
}

int hg_features_expect(const hg_features *features, const hg_header *header, const char *owner,
                       hg_error *err)
{
    for (const hg_feature *f = features->items; f < features->items + features->count; f++)
        if (hg_feature_recipe_expect(header, f->name, f->recipe, owner, err) < 0)
            return -1;
    return 0;
}

static int read_field(const hg_record *rec, const char *name, float **values, size_t *count,
                      hg_error *err)
{
    if (hg_record_value(rec, name).type == HG_ARRAY)
        return hg_record_get_floats(rec, name, values, count, err);
    double number;
    if (hg_record_get_real(rec, name, &number, err) < 0)
        return -1;
    *count = 1;
    *values = hg_arena_alloc(rec->arena, 1, sizeof **values);
    **values = (float)number;
    return isfinite(**values) ? 0 : hg_fail(err, "\"%s\" is too large", name);
}

static int set_size(hg_features *features, hg_feature *feature, double size, hg_error *err)
{
    if (size < 1 || size != floor(size))
        return hg_fail(err, "\"%s\" has no values", feature->name);
    if (size + (double)features->width > HG_MAX_FEATURE_VALUES)
        return hg_fail(err, "the features have more than the limit of %d values",
                       HG_MAX_FEATURE_VALUES);
    feature->size = (size_t)size;
    features->width += feature->size;
    return 0;
}

int hg_features_measure(hg_features *features, const hg_record *rec, hg_error *err)
{
    for (hg_feature *f = features->items; f < features->items + features->count; f++) {
        float *values;
        size_t size;
        if (read_field(rec, f->name, &values, &size, err) < 0 ||
            set_size(features, f, (double)size, err) < 0)
            return -1;
    }
    return 0;
}

int hg_features_get(const hg_features *features, const hg_record *rec, float *vector, hg_error *err)
{
    for (const hg_feature *f = features->items; f < features->items + features->count; f++) {
        float *values;
        size_t size;
        if (read_field(rec, f->name, &values, &size, err) < 0)
            return -1;
        if (size != f->size)
            return hg_fail(err, "\"%s\" has %zu values, not %zu", f->name, size, f->size);
        memcpy(vector, values, size * sizeof *values);
        vector += size;
    }
    return 0;
}

void hg_features_set(const hg_features *features, hg_record *rec, const float *vector)
{
    for (const hg_feature *f = features->items; f < features->items + features->count; f++) {
        if (f->size == 1)
            hg_record_set_float(rec, f->name, *vector);
        else
            hg_record_set_floats(rec, f->name, vector, f->size);
        vector += f->size;
    }
}

/* The key of one fact about a feature, such as "size.gates". It lasts until the next call. */
static const char *key_of(hg_buffer *key, const char *fact, const hg_feature *feature)
{
    key->size = 0;
    hg_buffer_printf(key, "%s.%s", fact, feature->name);
    return key->data;
}

void hg_features_note(const hg_features *features, json_t *metadata)
{
    hg_buffer key = {}, list = {};
    for (const hg_feature *f = features->items; f < features->items + features->count; f++) {
        hg_buffer_printf(&list, "%s%s", list.size ? "," : "", f->name);
        json_object_set_new(metadata, key_of(&key, "size", f), json_sprintf("%zu", f->size));
        json_object_set_new(metadata, key_of(&key, "recipe", f), json_string(f->recipe.data));
    }
    json_object_set_new(metadata, "features", json_string(list.data));
    hg_buffer_free(&key);
    hg_buffer_free(&list);
}

int hg_features_recall(hg_features *features, const hg_tensor_file *file, hg_error *err)
{
    hg_buffer key = {};
    int rc = hg_features_name(features, hg_str_of(hg_tensor_file_metadata(file, "features")), err);
    for (hg_feature *f = features->items; rc == 0 && f < features->items + features->count; f++) {
        hg_str recipe = hg_str_of(hg_tensor_file_metadata(file, key_of(&key, "recipe", f)));
        f->recipe = hg_str_copy(&features->names.arena, recipe);
        double size;
        if (!hg_str_to_real(hg_str_of(hg_tensor_file_metadata(file, key_of(&key, "size", f))),
                            &size))
            size = 0;
        rc = set_size(features, f, size, err);
    }
    hg_buffer_free(&key);
    if (rc == 0)
        return 0;
    err->misuse = false;
    return hg_context(err, "%s: the list of features is damaged", file->path);
}

void hg_features_free(hg_features *features)
{
    hg_dictionary_free(&features->names);
}
