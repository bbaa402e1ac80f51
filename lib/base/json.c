#include "base/json.h"

#include "base/buffer.h"
#include "base/file.h"

constexpr int MAX_BYTES = 16 << 20;
constexpr int MAX_DIGITS = 18;

/* A string with its quotes, a bare word or number, or else one byte. */
static hg_str first_token(hg_str text)
{
    size_t end = 0;
    if (*text.data == '"') {
        for (end = 1; end < text.size && text.data[end] != '"';)
            end += text.data[end] == '\\' ? 2 : 1;
        return hg_str_slice(text, 0, HG_MIN(end + 1, text.size));
    }
    while (end < text.size && !strchr("\",:[]{} \t\r\n", text.data[end]))
        end++;
    return hg_str_slice(text, 0, HG_MAX(end, 1));
}

static bool overflows_integer(hg_str token)
{
    size_t sign = *token.data == '-', end = sign;
    while (end < token.size && token.data[end] >= '0' && token.data[end] <= '9')
        end++;
    return end == token.size && end - sign > MAX_DIGITS;
}

json_t *hg_json_parse(hg_str text, hg_error *err)
{
    if (text.size > MAX_BYTES) {
        hg_fail(err, "larger than the limit of %d MiB", MAX_BYTES >> 20);
        return nullptr;
    }
    hg_buffer strict = {};
    while (text.size) {
        hg_str token = first_token(text);
        if (hg_str_among(token, "Infinity -Infinity NaN"))
            hg_buffer_printf(&strict, "{\"__float__\": \"%.*s\"}", HG_SHOW(token));
        else if (overflows_integer(token))
            hg_buffer_printf(&strict, "%.*s.0", HG_SHOW(token));
        else
            hg_buffer_add(&strict, token);
        text = hg_str_slice(text, token.size, text.size);
    }
    json_error_t fault;
    json_t *tree = json_loadb(hg_buffer_str(&strict).data, strict.size, JSON_ALLOW_NUL, &fault);
    if (!tree)
        hg_fail(err, "line %d: not valid JSON: %s", fault.line, fault.text);
    hg_buffer_free(&strict);
    return tree;
}

json_t *hg_json_load(const char *path, hg_error *err)
{
    hg_str text;
    if (hg_file_map(path, &text, err) < 0)
        return nullptr;
    json_t *tree = hg_json_parse(text, err);
    if (!tree)
        hg_context(err, "%s", path);
    hg_file_unmap(text);
    return tree;
}

bool hg_json_is_set(const json_t *value)
{
    return json_is_true(value) || json_number_value(value) != 0 || json_string_length(value) ||
           json_array_size(value) || json_object_size(value);
}
