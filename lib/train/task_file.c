#include "train/task.h"

static const char *beside(const char *file, const char *path, hg_arena *arena)
{
    const char *slash = strrchr(file, '/');
    if (!path || path[0] == '/' || !slash)
        return path;
    char *joined = hg_format("%.*s/%s", (int)(slash - file), file, path);
    const char *kept = hg_str_copy(arena, hg_str_of(joined)).data;
    free(joined);
    return kept;
}

static int add_request(const char *path, json_t *entry, hg_arena *arena, hg_dictionary *names,
                       hg_task_requests *requests, hg_error *err)
{
    hg_task_request request = {.name = "", .kind = HG_UNSAID, .dropout = HG_UNSAID};
    const hg_option settings[] = {
        HG_STRING("name", &request.name, "", "", .required = true),
        HG_STRING("train", &request.train, "", "", .required = true),
        HG_STRING("valid", &request.valid, "", ""),
        HG_KIND_OPTION(&request),
        HG_LABELS_OPTION(&request),
        HG_REAL("dropout", &request.dropout, 0, 0.9, ""),
        HG_END,
    };
    if (hg_options_load(settings, entry, arena, err) < 0 ||
        hg_task_check_name(request.name, err) < 0)
        return -1;
    if (!*request.name)
        return hg_fail(err, "its name is empty");
    size_t known = names->keys.count;
    size_t number = (size_t)hg_dictionary_add(names, hg_str_of(request.name));
    if (number < known)
        return hg_fail(err, "task %zu is also named \"%s\"", number + 1, request.name);
    request.earlier = request.name;
    request.train = beside(path, request.train, arena);
    request.valid = beside(path, request.valid, arena);
    hg_push(requests, request);
    return 0;
}

int hg_task_requests_load(const char *path, hg_arena *arena, hg_task_requests *requests,
                          hg_error *err)
{
    json_t *list = hg_yaml_load(path, err);
    if (!list)
        return -1;
    int rc = json_array_size(list)
                 ? 0
                 : hg_fail(err, "%s: expected a list of tasks, each starting \"- name:\"", path);
    hg_dictionary names = {};
    for (size_t i = 0; rc == 0 && i < json_array_size(list); i++)
        if (add_request(path, json_array_get(list, i), arena, &names, requests, err) < 0)
            rc = hg_context(err, "%s: task %zu", path, i + 1);
    hg_dictionary_free(&names);
    json_decref(list);
    return rc;
}
