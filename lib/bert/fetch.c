#include "bert/fetch.h"

#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/file.h"
#include "base/json.h"
#include "base/output.h"
#include "bert/hub_blob.h"
#include "nn/tensors.h"
#include "text/tokenizer.h"

#define CONFIG "config.json"
#define WEIGHTS "model.safetensors"
#define INDEX "model.safetensors.index.json"

constexpr int MAX_SHARDS = 1000;

typedef struct {
    hg_repository repository;
    hg_fetch_settings settings;
    hg_hub_client *client;
    char commit[HG_COMMIT_DIGITS + 1]; /* once known, every request is for it */
    char *snapshot;
} fetcher;

/* 1 if the snapshot now has the file, 0 if there is no such file, or -1. */
typedef int provider(const fetcher *f, const char *name, hg_error *err);

static char *remote_path(const fetcher *f, const char *name)
{
    hg_buffer path = {};
    hg_buffer_printf(&path, "%s/resolve/", f->repository.id);
    for (const char *c = *f->commit ? f->commit : f->repository.revision; *c; c++)
        hg_buffer_add(&path, *c == '/' ? hg_str_of("%2F") : (hg_str){c, 1});
    hg_buffer_printf(&path, "/%s", name);
    return path.data;
}

static hg_hub_result describe(const fetcher *f, const char *name, hg_hub_file *file, hg_error *err)
{
    char *path = remote_path(f, name);
    hg_hub_result result;
    for (size_t failures = 1;; failures++) {
        result = hg_hub_describe(f->client, path, file, err);
        if (result != HG_HUB_INTERRUPTED || failures > f->settings.retries)
            break;
        hg_hub_back_off(failures);
    }
    free(path);
    if (result != HG_HUB_DONE)
        hg_context(err, "%s", name);
    return result;
}

/* Makes a small file, and the folders above it, unless it already holds `text`. Frees the path. */
static int record(char *path, hg_str text, hg_error *err)
{
    hg_str old = {};
    bool same = hg_file_map(path, &old, err) == 0 && hg_str_equal(old, text);
    hg_file_unmap(old);
    char *folder = hg_format("%.*s", (int)(strrchr(path, '/') - path), path);
    int rc = same ? 0 : hg_make_folders(folder, err) < 0 ? -1 : hg_output_whole(path, text, err);
    free(folder);
    free(path);
    return rc;
}

static int from_hub(const fetcher *f, const char *name, hg_error *err)
{
    hg_blob_request request = {.repository = &f->repository,
                               .name = name,
                               .retries = f->settings.retries,
                               .progress = f->settings.progress};
    hg_hub_result result = describe(f, name, &request.file, err);
    if (result == HG_HUB_ABSENT)
        return 0;
    if (result != HG_HUB_DONE || hg_make_folders(f->snapshot, err) < 0)
        return -1;
    if (strcmp(request.file.commit, f->commit) != 0)
        return hg_fail(err, "%s: the server offered another commit than %s", name, f->commit);
    char *path = remote_path(f, name), *place = hg_format("%s/%s", f->snapshot, name);
    request.remote_path = path;
    request.place = place;
    int rc = hg_blob_fetch(f->client, &request, err);
    free(place);
    free(path);
    return rc < 0 ? hg_context(err, "%s", name) : 1;
}

static int from_cache(const fetcher *f, const char *name, hg_error *err)
{
    if (!f->snapshot)
        return 0;
    char *place = hg_format("%s/%s", f->snapshot, name);
    /* Nothing else would notice a changed weight. People edit the other files on purpose. */
    bool damaged = hg_str_ends(hg_str_of(name), ".safetensors") && hg_blob_is_damaged(place);
    bool present = hg_is_file(place);
    free(place);
    return damaged ? hg_fail(err, "%s is damaged: fetch it again from the hub", name) : present;
}

static int require(const fetcher *f, provider *provide, const char *name, hg_error *err)
{
    int got = provide(f, name, err);
    return got == 0 ? hg_fail(err, "%s is missing", name) : HG_MIN(got, 0);
}

static int provide_tokenizer(const fetcher *f, provider *provide, hg_error *err)
{
    for (const char *const *name = hg_tokenizer_files; *name; name++)
        if (provide(f, *name, err) < 0)
            return -1;
    if (from_cache(f, "tokenizer.json", err) || from_cache(f, "vocab.txt", err) ||
        (from_cache(f, "vocab.json", err) && from_cache(f, "merges.txt", err)))
        return 0;
    return hg_fail(err, "tokenizer.json or vocab.txt is missing");
}

static int list_shards(json_t *index, hg_dictionary *shards, hg_error *err)
{
    json_t *weight_map = json_object_get(index, "weight_map"), *shard;
    const char *tensor;
    json_object_foreach(weight_map, tensor, shard)
    {
        hg_str name = hg_json_str(shard);
        if (!hg_hub_is_plain_name(name) || !hg_str_ends(name, ".safetensors"))
            return hg_fail(err, INDEX ": \"%.*s\" is not a plain safetensors file name",
                           HG_BRIEF(name));
        if (hg_dictionary_add(shards, name) >= MAX_SHARDS)
            return hg_fail(err, INDEX ": more than %d shards", MAX_SHARDS);
    }
    return shards->keys.count ? 0 : hg_fail(err, INDEX ": its weight_map lists no files");
}

