/* A stream boiled down to a few numbers a record, and its groups under --by. */
#ifndef HG_EVAL_SAMPLE_H
#define HG_EVAL_SAMPLE_H

#include "base/dictionary.h"
#include "stream/reader.h"

constexpr int HG_MAX_GROUPS = 1000;

/* The first member of each mode's own item. */
typedef struct {
    uint64_t source; /* a hash */
    uint32_t group;
} hg_case;

/* Derives fields, such as the one to group by, before a record is looked at. Optional. */
typedef struct {
    void (*apply)(const void *context, hg_record *rec);
    const void *context;
} hg_preparation;

typedef struct {
    /* The caller sets these four and zeroes the rest. */
    hg_preparation preparation;
    size_t item_size;
    const char *by; /* nullptr for no groups */
    /* Fills in an item that is zeroed but for its hg_case. */
    int (*observe)(void *context, const hg_record *rec, void *item, hg_error *err);

    char *items;
    size_t count, capacity;
    uint64_t errors; /* error records, which `observe` never sees */
    hg_dictionary groups;
} hg_sample;

/* Reads to the end frame. Fails if no record is left to evaluate. */
[[nodiscard]] int hg_sample_read(hg_sample *sample, hg_reader *reader, void *context,
                                 hg_error *err);

/* `group` is a nullptr string for the whole sample. It may reorder the items it is given. */
typedef void hg_measure(void *context, hg_str group, void *items, size_t count);

/* Measures the whole sample, then each group: numbers in order, then texts in order. */
void hg_sample_measure(hg_sample *sample, hg_measure *measure, void *context);
void hg_sample_free(hg_sample *sample);

/* A hash of the field's value that is the same for 7 and "7". False if the field is absent. */
bool hg_record_hash(const hg_record *rec, const char *name, uint64_t *hash);
/* What a bootstrap draws by: a hash of `source`, or else of the record's position. */
uint64_t hg_record_source(const hg_record *rec);
/* Numbers the value of `field`, which `option` named, among at most `limit` groups. Records that
 * lack it form a group too. */
[[nodiscard]] int hg_record_group(const hg_record *rec, const char *option, const char *field,
                                  size_t limit, hg_dictionary *groups, uint32_t *group,
                                  hg_error *err);
/* Fails if that is the only group. */
[[nodiscard]] int hg_groups_check(const hg_dictionary *groups, const char *option,
                                  const char *field, hg_error *err);

/* Tells whether a quantity ever varies. Start it zeroed. */
typedef struct {
    size_t count;
    double first;
    bool varies;
} hg_variety;

static inline void hg_variety_add(hg_variety *variety, double value)
{
    if (!variety->count++)
        variety->first = value;
    variety->varies |= value != variety->first;
}

static inline bool hg_variety_is_constant(hg_variety variety)
{
    return variety.count > 1 && !variety.varies;
}

#endif
