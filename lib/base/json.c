#include "base/json.h"

#include "base/file.h"

constexpr int MAX_BYTES = 16 << 20;

json_t *hg_json_load(const char *path, hg_error *err)
{
    hg_str text;
    if (hg_file_map(path, &text, err) < 0)
        return nullptr;
    json_error_t fault;
    json_t *tree = nullptr;
    if (text.size > MAX_BYTES)
        hg_fail(err, "%s: larger than the limit of %d MiB", path, MAX_BYTES >> 20);
    else if (!(tree = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &fault)))
        hg_fail(err, "%s: line %d: not valid JSON: %s", path, fault.line, fault.text);
    hg_file_unmap(text);
    return tree;
}
