#include "encoder/tasks.h"

#include <ctype.h>

constexpr int MAX_TASK_NAME = 64;
constexpr int MAX_CLASSES = 1 << 20;

int hg_task_check_name(const char *name, hg_error *err)
{
    bool plain = strlen(name) <= MAX_TASK_NAME;
    for (const char *c = name; plain && *c; c++)
        plain = isalnum((unsigned char)*c) || *c == '-' || *c == '_';
    return plain ? 0
                 : hg_fail(err, "a task's name is up to %d letters, digits, - and _, not \"%s\"",
                           MAX_TASK_NAME, name);
}

static int read_listed(const json_t *entry, hg_arena *arena, hg_task_spec *task, hg_error *err)
{
    const json_t *labels = json_object_get(entry, "labels");
    hg_str *names = hg_arena_alloc(arena, json_array_size(labels), sizeof *names);
    for (size_t i = 0; i < json_array_size(labels); i++)
        names[i] = hg_json_str(json_array_get(labels, i));
    task->labels = (hg_labels){names, json_array_size(labels)};
    task->name = hg_json_str(json_object_get(entry, "name")).data;
    const hg_option kind = HG_CHOICE("kind", &task->kind, HG_TASK_KINDS, "");
    if (hg_task_check_name(task->name, err) < 0 ||
        hg_option_set(&kind, hg_json_str(json_object_get(entry, "kind")).data, err) < 0) {
        err->misuse = false;
        return -1;
    }
    if (hg_kind_has_labels(task->kind) && task->labels.count < 2)
        return hg_fail(err, "a task with classes needs two \"labels\" or more");
    return 0;
}

static const hg_tensor *find_weight(const hg_checkpoint *checkpoint, const char *layer)
{
    char *name = hg_format("%s.weight", layer);
    const hg_tensor *tensor = hg_checkpoint_find(checkpoint, name);
    free(name);
    return tensor;
}

/* A number or a truth value names its class as it is written. */
static hg_str name_of(const json_t *value, hg_arena *arena)
{
    if (!json_is_number(value) && !json_is_boolean(value))
        return hg_json_str(value);
    char text[32];
    size_t size = json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return hg_str_copy(arena, hg_str_at(text, size));
}

static int read_class_names(const json_t *named, size_t count, hg_arena *arena, hg_labels *labels,
                            hg_error *err)
{
    hg_str *names = hg_arena_alloc(arena, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%zu", i);
        const json_t *value = json_object_get(named, text);
        if (hg_json_is_set(named) && (!value || json_is_array(value) || json_is_object(value)))
            return hg_fail(err, "config.json: \"id2label\" gives no name for class \"%zu\"", i);
        names[i] = name_of(value, arena);
        snprintf(text, sizeof text, "LABEL_%zu", i);
        if (!names[i].size)
            names[i] = hg_str_copy(arena, hg_str_of(text));
    }
    *labels = (hg_labels){names, count};
    return 0;
}

static int read_standard(const hg_config *config, const hg_checkpoint *checkpoint, hg_arena *arena,
                         hg_task_list *tasks, hg_error *err)
{
    hg_str architecture =
        hg_json_str(json_array_get(json_object_get(config->tree, "architectures"), 0));
    hg_str problem = hg_json_str(json_object_get(config->tree, "problem_type"));
    bool tags = hg_str_ends(architecture, "ForTokenClassification");
    const hg_tensor *output =
        find_weight(checkpoint, tags ? "classifier" : config->family->classifier.output);
    if (!output)
        return 0;
    size_t count = output->shape[0];
    if (output->rank != 2 || output->shape[1] != config->shape.hidden_size || !count ||
        count > MAX_CLASSES)
        return hg_fail(err, "%s does not fit the encoder's hidden size", output->name);
    const json_t *names = json_object_get(config->tree, "id2label");
    size_t named = json_object_size(names);
    if (named && named != count)
        return hg_fail(err, "config.json names %zu classes, but %s has %zu", named, output->name,
                       count);
    if (hg_str_is(problem, "multi_label_classification") ||
        (hg_str_is(problem, "regression") && count > 1))
        return hg_fail(err, "its problem_type, %s with %zu outputs, is not supported", problem.data,
                       count);
    hg_task_kind kind = tags ? HG_TAGGING : count == 1 ? HG_REGRESSION : HG_CLASSIFICATION;
    hg_task_spec task = {.name = "", .kind = kind};
    if (read_class_names(names, count, arena, &task.labels, err) < 0)
        return -1;
    hg_push(tasks, task);
    return 0;
}

