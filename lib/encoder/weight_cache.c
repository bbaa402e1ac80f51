#include "encoder/weight_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "nn/artefact.h"

static const hg_artefact PACKED = {"headgate-packed-weights", 2, "headgate's cache"};

/* One cache file: what the forward pass needs, or what the backward pass needs beyond that. */
typedef struct {
    const hg_checkpoint *checkpoint;
    hg_parameters *set;
    bool backward;
    char *folder, *source, *path;
    hg_fingerprint stamp;
    hg_fingerprint *fingerprint;
} entry;

typedef HG_VECTOR(hg_tensor) tensor_list;

static hg_orientation orientation_of(const entry *e)
{
    return e->backward ? HG_BY_COLUMN : HG_BY_ROW;
}

/* Lists what the file holds, over whatever memory the parameters now point to. */
static void list_tensors(const entry *e, hg_arena *names, tensor_list *tensors)
{
    for (size_t i = 0; i < e->set->list.count; i++) {
        hg_parameter *parameter = e->set->list.items[i];
        if (parameter->role != HG_MATRIX_ROLE) {
            if (!e->backward)
                hg_push(tensors, hg_parameter_tensor(parameter));
            continue;
        }
        hg_packing_part parts[HG_PACKING_PARTS];
        hg_matrix_packing_parts(&parameter->matrix, orientation_of(e), parts);
        for (const hg_packing_part *part = parts; part < parts + HG_PACKING_PARTS; part++) {
            char *name = hg_arena_alloc(names, HG_MAX_NAME + strlen(part->suffix), 1);
            stpcpy(stpcpy(name, parameter->name), part->suffix);
            hg_push(tensors, (hg_tensor){name, part->type, 1, {part->count}, part->data});
        }
    }
}

static bool has_all(const hg_tensor_file *file, const tensor_list *wanted)
{
    bool fits = file->names.keys.count == wanted->count;
    for (size_t i = 0; fits && i < wanted->count; i++)
        fits = strcmp(file->tensors[i].name, wanted->items[i].name) == 0 &&
               hg_tensor_bytes(&file->tensors[i]).size == hg_tensor_bytes(&wanted->items[i]).size &&
               (uintptr_t)file->tensors[i].data % sizeof(float) == 0;
    return fits;
}

static void point_into(const entry *e, const hg_tensor *next)
{
    for (size_t i = 0; i < e->set->list.count; i++) {
        hg_parameter *parameter = e->set->list.items[i];
        if (parameter->role == HG_MATRIX_ROLE) {
            const void *parts[HG_PACKING_PARTS];
            for (size_t k = 0; k < HG_PACKING_PARTS; k++)
                parts[k] = next++->data;
            hg_matrix_borrow_packing(&parameter->matrix, orientation_of(e), parts);
        } else if (!e->backward) {
            parameter->matrix.values = (float *)next++->data;
        }
    }
}

/* nullptr unless the file is there, sound and up to date. */
static hg_tensor_file *attach(const entry *e)
{
    hg_error ignored;
    hg_tensor_file *file = hg_artefact_open(PACKED, e->path, &ignored);
    hg_arena names = {};
    tensor_list wanted = {};
    list_tensors(e, &names, &wanted);
    if (file && strcmp(hg_tensor_file_metadata(file, "stamp"), e->stamp.hex) == 0 &&
        has_all(file, &wanted)) {
        point_into(e, file->tensors);
        snprintf(e->fingerprint->hex, sizeof e->fingerprint->hex, "%s",
                 hg_tensor_file_metadata(file, "model"));
    } else {
        hg_tensor_file_close(file);
        file = nullptr;
    }
    free(wanted.items);
    hg_arena_free(&names);
    return file;
}

/* A matrix has floats only while it is packed. The other parameters' belong to `memory`. */
static int pack_in_memory(const entry *e, hg_parameters *memory, hg_error *err)
{
    hg_compute *compute = hg_compute_new(HG_INT16);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < e->set->list.count; i++) {
        hg_parameter *parameter = e->set->list.items[i];
        hg_parameters passing = {};
        if (parameter->role == HG_MATRIX_ROLE) {
            rc = hg_checkpoint_load(e->checkpoint, &passing, parameter, err);
            if (rc == 0)
                hg_matrix_pack(compute, &parameter->matrix, orientation_of(e));
            parameter->matrix.values = nullptr;
        } else if (!e->backward) {
            rc = hg_checkpoint_load(e->checkpoint, memory, parameter, err);
        }
        hg_parameters_free(&passing);
    }
    hg_compute_free(compute);
    *e->fingerprint = hg_checkpoint_fingerprint(e->checkpoint);
    return rc;
}

