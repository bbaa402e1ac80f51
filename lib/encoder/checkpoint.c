#include "encoder/checkpoint.h"

#include <sys/stat.h>

#include "base/file.h"
#include "hub/cache.h"

static int add_file(hg_checkpoint *checkpoint, const char *name, hg_error *err)
{
    char *path = hg_format("%s/%s", checkpoint->folder, name);
    struct stat status = {};
    stat(path, &status);
    int64_t identity[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                          status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    checkpoint->stamp =
        hg_str_hash((hg_str){(const char *)identity, sizeof identity}, checkpoint->stamp);
    hg_tensor_file *file = hg_tensor_file_open(path, err);
    free(path);
    if (!file)
        return -1;
    hg_push(&checkpoint->files, file);
    return 0;
}

static int add_shards(hg_checkpoint *checkpoint, const char *index_name, hg_error *err)
{
    char *index_path = hg_format("%s/%s", checkpoint->folder, index_name);
    json_t *index = hg_json_load(index_path, err), *shard;
    hg_dictionary seen = {};
    const char *tensor;
    int rc = index ? 0 : -1;
    json_object_foreach(json_object_get(index, "weight_map"), tensor, shard)
    {
        hg_str name = hg_json_str(shard);
        if (!name.size || memchr(name.data, '/', name.size))
            rc = hg_fail(err, "%s: %s is not in a file of this folder", index_path, tensor);
        else if ((size_t)hg_dictionary_add(&seen, name) == checkpoint->files.count)
            rc = add_file(checkpoint, name.data, err);
        if (rc < 0)
            break;
    }
    hg_dictionary_free(&seen);
    json_decref(index);
    free(index_path);
    return rc;
}

static bool folder_has(const char *folder, const char *name)
{
    char *path = hg_format("%s/%s", folder, name);
    bool found = hg_is_file(path);
    free(path);
    return found;
}

int hg_checkpoint_named_file(const json_t *config, const char **name, hg_error *err)
{
    const json_t *value = json_object_get(config, HG_WEIGHTS_KEY);
    hg_str text = hg_json_str(value);
    *name = json_string_value(value);
    if (!value || json_is_null(value) ||
        (hg_hub_is_plain_name(text) &&
         (hg_str_ends(text, ".safetensors") || hg_str_ends(text, ".safetensors.index.json"))))
        return 0;
    return hg_fail(err, "config.json: \"" HG_WEIGHTS_KEY "\" must be the plain name of a "
                        "safetensors file or of its index");
}

int hg_checkpoint_open(hg_checkpoint *checkpoint, const char *folder, const hg_config *config,
                       hg_error *err)
{
    *checkpoint = (hg_checkpoint){.folder = folder, .tensor_prefix = config->family->tensor_prefix};
    const char *name;
    if (hg_checkpoint_named_file(config->tree, &name, err) < 0)
        return hg_context(err, "%s", folder);
    if (!name && folder_has(folder, HG_WEIGHTS))
        name = HG_WEIGHTS;
    if (!name && folder_has(folder, HG_WEIGHTS_INDEX))
        name = HG_WEIGHTS_INDEX;
    if (name)
        return (hg_str_ends(hg_str_of(name), ".json") ? add_shards : add_file)(checkpoint, name,
                                                                               err);
    if (folder_has(folder, "pytorch_model.bin") ||
        folder_has(folder, "pytorch_model.bin.index.json"))
        return hg_fail(err,
                       "%s: the weights are only in pytorch_model.bin, a pickle, which is not safe "
                       "to read: in that folder run " HG_UNPICKLE,
                       folder);
    return hg_fail(err, "%s: no " HG_WEIGHTS " in the folder", folder);
}

static const hg_tensor *find_spelling(const hg_checkpoint *checkpoint, const char *name)
{
    size_t length = strlen(checkpoint->tensor_prefix);
    bool prefixed = strncmp(name, checkpoint->tensor_prefix, length) == 0 && name[length] == '.';
    const hg_tensor *tensor = nullptr;
    for (size_t i = 0; !tensor && i < checkpoint->files.count; i++) {
        tensor = hg_tensor_file_find(checkpoint->files.items[i], name);
        if (!tensor && prefixed)
            tensor = hg_tensor_file_find(checkpoint->files.items[i], name + length + 1);
    }
    return tensor;
}

const hg_tensor *hg_checkpoint_find(const hg_checkpoint *checkpoint, const char *name)
{
    const hg_tensor *tensor = find_spelling(checkpoint, name);
    const char *norm = strstr(name, "LayerNorm.");
    if (tensor || !norm)
        return tensor;
    char *older = hg_format("%.*sLayerNorm.%s", (int)(norm - name), name,
                            hg_str_ends(hg_str_of(name), "weight") ? "gamma" : "beta");
    tensor = find_spelling(checkpoint, older);
    free(older);
    return tensor;
}

int hg_checkpoint_load(const hg_checkpoint *checkpoint, hg_parameters *set, hg_parameter *parameter,
                       hg_error *err)
{
    const hg_tensor *tensor = hg_checkpoint_find(checkpoint, parameter->name);
    if (!tensor)
        return hg_fail(err, "%s: the weights lack %s", checkpoint->folder, parameter->name);
    if (hg_parameter_load(set, parameter, tensor, err) < 0)
        return hg_context(err, "%s", checkpoint->folder);
    return 0;
}

hg_fingerprint hg_checkpoint_fingerprint(const hg_checkpoint *checkpoint)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < checkpoint->files.count; i++)
        hash = hg_str_hash(checkpoint->files.items[i]->contents, hash);
    return hg_fingerprint_of(hash);
}

void hg_checkpoint_close(hg_checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->files.count; i++)
        hg_tensor_file_close(checkpoint->files.items[i]);
    free(checkpoint->files.items);
    *checkpoint = (hg_checkpoint){};
}
