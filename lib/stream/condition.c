#include "stream/condition.h"

#include <math.h>

#include "stream/json.h"

constexpr int LESS = 1;
constexpr int EQUAL = 2;
constexpr int GREATER = 4;
constexpr int UNRELATED = 8;

static bool spells_number(hg_str text, double *number)
{
    bool truth = hg_str_alike(text, hg_str_of("true"));
    *number = truth;
    return truth || hg_str_alike(text, hg_str_of("false")) || hg_str_to_real(text, number);
}

int hg_condition_parse(hg_condition *condition, const char *text, hg_arena *arena, hg_error *err)
{
    static const struct {
        const char *sign;
        unsigned accepted;
    } operators[] = {{"!=", LESS | GREATER | UNRELATED},
                     {"<=", LESS | EQUAL},
                     {">=", GREATER | EQUAL},
                     {"==", EQUAL},
                     {"=", EQUAL},
                     {"<", LESS},
                     {">", GREATER}};
    size_t end = strcspn(text, "!<>=");
    hg_str field = hg_str_trim((hg_str){text, end}), rest = hg_str_of(text + end);
    *condition = (hg_condition){.field = hg_str_copy(arena, field).data};
    for (size_t i = 0; i < HG_COUNT(operators) && !condition->accepted; i++)
        if (hg_str_starts(rest, operators[i].sign)) {
            hg_str value = hg_str_slice(rest, strlen(operators[i].sign), rest.size);
            condition->accepted = operators[i].accepted;
            condition->value = hg_str_copy(arena, hg_str_trim(value));
            condition->numeric = spells_number(condition->value, &condition->number);
        }
    if (!field.size || (rest.size && !condition->accepted))
        return hg_misuse(err,
                         "\"%s\" is not FIELD=VALUE, or the like with !=, <, <=, > or >=", text);
    return 0;
}

static hg_str text_of(const hg_record *rec, const char *name, hg_value value, hg_buffer *scratch)
{
    if (value.type == HG_TEXT)
        return hg_str_trim(value.text);
    scratch->size = 0;
    hg_str packed = value.type >= HG_ARRAY ? hg_record_find(rec, name)->packed : (hg_str){};
    if (packed.data)
        hg_value_show_json(&packed, scratch);
    else
        hg_value_show(value, scratch);
    return hg_buffer_str(scratch);
}

static unsigned compare(const hg_condition *condition, const hg_record *rec, hg_buffer *scratch)
{
    hg_value value = hg_record_value(rec, condition->field);
    if (value.type == HG_NIL)
        return condition->value.size ? UNRELATED : EQUAL;
    if (!condition->numeric) {
        int order =
            hg_str_compare(text_of(rec, condition->field, value, scratch), condition->value);
        return order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
    }
    double real = value.real, number = condition->number;
    if (!hg_value_is_number(value) && !(value.type == HG_TEXT && spells_number(value.text, &real)))
        return UNRELATED;
    if (value.type == HG_FLOAT) /* a score that is shown as 0.1 equals 0.1 */
        number = (float)number;
    if (real == number && fabs(real) >= 0x1p53) /* long ids differ beyond a double's digits */
        return hg_str_equal(text_of(rec, condition->field, value, scratch), condition->value) ||
                       value.type == HG_FLOAT || value.type == HG_DOUBLE
                   ? EQUAL
                   : UNRELATED;
    return real < number ? LESS : real > number ? GREATER : real == number ? EQUAL : UNRELATED;
}

bool hg_condition_holds(const hg_condition *condition, const hg_record *rec, hg_buffer *scratch)
{
    return condition->accepted ? condition->accepted & compare(condition, rec, scratch)
                               : hg_record_is_true(rec, condition->field);
}

void hg_field_key(const hg_record *rec, const char *name, hg_buffer *key)
{
    hg_value value = hg_record_value(rec, name);
    double number = value.real;
    bool numeric =
        hg_value_is_number(value) || (value.type == HG_TEXT && spells_number(value.text, &number));
    hg_buffer scratch = {};
    if (numeric && fabs(number) < 0x1p53 && number == floor(number))
        hg_value_show((hg_value){.type = HG_INT, .integer = (int64_t)number}, key);
    else
        hg_buffer_add(key, text_of(rec, name, value, &scratch));
    hg_buffer_free(&scratch);
}
