#include "guard/profile.h"

#include <math.h>

#include "model/trained_on.h"

static const hg_artefact KIND = {"headgate-profile", 1, "signal-train"};

void hg_profile_count(hg_profile *profile, hg_str lower_word, size_t class_index)
{
    size_t row = (size_t)hg_dictionary_add(&profile->words, lower_word) * profile->classes;
    while (profile->counts.count < row + profile->classes) {
        hg_push(&profile->counts, 0);
        hg_push(&profile->tallies, 0);
    }
    profile->counts.items[row + class_index] = (float)++profile->tallies.items[row + class_index];
}

static const float *counts_of(const hg_profile *profile, hg_str lower_word)
{
    int32_t word = hg_dictionary_find(&profile->words, lower_word);
    return word < 0 ? nullptr : profile->counts.items + (size_t)word * profile->classes;
}

double hg_profile_frequency(const hg_profile *profile, hg_str lower_word)
{
    const float *counts = counts_of(profile, lower_word);
    double total = 0;
    for (size_t i = 0; counts && i < profile->classes; i++)
        total += counts[i];
    return total;
}

double hg_profile_leaning(const hg_profile *profile, hg_str lower_word, size_t toward,
                          size_t against)
{
    const float *counts = counts_of(profile, lower_word);
    if (!counts)
        return 0;
    double words = (double)profile->words.keys.count;
    return log((counts[toward] + 1.0) / (profile->totals[toward] + words)) -
           log((counts[against] + 1.0) / (profile->totals[against] + words));
}

int hg_profile_save(const hg_profile *profile, const hg_model *model, const hg_job *job,
                    hg_error *err)
{
    hg_buffer words = {};
    size_t count = profile->words.keys.count;
    for (size_t i = 0; i < count; i++)
        hg_buffer_printf(&words, "%s%s", i ? "\n" : "", profile->words.keys.items[i].data);
    const hg_tensor extra[] = {
        {"counts", "F32", 2, {count, profile->classes}, profile->counts.items},
        {"words", "U8", 1, {words.size}, words.data},
    };
    json_t *metadata = hg_model_metadata(KIND, job, model, err);
    int rc = metadata ? hg_parameters_save(&profile->parameters, extra, HG_COUNT(extra),
                                           job->output, metadata, err)
                      : -1;
    json_decref(metadata);
    hg_buffer_free(&words);
    return rc;
}

static int load_words(hg_profile *profile, const hg_tensor_file *file, hg_error *err)
{
    const hg_tensor *words = hg_tensor_file_find(file, "words");
    const hg_tensor *counts = hg_tensor_file_find(file, "counts");
    hg_str list = words ? hg_tensor_bytes(words) : hg_str_of("");
    if (!list.size || !counts || hg_str_valid_utf8(list) < list.size)
        return hg_fail(err, "%s: the words are damaged", file->path);
    for (hg_str word; hg_str_split(&list, '\n', &word);)
        hg_dictionary_add(&profile->words, word);
    size_t size = profile->words.keys.count * profile->classes;
    if (hg_tensor_elements(counts) != size)
        return hg_fail(err, "%s: the counts do not fit the words", file->path);
    hg_reserve(&profile->counts, size);
    profile->counts.count = size;
    if (hg_tensor_to_floats(counts, profile->counts.items, err) < 0)
        return hg_context(err, "%s", file->path);
    profile->totals = hg_alloc(profile->classes, sizeof *profile->totals);
    for (size_t i = 0; i < size; i++)
        profile->totals[i % profile->classes] += profile->counts.items[i];
    return 0;
}

static int load(hg_profile *profile, const hg_model *model, const hg_tensor_file *file,
                hg_error *err)
{
    if (hg_model_metadata_expect(file, model, "this profile", err) < 0)
        return -1;
    const hg_tensor *axes = hg_tensor_file_find(file, "projection");
    if (!axes || axes->rank != 2 || !hg_tensor_elements(axes) ||
        axes->shape[0] > HG_MAX_COMPONENTS || axes->shape[1] > HG_MAX_LANDMARKS)
        return hg_fail(err, "%s: the density is damaged", file->path);
    profile->classes = model->labels.count;
    profile->density = hg_density_add(&profile->parameters, model->shape.hidden_size,
                                      profile->classes, axes->shape[1], axes->shape[0]);
    uint64_t hash = 0;
    for (size_t i = 0; i < file->names.keys.count; i++)
        hash = hg_str_hash(hg_tensor_bytes(&file->tensors[i]), hash);
    profile->fingerprint = hg_fingerprint_of(hash);
    if (hg_parameters_load(&profile->parameters, file, err) < 0)
        return -1;
    return load_words(profile, file, err);
}

int hg_profile_load(hg_profile *profile, const hg_model *model, const char *path, hg_error *err)
{
    hg_tensor_file *file = hg_artefact_open(KIND, path, err);
    int rc = file ? load(profile, model, file, err) : -1;
    hg_tensor_file_close(file);
    return rc;
}

void hg_profile_free(hg_profile *profile)
{
    hg_dictionary_free(&profile->words);
    hg_parameters_free(&profile->parameters);
    free(profile->counts.items);
    free(profile->tallies.items);
    free(profile->totals);
}
