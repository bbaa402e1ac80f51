#include "train/resume.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "nn/artefact.h"

static const hg_artefact CHECKPOINT = {"headgate-checkpoint", 1, "bert-train"};

/* Tensors over the run's own memory, so that one list serves both to save and to restore. */
typedef struct {
    HG_VECTOR(hg_tensor) tensors;
    HG_VECTOR(char *) names;
} contents;

static void add_part(contents *c, hg_tensor tensor, const char *suffix, const void *data)
{
    hg_push(&c->names, hg_format("%s.%s", tensor.name, suffix));
    tensor.name = c->names.items[c->names.count - 1];
    tensor.data = data;
    hg_push(&c->tensors, tensor);
}

static contents list_contents(const hg_resumable *state, bool whole)
{
    contents c = {};
    const hg_parameters *set = state->optimizer->set;
    if (whole) {
        hg_push(
            &c.tensors,
            (hg_tensor){
                "standing", "F64", 1, {sizeof state->standing / sizeof(double)}, &state->standing});
        hg_push(&c.tensors, (hg_tensor){"losses", "F32", 1, {state->total_steps}, state->losses});
    }
    for (size_t i = 0; i < set->list.count; i++) {
        hg_tensor weights = hg_parameter_tensor(set->list.items[i]);
        const hg_moments *moments = &state->optimizer->moments[i];
        hg_push(&c.tensors, weights);
        if (whole) {
            add_part(&c, weights, "first", moments->first);
            add_part(&c, weights, "second", moments->second);
            add_part(&c, (hg_tensor){.name = weights.name, .type = "U64"}, "steps",
                     &moments->steps);
        }
    }
    return c;
}

static void free_contents(contents *c)
{
    while (c->names.count)
        free(c->names.items[--c->names.count]);
    free(c->names.items);
    free(c->tensors.items);
}

static int save(const hg_resumable *state, const char *path, bool whole, hg_error *err)
{
    contents c = list_contents(state, whole);
    json_t *metadata = hg_artefact_metadata(CHECKPOINT, nullptr, state->run.hex);
    int rc = hg_artefact_write(path, c.tensors.items, c.tensors.count, metadata, err);
    json_decref(metadata);
    free_contents(&c);
    return rc;
}

static int restore(const hg_resumable *state, const char *path, bool whole, hg_error *err)
{
    hg_error cause;
    hg_tensor_file *file = hg_artefact_open(CHECKPOINT, path, &cause);
    if (!file)
        return hg_fail(err, "%s; remove its folder to start afresh", cause.message);
    contents c = list_contents(state, whole);
    bool ours = strcmp(hg_tensor_file_metadata(file, "model"), state->run.hex) == 0;
    for (size_t i = 0; ours && i < c.tensors.count; i++) {
        hg_str wanted = hg_tensor_bytes(&c.tensors.items[i]);
        const hg_tensor *saved = hg_tensor_file_find(file, c.tensors.items[i].name);
        if ((ours = saved && hg_tensor_bytes(saved).size == wanted.size))
            memcpy((void *)wanted.data, saved->data, wanted.size);
    }
    free_contents(&c);
    hg_tensor_file_close(file);
    return ours
               ? 0
               : hg_fail(err,
                         "%s is from a run with another model, data or settings: repeat that run's "
                         "command to resume it, or remove the folder to start afresh",
                         state->folder);
}

int hg_resumable_open(hg_resumable *state, const char *output, hg_fingerprint run,
                      hg_optimizer *optimizer, size_t total_steps, hg_error *err)
{
    hg_str name = hg_str_of(output);
    while (hg_str_ends(name, "/"))
        name.size--;
    char *folder = hg_format("%.*s.training", HG_SHOW(name));
    *state = (hg_resumable){.folder = folder,
                            .checkpoint = hg_format("%s/checkpoint.safetensors", folder),
                            .best = hg_format("%s/best.safetensors", folder),
                            .lock = -1,
                            .run = run,
                            .optimizer = optimizer,
                            .losses = hg_alloc(total_steps, sizeof(float)),
                            .total_steps = total_steps};
    if (hg_make_folders(folder, err) < 0)
        return -1;
    int lock = open(folder, O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        close(lock);
        return hg_fail(err, "%s: another run is using it", folder);
    }
    state->lock = lock;
    return hg_is_file(state->checkpoint) ? restore(state, state->checkpoint, true, err) : 0;
}

int hg_resumable_save(const hg_resumable *state, hg_error *err)
{
    return save(state, state->checkpoint, true, err);
}

int hg_resumable_save_best(const hg_resumable *state, hg_error *err)
{
    return save(state, state->best, false, err);
}

int hg_resumable_load_best(const hg_resumable *state, hg_error *err)
{
    return restore(state, state->best, false, err);
}

void hg_resumable_close(hg_resumable *state, bool finished)
{
    if (state->folder && state->lock >= 0) {
        if (finished) {
            unlink(state->checkpoint);
            unlink(state->best);
        }
        rmdir(state->folder);
        close(state->lock);
    }
    free(state->folder);
    free(state->checkpoint);
    free(state->best);
    free(state->losses);
}
