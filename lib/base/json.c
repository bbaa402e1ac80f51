#include "base/json.h"

#include "base/file.h"

json_t *hg_json_load(const char *path, hg_error *err)
{
    hg_str text;
    if (hg_file_map(path, &text, err) < 0)
        return NULL;
    json_error_t fault;
    json_t *tree = json_loadb(text.data, text.size, JSON_ALLOW_NUL, &fault);
    hg_file_unmap(text);
    if (!tree)
        hg_fail(err, "%s: line %d: not valid JSON: %s", path, fault.line, fault.text);
    return tree;
}
