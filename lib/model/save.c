#include "model/save.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/claims.h"
#include "base/file.h"
#include "base/output.h"
#include "nn/artefact.h"
#include "tokenizer/tokenizer.h"

/* transformers insists on its own name for the format. */
static const hg_artefact WEIGHTS = {"pt", 1, "bert-train"};

/* A link is replaced and not followed, so what it leads to is safe. */
static int claim_unless_link(const char *path, hg_error *err)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? 0 : hg_claim_output(path, err);
}

int hg_model_check_destination(const hg_model *model, const char *folder, hg_error *err)
{
    struct stat from, to;
    if (stat(folder, &to) < 0)
        return 0;
    if (!S_ISDIR(to.st_mode))
        return hg_misuse(err, "%s is not a folder", folder);
    if (stat(model->folder, &from) == 0 && from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return hg_misuse(err, "%s is the model being trained: write to another folder", folder);
    if (hg_refuse_adapter(folder, err) < 0)
        return hg_misuse(err, "%s holds an adapter: write to another folder", folder);
    static const char *const written[] = {HG_WEIGHTS, "config.json", "losses.tsv", nullptr};
    if (hg_claim_each(claim_unless_link, folder, written, err) < 0 ||
        hg_claim_each(claim_unless_link, folder, hg_tokenizer_files, err) < 0)
        return -1;
    return access(folder, W_OK) < 0 ? hg_fail(err, "%s: %s", folder, strerror(errno)) : 0;
}

static int write_weights(const hg_model *model, const hg_job *job, const char *path, hg_error *err)
{
    const hg_parameters *set = &model->parameters;
    hg_tensor *tensors = hg_parameters_tensors(set);
    json_t *metadata = hg_artefact_metadata(WEIGHTS, job, model->fingerprint.hex);
    int rc = hg_tensor_file_write(path, tensors, set->list.count, metadata, err);
    json_decref(metadata);
    free(tensors);
    return rc;
}

/* Unlinking first also keeps a write from following a link into the download cache. */
static int replace_file(const char *folder, const char *name, const hg_str *contents, hg_error *err)
{
    char *path = hg_format("%s/%s", folder, name);
    int rc =
        unlink(path) < 0 && errno != ENOENT ? hg_fail(err, "%s: %s", path, strerror(errno)) : 0;
    if (rc == 0 && contents)
        rc = hg_output_whole(path, *contents, err);
    free(path);
    return rc;
}

static int copy_tokenizer(const char *from, const char *to, hg_error *err)
{
    int rc = 0;
    for (const char *const *name = hg_tokenizer_files; rc == 0 && *name; name++) {
        char *path = hg_format("%s/%s", from, *name);
        hg_str contents = {};
        if (hg_is_file(path))
            rc = hg_file_map(path, &contents, err);
        if (rc == 0)
            rc = replace_file(to, *name, contents.data ? &contents : nullptr, err);
        hg_file_unmap(contents);
        free(path);
    }
    return rc;
}

static int write_config(const hg_model *model, hg_head *const *heads, size_t head_count,
                        const char *folder, hg_error *err)
{
    json_t *tree = hg_tasks_config(&model->config, heads, head_count);
    char *text = json_dumps(tree, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
    char *line = hg_format("%s\n", text);
    hg_str contents = hg_str_of(line);
    int rc = replace_file(folder, "config.json", &contents, err);
    free(line);
    free(text);
    json_decref(tree);
    return rc;
}

int hg_model_save(const hg_model *model, hg_head *const *heads, size_t head_count, hg_str losses,
                  const hg_job *job, hg_error *err)
{
    const char *folder = job->output;
    char *weights = hg_format("%s/" HG_WEIGHTS, folder), *draft = hg_format("%s.new", weights);
    /* The large write comes first, so that a full disk leaves an earlier model whole. */
    int rc = hg_make_folders(folder, err) < 0 || write_weights(model, job, draft, err) < 0 ||
                     replace_file(folder, "config.json", nullptr, err) < 0
                 ? -1
                 : 0;
    if (rc == 0 && rename(draft, weights) < 0)
        rc = hg_fail(err, "%s: %s", weights, strerror(errno));
    free(draft);
    free(weights);
    if (rc < 0 || copy_tokenizer(model->folder, folder, err) < 0 ||
        replace_file(folder, "losses.tsv", &losses, err) < 0)
        return -1;
    return write_config(model, heads, head_count, folder, err);
}
