#include "nn/artefact.h"

#include "base/fingerprint.h"
#include "base/random.h"

/* A sum, so that tools which reorder tensors or metadata do not break it. */
static hg_fingerprint checksum(const hg_tensor *tensors, size_t count, json_t *metadata)
{
    uint64_t sum = 0;
    for (const hg_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        uint64_t hash =
            hg_str_hash(hg_str_of(tensor->name), hg_str_hash(hg_str_of(tensor->type), 0));
        for (size_t axis = 0; axis < tensor->rank; axis++)
            hash = hg_seed_for(hash, tensor->shape[axis]);
        sum += hg_str_hash(hg_tensor_bytes(tensor), hash);
    }
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value)
    {
        if (strcmp(key, "checksum") != 0)
            sum += hg_str_hash(hg_json_str(value), hg_str_hash(hg_str_of(key), 0));
    }
    return hg_fingerprint_of(sum);
}

json_t *hg_artefact_metadata(hg_artefact kind, const hg_job *job, const char *model_fingerprint)
{
    hg_buffer command = {};
    for (size_t i = 0; job && i < job->command.count; i++) {
        if (i)
            hg_buffer_add_byte(&command, ' ');
        hg_buffer_add_visible(&command, hg_str_of(job->command.items[i]));
    }
    json_t *metadata = json_pack(
        "{s:s, s:o, s:s%, s:s}", "format", kind.format, "version", json_sprintf("%d", kind.version),
        "command", hg_buffer_str(&command).data, command.size, "model", model_fingerprint);
    hg_buffer_free(&command);
    return metadata;
}

int hg_artefact_write(const char *path, const hg_tensor *tensors, size_t count, json_t *metadata,
                      hg_error *err)
{
    json_object_set_new(metadata, "checksum", json_string(checksum(tensors, count, metadata).hex));
    return hg_tensor_file_write(path, tensors, count, metadata, err);
}

static int check_artefact(hg_artefact kind, const hg_tensor_file *file, hg_error *err)
{
    const char *format = hg_tensor_file_metadata(file, "format");
    const char *version = hg_tensor_file_metadata(file, "version");
    double number;
    if (strcmp(format, kind.format) != 0)
        return hg_fail(err, "not a file from %s (its format is \"%s\")", kind.maker, format);
    if (!hg_str_to_real(hg_str_of(version), &number) || number < 1 || number > kind.version)
        return hg_fail(err, "its format version is \"%s\"; this release reads up to %d", version,
                       kind.version);
    hg_fingerprint actual = checksum(file->tensors, file->names.keys.count,
                                     json_object_get(file->header, "__metadata__"));
    if (strcmp(actual.hex, hg_tensor_file_metadata(file, "checksum")) != 0)
        return hg_fail(err, "the file is damaged: its checksum does not match");
    return 0;
}

hg_tensor_file *hg_artefact_open(hg_artefact kind, const char *path, hg_error *err)
{
    hg_tensor_file *file = hg_tensor_file_open(path, err);
    if (!file || check_artefact(kind, file, err) == 0)
        return file;
    hg_context(err, "%s", path);
    hg_tensor_file_close(file);
    return nullptr;
}
