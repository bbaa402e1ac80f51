#include "correct/corrector.h"

#include "base/file.h"
#include "correct/proofread.h"
#include "correct/recogniser.h"
#include "correct/train.h"

struct hg_corrector {
    hg_corrector_request request;
    hg_tensor_file *file;
    hg_dictionary keep;
    bool careful;
    hg_speller speller;
    hg_builtin_words builtin;
    hg_scrnn networks[2]; /* the second is the background */
};

struct hg_correcting {
    const hg_corrector *corrector;
    hg_proofreader proofreader;
    hg_recogniser recogniser;
    hg_compute *compute;
};

hg_tensor_file *hg_corrector_file(const char *path, hg_error *err)
{
    if (path && strcmp(path, HG_DEFAULT_CORRECTOR) != 0)
        return hg_artefact_open(HG_CORRECTOR_FILE, path, err);
    char *cached = hg_cache_path("corrector/" HG_DEFAULT_CORRECTOR ".safetensors");
    hg_error cause;
    hg_tensor_file *file = hg_artefact_open(HG_CORRECTOR_FILE, cached, &cause);
    if (!file && hg_is_file(cached))
        hg_fail(err, "%s; `headgate corrector` builds it again", cause.message);
    else if (!file)
        hg_fail(err, "there is no %s yet: `headgate corrector` or `make corrector` builds it",
                cached);
    free(cached);
    return file;
}

static bool is_careful(const hg_tensor_file *file)
{
    return strcmp(hg_tensor_file_metadata(file, "preset"), "careful") == 0;
}

static hg_compute *new_compute(const hg_corrector *corrector)
{
    return hg_compute_new(corrector->request.fp32 ? HG_FP32 : HG_BEST_PRECISION);
}

static int load_network(hg_corrector *corrector, size_t which, const hg_tensor_file *file,
                        hg_error *err)
{
    if (hg_scrnn_load(&corrector->networks[which], file, err) < 0)
        return -1;
    hg_compute *compute = new_compute(corrector);
    hg_parameters_pack(&corrector->networks[which].parameters, compute, false);
    hg_compute_free(compute);
    return 0;
}

static int load_background(hg_corrector *corrector, hg_error *err)
{
    hg_tensor_file *file = hg_corrector_file(corrector->request.background, err);
    int rc = !file ? -1
             : is_careful(file)
                 ? hg_misuse(err, "--background must come from --preset paper or pruthi")
                 : load_network(corrector, 1, file, err);
    hg_tensor_file_close(file);
    return rc;
}

/* The careful corrector takes the parts of "x-ray" for words. */
static void keep_parts(hg_dictionary *keep)
{
    for (size_t i = 0, count = keep->keys.count; i < count; i++)
        for (hg_str part, rest = keep->keys.items[i]; hg_str_split(&rest, '-', &part);)
            hg_dictionary_add(keep, part);
}

static int load(hg_corrector *corrector, hg_error *err)
{
    const hg_corrector_request *request = &corrector->request;
    if ((request->backoff == HG_BACKGROUND) != (request->background != nullptr))
        return hg_misuse(err, "--backoff background and --background FILE go together");
    if (!(corrector->file = hg_corrector_file(request->path, err)) ||
        (request->keep && hg_word_set_load(&corrector->keep, request->keep, err) < 0))
        return -1;
    corrector->careful = is_careful(corrector->file);
    if (corrector->careful && request->backoff != HG_PASS_THROUGH)
        return hg_misuse(err, "--backoff is for a corrector from --preset paper or pruthi");
    if (corrector->careful) {
        keep_parts(&corrector->keep);
        corrector->builtin = hg_builtin_words_build();
        return hg_speller_load(&corrector->speller, corrector->file, err);
    }
    if (request->confidence > 0)
        return hg_misuse(err, "--correct-above is for a corrector from --preset careful");
    if (load_network(corrector, 0, corrector->file, err) < 0)
        return -1;
    return request->background ? load_background(corrector, err) : 0;
}

hg_corrector *hg_corrector_load(const hg_corrector_request *request, hg_error *err)
{
    hg_corrector *corrector = hg_alloc(1, sizeof *corrector);
    corrector->request = *request;
    if (load(corrector, err) == 0)
        return corrector;
    hg_corrector_free(corrector);
    return nullptr;
}

hg_fingerprint hg_corrector_fingerprint(const hg_corrector *corrector)
{
    return hg_fingerprint_of(
        hg_str_hash(hg_str_of(hg_tensor_file_metadata(corrector->file, "checksum")), 0));
}

void hg_corrector_free(hg_corrector *corrector)
{
    if (!corrector)
        return;
    hg_scrnn_free(&corrector->networks[0]);
    hg_scrnn_free(&corrector->networks[1]);
    hg_search_bounds_free(&corrector->speller.bounds);
    hg_builtin_words_free(&corrector->builtin);
    hg_dictionary_free(&corrector->keep);
    hg_tensor_file_close(corrector->file);
    free(corrector);
}

hg_correcting *hg_correcting_new(const hg_corrector *corrector)
{
    double confidence = corrector->request.confidence;
    hg_compute *compute = corrector->careful ? nullptr : new_compute(corrector);
    hg_correcting *correcting = hg_alloc(1, sizeof *correcting);
    *correcting =
        (hg_correcting){corrector,
                        {&corrector->speller, &corrector->builtin, &corrector->keep,
                         .confidence = confidence > 0 ? (float)confidence : 0.7F},
                        {.batches = {{.network = &corrector->networks[0], .compute = compute},
                                     {.network = &corrector->networks[1], .compute = compute}},
                         .backoff = corrector->request.backoff,
                         .keep = &corrector->keep},
                        compute};
    return correcting;
}

static hg_str with_corrections(hg_str text, const hg_corrected *result, hg_arena *arena)
{
    if (!result->count)
        return text;
    size_t size = text.size, done = 0;
    for (size_t i = 0; i < result->count; i++)
        size += result->corrections[i].after.size;
    char *bytes = hg_arena_alloc(arena, size, 1), *end = bytes;
    for (const hg_correction *c = result->corrections; c < result->corrections + result->count;
         c++) {
        end = mempcpy(end, text.data + done, c->offset - done);
        end = mempcpy(end, c->after.data, c->after.size);
        done = c->offset + c->before.size;
    }
    end = mempcpy(end, text.data + done, text.size - done);
    return (hg_str){bytes, (size_t)(end - bytes)};
}

void hg_correct(hg_correcting *correcting, const hg_str *texts, size_t count, hg_arena *arena,
                hg_corrected *results)
{
    if (!correcting->corrector->careful)
        hg_recognise(&correcting->recogniser, texts, count, arena, results);
    for (size_t i = 0; i < count; i++) {
        if (correcting->corrector->careful)
            hg_proofread(&correcting->proofreader, texts[i], arena, &results[i]);
        results[i].text = with_corrections(texts[i], &results[i], arena);
    }
}

void hg_correcting_free(hg_correcting *correcting)
{
    if (!correcting)
        return;
    hg_proofreader_free(&correcting->proofreader);
    hg_recogniser_free(&correcting->recogniser);
    hg_compute_free(correcting->compute);
    free(correcting);
}
