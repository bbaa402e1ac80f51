#include "correct/train.h"

#include "correct/corrector.h"

static int train(const hg_corrector_training *training, const hg_tensor_file *parent,
                 const hg_job *job, hg_error *err)
{
    hg_preset preset = training->preset;
    hg_option choice = HG_CHOICE("preset", &preset, HG_PRESET_NAMES, "");
    if (parent && hg_option_set(&choice, hg_tensor_file_metadata(parent, "preset"), err) < 0)
        return hg_fail(err, "%s: its preset is unknown", parent->path);
    if (parent && training->preset_given && preset != training->preset)
        return hg_misuse(err, "--init: %s was trained with --preset %s", parent->path,
                         hg_tensor_file_metadata(parent, "preset"));
    bool careful = preset == HG_CAREFUL_PRESET;
    if (careful && training->network_option)
        return hg_misuse(err, "--%s needs --preset paper or pruthi", training->network_option);
    if (!careful && training->speller_option)
        return hg_misuse(err, "--%s needs --preset careful", training->speller_option);

    hg_buffer name = {};
    hg_option_show(&choice, &name);
    json_t *metadata = hg_artefact_metadata(HG_CORRECTOR_FILE, job, "");
    json_object_set_new(metadata, "preset", json_stringn(name.data, name.size));
    int rc = careful ? hg_speller_train(&training->speller, parent, job, metadata, err)
                     : hg_network_train(preset == HG_PAPER_PRESET, training->network, parent, job,
                                        metadata, err);
    json_decref(metadata);
    hg_buffer_free(&name);
    return rc;
}

int hg_corrector_train(const hg_corrector_training *training, const hg_job *job, hg_error *err)
{
    hg_tensor_file *parent = nullptr;
    if (training->init && !(parent = hg_corrector_file(training->init, err)))
        return -1;
    int rc = train(training, parent, job, err);
    hg_tensor_file_close(parent);
    return rc;
}