static int write_entry(const entry *e)
{
    hg_error ignored;
    hg_arena names = {};
    tensor_list tensors = {};
    list_tensors(e, &names, &tensors);
    json_t *metadata = hg_artefact_metadata(PACKED, nullptr, e->fingerprint->hex);
    json_object_set_new(metadata, "stamp", json_string(e->stamp.hex));
    json_object_set_new(metadata, "source", json_string(e->source));
    int rc = hg_artefact_write(e->path, tensors.items, tensors.count, metadata, &ignored);
    json_decref(metadata);
    free(tensors.items);
    hg_arena_free(&names);
    return rc;
}

/* Models come and go in a series of experiments, and each leaves hundreds of megabytes here. */
static void remove_orphans(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        hg_error ignored;
        char *path = hg_format("%s/%s", folder, item->d_name);
        hg_tensor_file *file = hg_tensor_file_open(path, &ignored);
        if (file && strcmp(hg_tensor_file_metadata(file, "format"), PACKED.format) == 0 &&
            access(hg_tensor_file_metadata(file, "source"), F_OK) < 0 && errno == ENOENT)
            unlink(path);
        hg_tensor_file_close(file);
        free(path);
    }
    if (listing)
        closedir(listing);
}

static int build(const entry *e, hg_tensor_file **file, hg_error *err)
{
    hg_parameters memory = {};
    int rc = pack_in_memory(e, &memory, err);
    remove_orphans(e->folder);
    if (rc == 0 && write_entry(e) == 0)
        *file = attach(e);
    while (!*file && memory.owned.count)
        hg_push(&e->set->owned, memory.owned.items[--memory.owned.count]);
    hg_parameters_free(&memory);
    return rc;
}

static int open_entry(entry e, bool backward, hg_tensor_file **file, hg_error *err)
{
    e.backward = backward;
    e.path = hg_format("%s/%s.%s.safetensors", e.folder,
                       hg_fingerprint_of(hg_str_hash(hg_str_of(e.source), 0)).hex,
                       backward ? "backward" : "forward");
    int rc = 0;
    if (!(*file = attach(&e))) {
        /* The stages of a pipe start together: one packs while the others wait. */
        hg_error ignored;
        int lock = hg_make_folders(e.folder, &ignored) < 0 ? -1 : open(e.folder, O_CLOEXEC);
        if (lock >= 0 && flock(lock, LOCK_EX) == 0)
            *file = attach(&e);
        if (!*file)
            rc = build(&e, file, err);
        if (lock >= 0)
            close(lock);
    }
    free(e.path);
    return rc;
}

/* Two shapes can take the same room, so a changed config.json must change the stamp too. */
static hg_fingerprint stamp_of(const hg_checkpoint *checkpoint, const hg_parameters *set)
{
    uint64_t stamp = checkpoint->stamp;
    for (size_t i = 0; i < set->list.count; i++) {
        const hg_parameter *parameter = set->list.items[i];
        stamp = hg_seed_for(hg_seed_for(stamp, parameter->matrix.rows), parameter->matrix.columns);
    }
    return hg_fingerprint_of(stamp);
}

int hg_weight_cache_open(hg_weight_cache *cache, const hg_checkpoint *checkpoint,
                         hg_parameters *set, bool backward, hg_error *err)
{
    entry e = {.checkpoint = checkpoint,
               .set = set,
               .source = realpath(checkpoint->folder, nullptr),
               .stamp = stamp_of(checkpoint, set),
               .fingerprint = &cache->fingerprint};
    if (!e.source)
        return hg_fail(err, "%s: %s", checkpoint->folder, strerror(errno));
    e.folder = hg_cache_path("packed");
    int rc = open_entry(e, false, &cache->forward, err);
    if (rc == 0 && backward)
        rc = open_entry(e, true, &cache->backward, err);
    free(e.folder);
    free(e.source);
    return rc;
}

void hg_weight_cache_close(hg_weight_cache *cache)
{
    hg_tensor_file_close(cache->forward);
    hg_tensor_file_close(cache->backward);
}
