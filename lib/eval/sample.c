#include "eval/sample.h"

#include "base/random.h"

#define NO_VALUE "(none)"

bool hg_record_hash(const hg_record *rec, const char *name, uint64_t *hash)
{
    hg_value value = hg_record_value(rec, name);
    if (value.type == HG_NIL)
        return false;
    hg_buffer shown = {};
    hg_value_show(value, &shown);
    bool scalar = value.type != HG_ARRAY && value.type != HG_MAP;
    *hash = hg_str_hash(scalar ? hg_buffer_str(&shown) : hg_record_find(rec, name)->packed, 0);
    hg_buffer_free(&shown);
    return true;
}

uint64_t hg_record_source(const hg_record *rec)
{
    uint64_t hash;
    return hg_record_hash(rec, "source", &hash) ? hash : hg_seed_for(0, rec->position);
}

int hg_record_group(const hg_record *rec, const char *option, const char *field, size_t limit,
                    hg_dictionary *groups, uint32_t *group, hg_error *err)
{
    hg_value value = hg_record_value(rec, field);
    if (value.type == HG_ARRAY || value.type == HG_MAP)
        return hg_fail(err, "%s needs one value, but \"%s\" holds several", option, field);
    hg_buffer shown = {};
    hg_value_show(value, &shown);
    hg_str name = value.type == HG_NIL ? hg_str_of(NO_VALUE) : hg_buffer_str(&shown);
    *group = (uint32_t)hg_dictionary_add(groups, name);
    hg_buffer_free(&shown);
    if (*group >= limit)
        return hg_fail(err, "%s takes up to %zu groups, and \"%s\" has more values", option, limit,
                       field);
    return 0;
}

int hg_groups_check(const hg_dictionary *groups, const char *option, const char *field,
                    hg_error *err)
{
    if (groups->keys.count == 1 && hg_str_is(groups->keys.items[0], NO_VALUE))
        return hg_fail(err, "%s: no record has \"%s\"", option, field);
    return 0;
}

static int add_record(hg_sample *sample, hg_record *rec, void *context, hg_error *err)
{
    if (sample->preparation.apply)
        sample->preparation.apply(sample->preparation.context, rec);
    sample->items = hg_grow(sample->items, &sample->capacity, sample->count + 1, sample->item_size);
    hg_case *item =
        memset(sample->items + sample->count++ * sample->item_size, 0, sample->item_size);
    item->source = hg_record_source(rec);
    if (sample->by && hg_record_group(rec, "--by", sample->by, HG_MAX_GROUPS, &sample->groups,
                                      &item->group, err) < 0)
        return -1;
    return sample->observe(context, rec, item, err);
}

int hg_sample_read(hg_sample *sample, hg_reader *reader, void *context, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0)
        if (add_record(sample, rec, context, err) < 0)
            return hg_reader_blame(reader, rec, err);
    sample->errors = hg_reader_skipped(reader);
    if (got < 0)
        return -1;
    if (!sample->count)
        return hg_fail(err, "nothing to evaluate: the stream has %s",
                       sample->errors ? "only error records" : "no records");
    return hg_groups_check(&sample->groups, "--by", sample->by, err);
}

typedef struct {
    hg_str name;
    size_t start, count;
} group_range;

static int by_group(const void *a, const void *b)
{
    return HG_ORDER(((const hg_case *)a)->group, ((const hg_case *)b)->group);
}

static int by_name(const void *a, const void *b)
{
    hg_str first = ((const group_range *)a)->name, second = ((const group_range *)b)->name;
    double x, y;
    bool x_is_number = hg_str_to_real(first, &x), y_is_number = hg_str_to_real(second, &y);
    if (x_is_number != y_is_number)
        return x_is_number ? -1 : 1;
    return x_is_number && x != y ? HG_ORDER(x, y) : hg_str_compare(first, second);
}

void hg_sample_measure(hg_sample *sample, hg_measure *measure, void *context)
{
    measure(context, (hg_str){}, sample->items, sample->count);
    if (!sample->by)
        return;
    size_t count = sample->groups.keys.count, size = sample->item_size;
    group_range *ranges = hg_alloc(count, sizeof *ranges);
    qsort(sample->items, sample->count, size, by_group);
    for (size_t i = 0; i < sample->count; i++) {
        uint32_t group = ((const hg_case *)(sample->items + i * size))->group;
        if (!ranges[group].count++)
            ranges[group] = (group_range){sample->groups.keys.items[group], i, 1};
    }
    qsort(ranges, count, sizeof *ranges, by_name);
    for (size_t i = 0; i < count; i++)
        measure(context, ranges[i].name, sample->items + ranges[i].start * size, ranges[i].count);
    free(ranges);
}

void hg_sample_free(hg_sample *sample)
{
    free(sample->items);
    hg_dictionary_free(&sample->groups);
}
