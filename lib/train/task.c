#include "train/task.h"

#include <math.h>

#include "base/random.h"

constexpr double INITIAL_SPREAD = 0.02;

static const hg_task_spec *find_earlier(const hg_model *model, const char *name)
{
    for (size_t i = 0; i < model->tasks.count; i++)
        if (strcmp(model->tasks.items[i].name, name) == 0)
            return &model->tasks.items[i];
    return nullptr;
}

static int parse_labels(const char *list, hg_arena *arena, hg_labels *labels, hg_error *err)
{
    hg_str *names = hg_arena_alloc(arena, strlen(list) + 1, sizeof *names), name;
    size_t count = 0;
    for (hg_str rest = hg_str_of(list); hg_str_split(&rest, ',', &name); count++) {
        if (count == HG_MAX_LABELS)
            return hg_misuse(err, "more than the limit of %d labels", HG_MAX_LABELS);
        names[count] = hg_str_trim(name);
        if (!names[count].size || hg_str_valid_utf8(name) != name.size)
            return hg_misuse(err, "label %zu is empty, or not UTF-8", count + 1);
        for (size_t i = 0; i < count; i++)
            if (hg_str_alike(names[i], names[count]))
                return hg_misuse(err, "the label \"%.*s\" is given twice", HG_BRIEF(names[i]));
    }
    *labels = (hg_labels){names, count};
    return 0;
}

static int refuse_scores(const hg_dataset *data, hg_labels classes, hg_error *err)
{
    double number;
    for (size_t i = 0; i < classes.count; i++)
        if (hg_str_to_real(classes.names[i], &number) && number != floor(number))
            return hg_fail(
                err,
                "%s: the label %.*s looks like a score: use the kind regression, or list "
                "the labels",
                data->name, HG_BRIEF(classes.names[i]));
    return 0;
}

static int choose_classes(hg_training_task *task, const hg_task_request *request,
                          const hg_task_spec *earlier, hg_labels *classes, hg_error *err)
{
    hg_dataset *train = &task->train;
    *classes = hg_dataset_classes(train);
    if (request->labels) {
        if (parse_labels(request->labels, &train->arena, classes, err) < 0)
            return -1;
    } else if (earlier && classes->count == earlier->labels.count &&
               hg_dataset_fits(train, earlier->labels)) {
        *classes = earlier->labels;
    } else if (refuse_scores(train, *classes, err) < 0) {
        return -1;
    }
    if (classes->count < 2)
        return hg_fail(err, "%s: there is only one class to learn", train->name);
    if (hg_dataset_resolve(train, *classes, err) < 0)
        return -1;
    return hg_dataset_resolve(&task->valid, *classes, err);
}

static void draw(hg_parameters *set, hg_parameter *parameter, uint64_t seed)
{
    hg_parameter_draw_normal(set, parameter, parameter->role == HG_VECTOR_ROLE ? 0 : INITIAL_SPREAD,
                             hg_str_hash(hg_str_of(parameter->name), seed));
}

/* The same weights may have been saved under another task's name. */
static int load_earlier(hg_model *model, const hg_head *head, hg_parameter *parameter,
                        const char *earlier, hg_error *err)
{
    char *own_prefix = hg_task_prefix(head->task.name), *earlier_prefix = hg_task_prefix(earlier);
    hg_parameter saved = *parameter;
    saved.name = hg_format("%s%s", earlier_prefix, parameter->name + strlen(own_prefix));
    int rc = hg_checkpoint_load(&model->checkpoint, &model->parameters, &saved, err);
    parameter->matrix = saved.matrix;
    free(saved.name);
    free(own_prefix);
    free(earlier_prefix);
    return rc;
}

/* `earlier` names the head to go on from, or is nullptr for a new one. */
static int add_head(hg_training_task *task, hg_task_spec spec, const char *earlier, hg_model *model,
                    uint64_t seed, hg_error *err)
{
    hg_parameters *set = &model->parameters;
    size_t first = set->list.count;
    const hg_head *head = task->head = hg_head_add(set, &model->encoder, &model->pooler, spec);
    for (size_t i = first; i < set->list.count; i++) {
        hg_parameter *parameter = set->list.items[i];
        bool pooler = i < head->first_parameter;
        if (pooler ? !hg_checkpoint_find(&model->checkpoint, parameter->name) : !earlier)
            draw(set, parameter, seed);
        else if ((pooler ? hg_checkpoint_load(&model->checkpoint, set, parameter, err)
                         : load_earlier(model, head, parameter, earlier, err)) < 0)
            return -1;
    }
    for (size_t i = 0; !earlier && head->norm.scale && i < model->shape.hidden_size; i++)
        head->norm.scale->matrix.values[i] = 1;
    return 0;
}

int hg_training_task_open(hg_training_task *task, const hg_task_request *request, hg_model *model,
                          uint64_t seed, hg_error *err)
{
    const hg_task_spec *earlier = find_earlier(model, request->earlier);
    if (!earlier && strcmp(request->earlier, request->name) != 0)
        return hg_fail(err, "%s: it has no task \"%s\"", model->folder, request->earlier);
    hg_task_spec spec = {.name = request->name,
                         .kind = request->kind != HG_UNSAID ? (hg_task_kind)request->kind
                                 : earlier                  ? earlier->kind
                                                            : HG_CLASSIFICATION,
                         .dropout = request->dropout < 0 ? model->config.head_dropout
                                                         : (float)request->dropout};
    if (earlier && earlier->kind != spec.kind)
        earlier = nullptr;
    if (hg_dataset_read(&task->train, request->train, spec.kind, model, err) < 0 ||
        (request->valid &&
         hg_dataset_read(&task->valid, request->valid, spec.kind, model, err) < 0))
        return -1;

    if (hg_kind_has_labels(spec.kind)) {
        if (choose_classes(task, request, earlier, &spec.labels, err) < 0)
            return -1;
        if (earlier && !hg_labels_alike(earlier->labels, spec.labels))
            earlier = nullptr;
    } else if (request->labels) {
        return hg_misuse(err, "%s has no labels to name", hg_task_kind_name(spec.kind));
    }
    const char *from = earlier ? earlier->name : nullptr;
    if (!from && spec.kind == HG_MASKED_WORDS &&
        hg_checkpoint_find(&model->checkpoint, model->config.family->masked_words.bias))
        from = "";
    hg_notice("%s%s%zu examples for %s, with %s", spec.name, *spec.name ? ": " : "",
              task->train.examples.count, hg_task_kind_name(spec.kind),
              from ? "the model's own head" : "a new head");
    return add_head(task, spec, from, model, seed, err);
}

void hg_training_task_free(hg_training_task *task)
{
    hg_dataset_free(&task->train);
    hg_dataset_free(&task->valid);
}
