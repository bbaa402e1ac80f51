#include "model/model.h"

#include "model/folder.h"

static int load_parameters(hg_model *model, size_t first, hg_error *err)
{
    hg_parameters *set = &model->parameters;
    for (size_t i = first; i < set->list.count; i++)
        if (hg_checkpoint_load(&model->checkpoint, set, set->list.items[i], err) < 0)
            return -1;
    return 0;
}

static int no_such_task(const hg_model *model, const char *wanted, hg_error *err)
{
    if (!model->tasks.count)
        return hg_fail(err,
                       "a bare encoder with no classifier: fine-tune it first, with bert-train");
    if (!*model->tasks.items[0].name)
        return hg_fail(err, "it has one task, with no name: leave out --task");
    hg_buffer names = {};
    for (size_t i = 0; i < model->tasks.count; i++)
        hg_buffer_printf(&names, "%s%s", i ? ", " : "", model->tasks.items[i].name);
    if (wanted)
        hg_fail(err, "it has no task \"%s\", only %s", wanted, names.data);
    else
        hg_fail(err, "choose one of its tasks with --task: %s", names.data);
    hg_buffer_free(&names);
    return -1;
}

static int choose_task(const hg_model *model, const hg_model_request *request, hg_task_spec *task,
                       hg_error *err)
{
    bool masked = request->purpose == HG_AS_MASKED_LM;
    *task = (hg_task_spec){.name = "", .kind = masked ? HG_MASKED_WORDS : HG_EMBEDDING};
    if (masked && !hg_checkpoint_find(&model->checkpoint, model->config.family->masked_words.bias))
        return hg_fail(err, "it has no masked-word head: name a pretrained model that does");
    if (masked || request->purpose == HG_AS_EMBEDDER)
        return 0;
    for (size_t i = 0; i < model->tasks.count; i++) {
        *task = model->tasks.items[i];
        if (request->task ? strcmp(request->task, task->name) != 0 : model->tasks.count > 1)
            continue;
        if (request->purpose == HG_AS_CLASSIFIER && !hg_kind_classifies(task->kind))
            return hg_fail(err, "its head is for %s, and this needs a classifier of whole texts",
                           hg_task_kind_name(task->kind));
        return 0;
    }
    return no_such_task(model, request->task, err);
}

/* The head is small, so it is packed at each start and one cache file serves every task. */
static int load_head(hg_model *model, hg_task_spec task, bool backward, hg_error *err)
{
    hg_parameters *set = &model->parameters;
    size_t first = set->list.count;
    model->head = hg_head_add(set, &model->encoder, &model->pooler, task);
    model->labels = task.labels;
    if (load_parameters(model, first, err) < 0)
        return -1;
    hg_compute *compute = hg_compute_new(model->precision);
    for (size_t i = 0; i < set->list.count; i++)
        if (i >= first || set->list.items[i] == model->head->output.weight)
            hg_parameter_pack(set->list.items[i], compute, backward);
    hg_compute_free(compute);
    return 0;
}

static hg_fingerprint identify(const hg_model *model, hg_fingerprint weights, hg_task_spec task)
{
    const hg_config *config = &model->config;
    char *description = hg_format("%s %zu %zu %d %a %d %s %s", weights.hex, config->shape.layers,
                                  config->shape.heads, config->activation, (double)config->epsilon,
                                  config->first_position, task.name, hg_task_kind_name(task.kind));
    hg_fingerprint fingerprint = hg_fingerprint_of(hg_str_hash(hg_str_of(description), 0));
    free(description);
    return fingerprint;
}

static int load(hg_model *model, const hg_model_request *request, hg_error *err)
{
    if (hg_check_wanted_kernels(err) < 0 ||
        !(model->folder = hg_model_folder(request->name, err)) ||
        hg_config_load(&model->config, model->folder, err) < 0 ||
        hg_checkpoint_open(&model->checkpoint, model->folder, &model->config, err) < 0)
        return -1;
    bool trainee = request->purpose == HG_AS_TRAINEE;
    hg_task_spec task = {.name = ""};
    if (hg_tasks_read(&model->config, &model->checkpoint, &model->arena, &model->tasks, err) < 0 ||
        (!trainee && choose_task(model, request, &task, err) < 0))
        return hg_context(err, "%s", request->name);

    model->shape = model->config.shape;
    model->precision = hg_precision_resolve(request->precision);
    model->encoder = hg_encoder_add(&model->parameters, &model->config);
    bool cached = model->precision == HG_INT16 && !trainee;
    if ((cached ? hg_weight_cache_open(&model->cache, &model->checkpoint, &model->parameters,
                                       request->backward, err)
                : load_parameters(model, 0, err)) < 0)
        return -1;
    model->fingerprint = identify(
        model, cached ? model->cache.fingerprint : hg_checkpoint_fingerprint(&model->checkpoint),
        task);
    if (trainee)
        return 0;
    int rc = load_head(model, task, request->backward, err);
    hg_checkpoint_close(&model->checkpoint);
    return rc;
}

hg_model *hg_model_load(const hg_model_request *request, hg_error *err)
{
    hg_model *model = hg_alloc(1, sizeof *model);
    if (load(model, request, err) == 0)
        return model;
    hg_model_free(model);
    return nullptr;
}

void hg_model_free(hg_model *model)
{
    if (!model)
        return;
    hg_parameters_free(&model->parameters);
    hg_weight_cache_close(&model->cache);
    hg_checkpoint_close(&model->checkpoint);
    json_decref(model->config.tree);
    hg_arena_free(&model->arena);
    free(model->tasks.items);
    free(model->folder);
    free(model);
}
