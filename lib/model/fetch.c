#include "model/fetch.h"

#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/file.h"
#include "base/json.h"
#include "base/output.h"
#include "encoder/checkpoint.h"
#include "hub/blob.h"
#include "model/folder.h"
#include "tokenizer/tokenizer.h"

#define CONFIG "config.json"

constexpr int MAX_SHARDS = 1000;

typedef struct {
    hg_repository repository;
    hg_fetch_settings settings;
    hg_hub_client *client;
    char commit[HG_COMMIT_DIGITS + 1]; /* once known, every request is for it */
    char *snapshot;
    bool unanswered; /* the hub would not say what a file is */
} fetcher;

/* 1 if the snapshot now has the file, 0 if there is no such file, or -1. */
typedef int provider(fetcher *f, const char *name, hg_error *err);

static char *remote_path(const fetcher *f, const char *name)
{
    hg_buffer path = {};
    hg_buffer_printf(&path, "%s/resolve/", f->repository.id);
    for (const char *c = *f->commit ? f->commit : f->repository.revision; *c; c++)
        hg_buffer_add(&path, *c == '/' ? hg_str_of("%2F") : (hg_str){c, 1});
    hg_buffer_printf(&path, "/%s", name);
    return path.data;
}

static hg_hub_result describe(const fetcher *f, const char *name, size_t retries, hg_hub_file *file,
                              hg_error *err)
{
    char *path = remote_path(f, name);
    hg_hub_result result;
    for (size_t failures = 1;; failures++) {
        result = hg_hub_describe(f->client, path, file, err);
        if (result != HG_HUB_INTERRUPTED || failures > retries)
            break;
        hg_hub_back_off(f->client, failures);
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

static int from_hub(fetcher *f, const char *name, hg_error *err)
{
    hg_blob_request request = {.repository = &f->repository,
                               .name = name,
                               .retries = f->settings.retries,
                               .progress = f->settings.progress};
    hg_hub_result result = describe(f, name, request.retries, &request.file, err);
    if (result == HG_HUB_ABSENT)
        return 0;
    f->unanswered = result != HG_HUB_DONE;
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

static int from_cache(fetcher *f, const char *name, hg_error *err)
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

static int require(fetcher *f, provider *provide, const char *name, hg_error *err)
{
    int got = provide(f, name, err);
    return got == 0 ? hg_fail(err, "%s is missing", name) : HG_MIN(got, 0);
}

static int provide_tokenizer(fetcher *f, provider *provide, hg_error *err)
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
            return hg_fail(err, "\"%.*s\" is not a plain safetensors file name", HG_BRIEF(name));
        if (hg_dictionary_add(shards, name) >= MAX_SHARDS)
            return hg_fail(err, "more than %d shards", MAX_SHARDS);
    }
    return shards->keys.count ? 0 : hg_fail(err, "its weight_map lists no files");
}

static int provide_shards(fetcher *f, provider *provide, const char *name, hg_error *err)
{
    char *path = hg_format("%s/%s", f->snapshot, name);
    json_t *index = hg_json_load(path, err);
    hg_dictionary shards = {};
    int rc = index ? 0 : -1;
    if (index && list_shards(index, &shards, err) < 0)
        rc = hg_context(err, "%s", name);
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
    return f->client && describe(f, name, f->settings.retries, &file, &unused) == HG_HUB_DONE;
}

static int provide_usual_weights(fetcher *f, provider *provide, hg_error *err)
{
    int got = provide(f, HG_WEIGHTS, err);
    if (got != 0)
        return HG_MIN(got, 0);
    if ((got = provide(f, HG_WEIGHTS_INDEX, err)) != 0)
        return got < 0 ? -1 : provide_shards(f, provide, HG_WEIGHTS_INDEX, err);
    if (offers(f, "pytorch_model.bin") || offers(f, "pytorch_model.bin.index.json"))
        return hg_fail(err,
                       "there is no " HG_WEIGHTS
                       ", only pytorch_model.bin, a pickle: fetch a revision that has been "
                       "converted (NAME@refs/pr/N), or use `hf download %s --local-dir DIR` and in "
                       "that folder run " HG_UNPICKLE,
                       f->repository.id);
    return hg_fail(err, HG_WEIGHTS " is missing");
}

static int provide_weights(fetcher *f, provider *provide, hg_error *err)
{
    char *path = hg_format("%s/" CONFIG, f->snapshot);
    json_t *config = hg_json_load(path, err);
    const char *name = nullptr;
    int rc = config ? hg_checkpoint_named_file(config, &name, err) : -1;
    if (rc == 0)
        rc = name ? require(f, provide, name, err) : provide_usual_weights(f, provide, err);
    if (rc == 0 && name && hg_str_ends(hg_str_of(name), ".json"))
        rc = provide_shards(f, provide, name, err);
    json_decref(config);
    free(path);
    return rc;
}

static int provide_model(fetcher *f, provider *provide, hg_error *err)
{
    /* An adapter's settings are kept, so that no program takes the snapshot for a plain model. */
    if (require(f, provide, CONFIG, err) < 0 || provide(f, HG_ADAPTER_CONFIG, err) < 0 ||
        hg_refuse_adapter(f->snapshot, err) < 0 || provide_tokenizer(f, provide, err) < 0)
        return -1;
    return provide_weights(f, provide, err);
}

static int use_cache(fetcher *f, hg_error *err)
{
    fetcher cached = {.repository = f->repository,
                      .snapshot = hg_repository_snapshot(&f->repository)};
    int rc = provide_model(&cached, from_cache, err);
    free(f->snapshot);
    f->snapshot = cached.snapshot;
    return rc == 0 ? 0 : hg_context(err, "in the cache %s", f->repository.folder);
}

/* Says why if the cache serves. Otherwise `lack` says what is wrong with it. */
static bool falls_back_on_cache(fetcher *f, const hg_error *cause, hg_error *lack)
{
    if (use_cache(f, lack) < 0)
        return false;
    hg_notice("%s: using the cached copy: %s", f->repository.id, cause->message);
    return true;
}

static int use_commit(fetcher *f, const char *offered, hg_error *err)
{
    const hg_repository *repository = &f->repository;
    bool pinned = hg_hub_is_hash(hg_str_of(repository->revision), HG_COMMIT_DIGITS);
    memcpy(f->commit, pinned ? repository->revision : offered, sizeof f->commit);
    free(f->snapshot);
    f->snapshot = hg_format("%s/snapshots/%s", repository->folder, f->commit);
    if (provide_model(f, from_hub, err) < 0) {
        char *cached = hg_repository_snapshot(repository);
        bool up_to_date = cached && strcmp(cached, f->snapshot) == 0;
        free(cached);
        return f->unanswered && up_to_date && falls_back_on_cache(f, err, &(hg_error){}) ? 0 : -1;
    }
    /* Last, so that the name never leads to half a model. */
    return pinned ? 0
                  : record(hg_format("%s/refs/%s", repository->folder, repository->revision),
                           hg_str_of(f->commit), err);
}

static int use_hub(fetcher *f, hg_error *err)
{
    if (!(f->client = hg_hub_client_new(err)))
        return -1;
    hg_hub_file config;
    hg_error lack = {};
    hg_hub_result result = describe(f, CONFIG, 0, &config, err);
    /* Whatever the hub's trouble, a whole copy serves, and with no waiting. */
    if (result != HG_HUB_DONE && falls_back_on_cache(f, err, &lack))
        return 0;
    if (result == HG_HUB_INTERRUPTED && f->settings.retries) {
        hg_hub_back_off(f->client, 1);
        result = describe(f, CONFIG, f->settings.retries - 1, &config, err);
    }
    if (result == HG_HUB_DONE)
        return use_commit(f, config.commit, err);
    if (result == HG_HUB_ABSENT)
        return offers(f, HG_ADAPTER_CONFIG) ? hg_fail(err, "it is only " HG_ADAPTER_ADVICE)
                                            : hg_context(err, "no such model or revision");
    if (result == HG_HUB_FAILED && !f->snapshot)
        return -1;
    hg_context(&lack, "%s", err->message);
    *err = lack;
    return -1;
}

/* The variable that forbids using the network, or nullptr. */
static const char *offline_variable()
{
    const char *name = hg_environment("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
    return hg_hub_switched_on(name) ? name : nullptr;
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
