/* A guard's file names its other parts. Those in its own folder go by their names alone, so that
 * the folder can be moved. */
#include "guard/guard.h"

#include <libgen.h>

#include "base/file.h"
#include "nn/artefact.h"

static const hg_artefact KIND = {"headgate-guard", 1, "guard-train"};

/* The caller frees it. */
static char *folder_of(const char *path)
{
    char *copy = hg_format("%s", path), *folder = realpath(dirname(copy), nullptr);
    free(copy);
    return folder ? folder : hg_format(".");
}

/* A name that is no path, such as a model's on the hub, stays as it is. */
static void note_part(json_t *metadata, const char *key, const char *name, const char *home)
{
    if (!name)
        return;
    char *whole = realpath(name, nullptr), *folder = whole ? folder_of(whole) : nullptr;
    bool beside = whole && strcmp(folder, home) == 0;
    json_object_set_new(metadata, key,
                        beside ? json_sprintf(".%s", strrchr(whole, '/'))
                               : json_string(whole ? whole : name));
    free(folder);
    free(whole);
}

static const char *recall_part(hg_guard *guard, const hg_tensor_file *file, const char *key)
{
    const char *name = hg_tensor_file_metadata(file, key);
    if (!*name)
        return nullptr;
    char *home = folder_of(file->path);
    char *path = hg_str_starts(hg_str_of(name), "./") ? hg_format("%s%s", home, name + 1)
                                                      : hg_format("%s", name);
    name = hg_str_copy(&guard->arena, hg_str_of(path)).data;
    free(path);
    free(home);
    return name;
}

typedef struct {
    char key[32];
    double *value;
} number;

constexpr int MAX_NUMBERS = 2 + 2 * HG_MAX_STAGES;

static size_t list_numbers(hg_guard *guard, number *numbers)
{
    size_t count = 0;
    numbers[count++] = (number){"threshold", &guard->threshold};
    numbers[count++] = (number){"false_alarm_rate", &guard->rate};
    for (size_t i = 0; i + 1 < guard->stage_count; i++) {
        numbers[count].value = &guard->stages[i].uncertain_from;
        snprintf(numbers[count++].key, sizeof numbers->key, "doubt_from.%zu", i + 1);
        numbers[count].value = &guard->stages[i].uncertain_to;
        snprintf(numbers[count++].key, sizeof numbers->key, "doubt_to.%zu", i + 1);
    }
    return count;
}

int hg_guard_save(hg_guard *guard, const char *plan, const hg_job *job, hg_error *err)
{
    const hg_guard_models_request *request = &guard->models.request;
    json_t *metadata =
        hg_artefact_metadata(KIND, job, guard->models.slots[HG_CLASSIFIER].model->fingerprint.hex);
    char *home = folder_of(job->output);
    for (hg_slot slot = 0; slot < HG_SLOT_COUNT; slot++)
        note_part(metadata, hg_slots[slot].name, request->names[slot], home);
    note_part(metadata, "profile", request->profile, home);
    note_part(metadata, "heads", request->heads, home);
    note_part(metadata, "corrector", request->corrector, home);
    free(home);
    json_object_set_new(metadata, "task",
                        json_string(request->model.task ? request->model.task : ""));
    json_object_set_new(metadata, "stages", json_string(plan));
    hg_features_note(&guard->features, metadata);
    number numbers[MAX_NUMBERS];
    for (size_t i = list_numbers(guard, numbers); i--;)
        json_object_set_new(metadata, numbers[i].key, json_sprintf("%.17g", *numbers[i].value));

    int rc = hg_parameters_save(&guard->parameters, nullptr, 0, job->output, metadata, err);
    json_decref(metadata);
    return rc;
}

static int load_cascade(hg_guard *guard, const hg_tensor_file *file, hg_error *err)
{
    if (hg_features_recall(&guard->features, file, err) < 0)
        return -1;
    bool sound =
        hg_guard_plan(guard, hg_str_of(hg_tensor_file_metadata(file, "stages")), err) == 0 &&
        guard->features.count == guard->signals.count;
    for (size_t i = 0; sound && i < guard->signals.count; i++)
        sound = strcmp(guard->features.items[i].name, guard->signals.items[i]->name) == 0;
    number numbers[MAX_NUMBERS];
    for (size_t i = list_numbers(guard, numbers); sound && i--;)
        sound = hg_str_to_real(hg_str_of(hg_tensor_file_metadata(file, numbers[i].key)),
                               numbers[i].value);
    if (!sound)
        return hg_fail(err, "%s: the description of the cascade is damaged", file->path);
    hg_guard_set_widths(guard);
    for (size_t i = 0; i < guard->stage_count; i++) {
        hg_guard_stage *stage = &guard->stages[i];
        if (hg_forest_add_stored(&stage->forest, &guard->parameters, stage->width, i + 1, file,
                                 err) < 0)
            return -1;
    }
    if (hg_parameters_load(&guard->parameters, file, err) < 0)
        return -1;
    for (size_t i = 0; i < guard->stage_count; i++)
        if (!hg_forest_is_sound(&guard->stages[i].forest))
            return hg_fail(err, "%s: the trees are damaged", file->path);
    return 0;
}

static int load_models(hg_guard *guard, const hg_tensor_file *file,
                       const hg_guard_models_request *moved, hg_error *err)
{
    hg_guard_models_request request = {
        .model = {.precision = moved->model.precision, .task = recall_part(guard, file, "task")},
        .profile = recall_part(guard, file, "profile"),
        .heads = recall_part(guard, file, "heads"),
        .corrector = moved->corrector ? moved->corrector : recall_part(guard, file, "corrector"),
    };
    for (hg_slot slot = 0; slot < HG_SLOT_COUNT; slot++)
        request.names[slot] = recall_part(guard, file, hg_slots[slot].name);
    request.model.name = moved->model.name ? moved->model.name : request.names[HG_CLASSIFIER];
    if (!request.model.name)
        return hg_fail(err, "%s names no model", file->path);
    if (hg_guard_models_open(&guard->models, &request, guard->signals.uses, err) < 0 ||
        hg_guard_bind(guard, err) < 0)
        return hg_context(err, "%s", file->path);
    return 0;
}

int hg_guard_load(hg_guard *guard, const char *path, const hg_guard_models_request *moved,
                  hg_error *err)
{
    char *name = hg_format("%s%s", path, hg_is_folder(path) ? "/" HG_GUARD_FILE : "");
    hg_tensor_file *file = hg_artefact_open(KIND, name, err);
    free(name);
    int rc =
        !file || load_cascade(guard, file, err) < 0 ? -1 : load_models(guard, file, moved, err);
    hg_tensor_file_close(file);
    return rc;
}
