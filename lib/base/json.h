/* Settings files as jansson trees. JSON and YAML both end up here, so one set of getters serves. */
#ifndef HG_BASE_JSON_H
#define HG_BASE_JSON_H

#include <jansson.h>

#include "base/error.h"
#include "base/str.h"

/* Up to 16 MiB of JSON as Python writes it. A whole number of over 18 digits becomes a real, and
 * Infinity or NaN an object such as {"__float__": "NaN"}, which is how transformers keeps them.
 * nullptr on failure; release it with json_decref. */
[[nodiscard]] json_t *hg_json_parse(hg_str text, hg_error *err);
/* The same of a file. Errors name the path and line. */
[[nodiscard]] json_t *hg_json_load(const char *path, hg_error *err);
/* One YAML document of up to 1 MiB and 32 levels. Every scalar but null becomes a string, for the
 * reader to interpret. Aliases and repeated keys are refused; an empty file is an empty object. */
[[nodiscard]] json_t *hg_yaml_load(const char *path, hg_error *err);

/* As Python's `if` has it: not absent, null, false, zero or empty. */
bool hg_json_is_set(const json_t *value);

/* Empty unless `value` is a string. */
static inline hg_str hg_json_str(const json_t *value)
{
    return json_is_string(value) ? hg_str_at(json_string_value(value), json_string_length(value))
                                 : hg_str_at("", 0);
}

#endif
