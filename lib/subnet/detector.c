#include "subnet/detector.h"

#include <math.h>

#include "ml/feature_recipe.h"
#include "nn/artefact.h"

static const hg_artefact KIND = {"headgate-advnet", 1, "advnet-train"};

int hg_detector_save(const hg_detector *detector, const hg_job *job, hg_error *err)
{
    const hg_features *features = &detector->features;
    hg_str model = hg_str_of("");
    for (size_t i = 0; !model.size && i < features->count; i++)
        model = hg_feature_recipe_model(features->items[i].recipe);
    char *fingerprint = hg_format("%.*s", HG_SHOW(model));
    json_t *metadata = hg_artefact_metadata(KIND, job, fingerprint);
    hg_features_note(features, metadata);
    json_object_set_new(metadata, "threshold", json_sprintf("%.17g", detector->threshold));

    int rc = hg_parameters_save(&detector->net.parameters, nullptr, 0, job->output, metadata, err);
    json_decref(metadata);
    free(fingerprint);
    return rc;
}

static int load(hg_detector *detector, const hg_tensor_file *file, hg_error *err)
{
    if (!hg_str_to_real(hg_str_of(hg_tensor_file_metadata(file, "threshold")),
                        &detector->threshold))
        return hg_fail(err, "%s: the threshold is not a number", file->path);
    if (hg_features_recall(&detector->features, file, err) < 0)
        return -1;
    hg_advnet_shape(&detector->net, detector->features.width);
    return hg_parameters_load(&detector->net.parameters, file, err);
}

int hg_detector_load(hg_detector *detector, const char *path, hg_error *err)
{
    hg_tensor_file *file = hg_artefact_open(KIND, path, err);
    int rc = file ? load(detector, file, err) : -1;
    hg_tensor_file_close(file);
    return rc;
}

int hg_detector_judge(const hg_detector *detector, hg_advnet_pass *pass, hg_record *rec,
                      hg_error *err)
{
    float *vector = hg_arena_alloc(rec->arena, detector->features.width, sizeof *vector);
    if (hg_features_get(&detector->features, rec, vector, err) < 0)
        return -1;
    float score = hg_advnet_score(pass, vector);
    if (!isfinite(score))
        return hg_fail(err, "the detector's score is not finite");
    hg_record_set_float(rec, "score", score);
    hg_record_set_bool(rec, "flagged", score >= (float)detector->threshold);
    if (detector->explains) {
        hg_advnet_relevance(pass, vector);
        hg_record_set_floats(rec, "feature_relevance", vector, detector->features.width);
    }
    return 0;
}

void hg_detector_free(hg_detector *detector)
{
    hg_features_free(&detector->features);
    hg_advnet_free(&detector->net);
}
