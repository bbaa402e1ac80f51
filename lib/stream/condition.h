/* A test of one field, as --where spells it. */
#ifndef HG_STREAM_CONDITION_H
#define HG_STREAM_CONDITION_H

#include "stream/record.h"

typedef struct {
    const char *field;
    unsigned accepted; /* a set of outcomes; none for a bare field, which must be true */
    hg_str value;
    bool numeric;
    double number;
} hg_condition;

/* FIELD, or FIELD and a value around one of = != < <= > >=. The condition lives in `arena`. */
[[nodiscard]] int hg_condition_parse(hg_condition *condition, const char *text, hg_arena *arena,
                                     hg_error *err);
/* Numbers compare as numbers, with true as 1, and all else as text. An absent field equals the
 * empty value and is neither less nor greater than any. */
bool hg_condition_holds(const hg_condition *condition, const hg_record *rec, hg_buffer *scratch);
/* Adds a form of the field's value that is the same for 1, "1", "1.0" and true. */
void hg_field_key(const hg_record *rec, const char *name, hg_buffer *key);

#endif
