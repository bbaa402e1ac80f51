#include "ml/examples.h"

#include <math.h>

void hg_examples_push(hg_examples *examples, hg_examples_entry example, const float *vector,
                      size_t width)
{
    example.sources = hg_str_copy(&examples->arena, example.sources);
    hg_push(&examples->list, example);
    hg_reserve(&examples->vectors, examples->vectors.count + width);
    memcpy(examples->vectors.items + examples->vectors.count, vector, width * sizeof *vector);
    examples->vectors.count += width;
}

/* A record with no `source` stands for a text of its own, known by its vector. */
static hg_str sources_of(const hg_record *rec, hg_str vector, hg_buffer *made_up)
{
    if (hg_record_value(rec, HG_MIXED_FROM).type == HG_ARRAY) {
        hg_str list = hg_record_find(rec, HG_MIXED_FROM)->packed;
        hg_value_next(&list);
        return list;
    }
    if (hg_record_has(rec, "source"))
        return hg_record_find(rec, "source")->packed;
    hg_pack_int(made_up, (int64_t)(hg_str_hash(vector, 0) >> 1));
    return hg_buffer_str(made_up);
}

int hg_examples_add(hg_examples *examples, hg_features *features, const hg_record *rec,
                    hg_error *err)
{
    if (!features->width && hg_features_measure(features, rec, err) < 0)
        return -1;
    float *vector = hg_arena_alloc(rec->arena, features->width, sizeof *vector);
    double label;
    if (hg_features_get(features, rec, vector, err) < 0 ||
        hg_record_get_real(rec, "adversarial", &label, err) < 0)
        return -1;
    if (label < 0 || label > 1)
        return hg_fail(err, "\"adversarial\" is %g, not from 0 to 1", label);
    hg_buffer made_up = {};
    hg_str bytes = {(const char *)vector, features->width * sizeof *vector};
    hg_examples_entry example = {(float)label, hg_record_value(rec, HG_MIXED_FROM).type == HG_ARRAY,
                                 sources_of(rec, bytes, &made_up)};
    hg_examples_push(examples, example, vector, features->width);
    hg_buffer_free(&made_up);
    return 0;
}

double hg_examples_attack_share(const hg_examples *examples)
{
    double sum = 0;
    for (size_t i = 0; i < examples->list.count; i++)
        sum += examples->list.items[i].label;
    return examples->list.count ? sum / (double)examples->list.count : NAN;
}

void hg_examples_free(hg_examples *examples)
{
    free(examples->list.items);
    free(examples->vectors.items);
    hg_arena_free(&examples->arena);
    *examples = (hg_examples){};
}