int hg_tasks_read(const hg_config *config, const hg_checkpoint *checkpoint, hg_arena *arena,
                  hg_task_list *tasks, hg_error *err)
{
    const json_t *listed = json_object_get(config->tree, "headgate_tasks");
    if (!json_is_array(listed))
        return read_standard(config, checkpoint, arena, tasks, err);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        hg_task_spec task = {};
        if (read_listed(json_array_get(listed, i), arena, &task, err) < 0)
            return hg_context(err, "config.json: task %zu", i + 1);
        hg_push(tasks, task);
    }
    return 0;
}

static json_t *label_list(hg_labels labels)
{
    json_t *list = json_array();
    for (size_t i = 0; i < labels.count; i++)
        json_array_append_new(list, json_stringn(labels.names[i].data, labels.names[i].size));
    return list;
}

/* Returns the end of the name of transformers' class for the head. */
static const char *describe_standard(json_t *tree, const hg_head *head)
{
    hg_task_kind kind = head->task.kind;
    if (kind == HG_MASKED_WORDS)
        return "ForMaskedLM";
    json_t *names = json_object(), *numbers = json_object();
    for (size_t i = 0; i < head->outputs; i++) {
        hg_str name = head->task.labels.count ? head->task.labels.names[i] : hg_str_of("score");
        char number[32];
        snprintf(number, sizeof number, "%zu", i);
        json_object_set_new(names, number, json_stringn(name.data, name.size));
        json_object_setn_new(numbers, name.data, name.size, json_integer((json_int_t)i));
    }
    json_object_set_new(tree, "id2label", names);
    json_object_set_new(tree, "label2id", numbers);
    if (kind == HG_REGRESSION)
        json_object_set_new(tree, "problem_type", json_string("regression"));
    return kind == HG_TAGGING ? "ForTokenClassification" : "ForSequenceClassification";
}

json_t *hg_tasks_config(const hg_config *config, hg_head *const *heads, size_t count)
{
    static const char *const outdated[] = {"id2label",        "label2id",       "num_labels",
                                           "problem_type",    "_name_or_path",  "dtype",
                                           "finetuning_task", "headgate_tasks", "torch_dtype",
                                           "_num_labels",     HG_WEIGHTS_KEY};
    json_t *tree = json_deep_copy(config->tree), *listed = json_array();
    for (size_t i = 0; i < HG_COUNT(outdated); i++)
        json_object_del(tree, outdated[i]);
    for (size_t i = 0; i < count; i++) {
        const hg_task_spec *task = &heads[i]->task;
        json_array_append_new(listed, json_pack("{s:s, s:s, s:o}", "name", task->name, "kind",
                                                hg_task_kind_name(task->kind), "labels",
                                                label_list(task->labels)));
    }
    const hg_task_spec *first = &heads[0]->task;
    bool standard = count == 1 && !*first->name && first->kind != HG_ANSWER_NETWORK;
    /* Left out where transformers' keys say it all, so that it cannot outlive training there. */
    if (!standard || first->kind == HG_RANKING)
        json_object_set(tree, "headgate_tasks", listed);
    json_decref(listed);
    const char *suffix = standard ? describe_standard(tree, heads[0]) : "Model";
    json_object_set_new(tree, "architectures",
                        json_pack("[s+]", config->family->class_prefix, suffix));
    return tree;
}
