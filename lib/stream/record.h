/* A record: named MessagePack values, in order. All its memory belongs to its arena. */
#ifndef HG_STREAM_RECORD_H
#define HG_STREAM_RECORD_H

#include "stream/value.h"

constexpr int HG_MAX_FIELDS = 4096;

typedef struct {
    hg_str name, packed;
} hg_field;

typedef struct hg_record {
    hg_field *fields;
    size_t count, capacity;
    hg_arena *arena;
    uint64_t position;      /* in the input stream, from 1 */
    struct hg_record *next; /* written after this one: see hg_record_fork */
    bool dropped;           /* set it to keep the record out of the output */
} hg_record;

/* `seq`: where a record stands in the order of the unsharded run. */
typedef struct {
    uint64_t row, variant;
} hg_seq;

hg_record *hg_record_new(hg_arena *arena);
/* Copies a MessagePack map from outside into the arena. nullptr if it is not a valid one. */
[[nodiscard]] hg_record *hg_record_parse(hg_arena *arena, hg_str packed, hg_error *err);
void hg_record_pack(const hg_record *rec, hg_buffer *packed);
/* A copy that a filter's output gets after `rec` and after its earlier forks. */
hg_record *hg_record_fork(hg_record *rec);

/* nullptr if absent. */
const hg_field *hg_record_find(const hg_record *rec, const char *name);
/* HG_NIL if absent. */
hg_value hg_record_value(const hg_record *rec, const char *name);
/* Present and not nil. */
bool hg_record_has(const hg_record *rec, const char *name);
/* Present, and neither nil, false, zero nor empty; the texts "0" and "false" count as those. */
bool hg_record_is_true(const hg_record *rec, const char *name);
/* Without a `seq`, the position stands in for the row. */
hg_seq hg_record_seq(const hg_record *rec);
/* From `seed`, the row and the texts, so that sharding cannot change a draw. */
uint64_t hg_record_seed(const hg_record *rec, uint64_t seed);

/* The stage that writes the field `name`, or nullptr if it is none of the pipeline's. */
const char *hg_field_maker(hg_str name);
/* Fails if the field is absent or nil, naming the stage that makes it. */
[[nodiscard]] int hg_record_require(const hg_record *rec, const char *name, hg_error *err);

/* Each fails if the field is of another type, or absent: then it names the stage that makes it.
 * Numbers are finite; text that spells one counts. Results live as long as the arena. */
[[nodiscard]] int hg_record_get_text(const hg_record *rec, const char *name, hg_str *text,
                                     hg_error *err);
[[nodiscard]] int hg_record_get_int(const hg_record *rec, const char *name, int64_t *value,
                                    hg_error *err);
[[nodiscard]] int hg_record_get_real(const hg_record *rec, const char *name, double *value,
                                     hg_error *err);
[[nodiscard]] int hg_record_get_ints(const hg_record *rec, const char *name, int32_t **values,
                                     size_t *count, hg_error *err);
[[nodiscard]] int hg_record_get_floats(const hg_record *rec, const char *name, float **values,
                                       size_t *count, hg_error *err);
/* `text`, and `text2` or a nullptr string. */
[[nodiscard]] int hg_record_get_texts(const hg_record *rec, hg_str texts[2], hg_error *err);

/* Each copies its value and replaces a field of that name in place. Names are borrowed. */
void hg_record_set_packed(hg_record *rec, hg_str name, hg_str packed);
void hg_record_set_text(hg_record *rec, const char *name, hg_str text);
void hg_record_set_bool(hg_record *rec, const char *name, bool value);
void hg_record_set_int(hg_record *rec, const char *name, int64_t value);
void hg_record_set_float(hg_record *rec, const char *name, float value);
void hg_record_set_ints(hg_record *rec, const char *name, const int32_t *values, size_t count);
void hg_record_set_floats(hg_record *rec, const char *name, const float *values, size_t count);
void hg_record_set_seq(hg_record *rec, hg_seq seq);
void hg_record_remove(hg_record *rec, hg_str name);

#endif