static int provide_shards(const fetcher *f, provider *provide, hg_error *err)
{
    char *path = hg_format("%s/" INDEX, f->snapshot);
    json_t *index = hg_json_load(path, err);
    hg_dictionary shards = {};
    int rc = index ? list_shards(index, &shards, err) : -1;
    for (size_t i = 0; rc == 0 && i < shards.keys.count; i++)
        rc = require(f, provide, shards.keys.items[i].data, err);
    hg_dictionary_free(&shards);
    json_decref(index);
    free(path);
    return rc;
}

static bool offers(const fetcher *f, const char *name)
{
    hg_hub_file file;
    hg_error unused;
    return f->client && describe(f, name, &file, &unused) == HG_HUB_DONE;
}

static int provide_weights(const fetcher *f, provider *provide, hg_error *err)
{
    int got = provide(f, WEIGHTS, err);
    if (got != 0)
        return HG_MIN(got, 0);
    if ((got = provide(f, INDEX, err)) != 0)
        return got < 0 ? -1 : provide_shards(f, provide, err);
    if (offers(f, "pytorch_model.bin") || offers(f, "pytorch_model.bin.index.json"))
        return hg_fail(err,
                       "there is no " WEIGHTS
                       ", only pytorch_model.bin, a pickle: fetch a revision that has been "
                       "converted (NAME@refs/pr/N), or use `hf download %s --local-dir DIR` and in "
                       "that folder run " HG_UNPICKLE,
                       f->repository.id);
    return hg_fail(err, WEIGHTS " is missing");
}

static int provide_model(const fetcher *f, provider *provide, hg_error *err)
{
    if (require(f, provide, CONFIG, err) < 0 || provide_tokenizer(f, provide, err) < 0)
        return -1;
    return provide_weights(f, provide, err);
}

static int use_cache(fetcher *f, hg_error *err)
{
    hg_hub_client_free(f->client);
    f->client = nullptr;
    f->snapshot = hg_repository_snapshot(&f->repository);
    if (provide_model(f, from_cache, err) == 0)
        return 0;
    return hg_context(err, "in the cache %s", f->repository.folder);
}

static int fall_back_on_cache(fetcher *f, hg_error *err)
{
    hg_error cause = *err;
    if (use_cache(f, err) < 0)
        return hg_context(err, "%s", cause.message);
    hg_say("%s: using the cached copy: %s", f->repository.id, cause.message);
    return 0;
}

static int use_hub(fetcher *f, hg_error *err)
{
    if (!(f->client = hg_hub_client_new(err)))
        return -1;
    hg_hub_file config;
    hg_hub_result result = describe(f, CONFIG, &config, err);
    if (result == HG_HUB_UNREACHABLE || result == HG_HUB_INTERRUPTED)
        return fall_back_on_cache(f, err);
    if (result == HG_HUB_ABSENT)
        return hg_context(err, "no such model or revision");
    if (result != HG_HUB_DONE)
        return -1;

    const hg_repository *repository = &f->repository;
    bool pinned = hg_hub_is_hash(hg_str_of(repository->revision), HG_COMMIT_DIGITS);
    memcpy(f->commit, pinned ? repository->revision : config.commit, sizeof f->commit);
    f->snapshot = hg_format("%s/snapshots/%s", repository->folder, f->commit);
    if (provide_model(f, from_hub, err) < 0)
        return -1;
    /* Last, so that the name never leads to half a model. */
    return pinned ? 0
                  : record(hg_format("%s/refs/%s", repository->folder, repository->revision),
                           hg_str_of(f->commit), err);
}

/* The variable that forbids using the network, or nullptr. */
static const char *offline_variable()
{
    static const char *const yes[] = {"1", "on", "yes", "true"};
    const char *name = hg_environment("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
    const char *value = hg_environment(name);
    for (size_t i = 0; value && i < HG_COUNT(yes); i++)
        if (hg_str_alike(hg_str_trim(hg_str_of(value)), hg_str_of(yes[i])))
            return name;
    return nullptr;
}

char *hg_fetch_model(const char *name, hg_fetch_settings settings, hg_error *err)
{
    if (hg_is_folder(name))
        return hg_model_folder(name, err);
    fetcher f = {.settings = settings};
    if (hg_repository_parse(&f.repository, name, err) < 0)
        return nullptr;
    const char *offline = offline_variable();
    int rc = offline ? use_cache(&f, err) : use_hub(&f, err);
    hg_hub_client_free(f.client);
    hg_repository_free(&f.repository);
    if (rc == 0)
        return f.snapshot;
    if (offline)
        hg_context(err, "%s is set", offline);
    hg_context(err, "%s", name);
    free(f.snapshot);
    return nullptr;
}
