#include "model/folder.h"

#include "base/claims.h"
#include "base/file.h"
#include "encoder/checkpoint.h"
#include "hub/cache.h"
#include "tokenizer/tokenizer.h"

static char *find_folder(const char *name, hg_error *err)
{
    if (hg_is_folder(name))
        return hg_format("%s", name);
    if (hg_is_file(name)) {
        hg_fail(err, "%s is a file: a model is the folder that holds config.json", name);
        return nullptr;
    }
    hg_repository repository;
    if (hg_repository_parse(&repository, name, err) < 0) {
        hg_fail(err, "%s: no such model folder", name);
        return nullptr;
    }
    char *snapshot = hg_repository_snapshot(&repository);
    if (!snapshot)
        hg_fail(err, "%s is not a folder, and is not in the cache (%s): run bert-fetch %s", name,
                repository.folder, name);
    hg_repository_free(&repository);
    return snapshot;
}

/* A model is an input as a whole, though a program may read only its tokenizer or its weights. */
char *hg_model_folder(const char *name, hg_error *err)
{
    static const char *const network[] = {"config.json", HG_WEIGHTS, HG_WEIGHTS_INDEX, nullptr};
    char *folder = find_folder(name, err);
    if (folder && hg_claim_each(hg_claim_input, folder, network, err) == 0 &&
        hg_claim_each(hg_claim_input, folder, hg_tokenizer_files, err) == 0)
        return folder;
    free(folder);
    return nullptr;
}
