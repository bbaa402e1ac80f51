#include "model/trained_on.h"

#include "tokenizer/tokenizer.h"

json_t *hg_model_metadata(hg_artefact kind, const hg_job *job, const hg_model *model, hg_error *err)
{
    hg_fingerprint tokenizer;
    if (hg_tokenizer_fingerprint(model->folder, &tokenizer, err) < 0)
        return nullptr;
    json_t *metadata = hg_artefact_metadata(kind, job, model->fingerprint.hex);
    json_object_set_new(metadata, "tokenizer", json_string(tokenizer.hex));
    return metadata;
}

static int expect(const hg_tensor_file *file, const char *part, hg_fingerprint ours,
                  const char *what, hg_error *err)
{
    const char *theirs = hg_tensor_file_metadata(file, part);
    if (strcmp(theirs, ours.hex) == 0)
        return 0;
    return hg_fail(err, "%s: %s came from another %s (fingerprint %.80s, not %s)", file->path, what,
                   part, theirs, ours.hex);
}

int hg_model_metadata_expect(const hg_tensor_file *file, const hg_model *model, const char *what,
                             hg_error *err)
{
    if (expect(file, "model", model->fingerprint, what, err) < 0)
        return -1;
    if (!*hg_tensor_file_metadata(file, "tokenizer")) /* release 0.1 noted none */
        return 0;
    hg_fingerprint tokenizer;
    if (hg_tokenizer_fingerprint(model->folder, &tokenizer, err) < 0)
        return -1;
    return expect(file, "tokenizer", tokenizer, what, err);
}
