#include "guard/models.h"

#include "guard/baselines.h"
#include "subnet/subnetwork.h"

/* Raised whenever the same files may give a text other tokens or signals than they did. */
constexpr int SIGNALS_ALGORITHM = 2;

const char *const hg_subnetwork_parts[3] = {"gates", "flip", "lw"};

static int check_classifier(const hg_model *model, const hg_model *, const char *name,
                            hg_error *err)
{
    if (model->labels.count < 2)
        return hg_fail(err, "%s has one output, so it has no class to defend", name);
    return 0;
}

static int check_two_tags(const hg_model *model, const hg_model *, const char *name, hg_error *err)
{
    if (model->head->task.kind != HG_TAGGING || model->head->outputs != 2)
        return hg_fail(err, "%s: --tagger takes a model with two tags, the second for edited words",
                       name);
    return 0;
}

static int check_same_classes(const hg_model *model, const hg_model *classifier, const char *name,
                              hg_error *err)
{
    if (!hg_labels_alike(classifier->labels, model->labels))
        return hg_fail(err, "%s: its classes are not those of --model", name);
    return 0;
}

/* Trained guards hold their recipes, so new rows go last. */
const hg_slot_type hg_slots[HG_SLOT_COUNT] = {
    [HG_CLASSIFIER] = {.name = "classifier",
                       .purpose = HG_AS_CLASSIFIER,
                       .check = check_classifier,
                       .recipe = {"", " tokenizer="}},
    [HG_TAGGER] = {.name = "tagger",
                   .help = "disp: a model that tags edited words",
                   .maker = "bert-train --kind tagging",
                   .purpose = HG_AS_TRAINED,
                   .check = check_two_tags,
                   .recipe = {" tagger=", " tagger-tokenizer="}},
    [HG_HARDENED] = {.name = "hardened",
                     .help = "freelb: a model trained with FreeLB",
                     .maker = "bert-train --freelb",
                     .purpose = HG_AS_CLASSIFIER,
                     .check = check_same_classes,
                     .recipe = {" hardened=", " hardened-tokenizer="}},
};

void hg_slot_options(hg_guard_models_request *request, hg_option options[HG_SLOT_COUNT])
{
    for (hg_slot slot = HG_CLASSIFIER + 1; slot < HG_SLOT_COUNT; slot++)
        *options++ = (hg_option)HG_STRING(hg_slots[slot].name, &request->names[slot], "MODEL",
                                          hg_slots[slot].help);
    *options = (hg_option)HG_END;
}

static int lacking(const char *option, const char *maker, hg_error *err)
{
    return hg_misuse(err, "these signals need --%s, which %s makes", option, maker);
}

static int check_request(const hg_guard_models_request *request, unsigned uses, hg_error *err)
{
    if (uses & HG_USES_PROFILE && !request->profile)
        return lacking("profile", "signal-train", err);
    if (uses & HG_USES_HEADS && !request->heads)
        return lacking("heads", "lw-train", err);
    for (hg_slot slot = HG_CLASSIFIER + 1; slot < HG_SLOT_COUNT; slot++)
        if (uses & HG_USES_SLOT(slot) && !request->names[slot])
            return lacking(hg_slots[slot].name, hg_slots[slot].maker, err);
    return 0;
}

static void init_subnetwork_header(const hg_guard_models *models, hg_header *header)
{
    hg_header_init(header);
    hg_header_declare(header, "tokens", models->tokenizers[HG_CLASSIFIER].hex);
    hg_declare_subnetwork(header, models->slots[HG_CLASSIFIER].model,
                          (hg_subnetwork_settings){HG_DEFAULT_SUBNETWORK_SETTINGS});
}

static int open_slot(hg_guard_models *models, hg_slot slot, bool backward, hg_error *err)
{
    const hg_slot_type *type = &hg_slots[slot];
    hg_model_request request = {
        .name = models->request.names[slot],
        .precision = models->request.model.precision,
        .backward = backward,
        .task = type->purpose == HG_AS_CLASSIFIER ? models->request.model.task : nullptr,
        .purpose = type->purpose};
    hg_text_model *m = &models->slots[slot];
    if (hg_text_model_open(m, &request, err) < 0 ||
        hg_tokenizer_fingerprint(m->model->folder, &models->tokenizers[slot], err) < 0)
        return -1;
    return type->check(m->model, models->slots[HG_CLASSIFIER].model, request.name, err);
}

static int open_heads(hg_guard_models *models, hg_error *err)
{
    const hg_model *model = models->slots[HG_CLASSIFIER].model;
    hg_header ours;
    init_subnetwork_header(models, &ours);
    int rc = hg_flip_start(&models->flip, model, &ours, hg_str_of(""), err);
    hg_header_free(&ours);
    return rc < 0 ? -1 : hg_layer_heads_load(&models->heads, model, models->request.heads, err);
}

int hg_guard_models_open(hg_guard_models *models, const hg_guard_models_request *request,
                         unsigned uses, hg_error *err)
{
    models->request = *request;
    models->request.names[HG_CLASSIFIER] = request->model.name;
    if (check_request(request, uses, err) < 0 ||
        open_slot(models, HG_CLASSIFIER, uses & HG_USES_GRADIENTS, err) < 0)
        return -1;
    for (hg_slot slot = HG_CLASSIFIER + 1; slot < HG_SLOT_COUNT; slot++)
        if (uses & HG_USES_SLOT(slot) && open_slot(models, slot, false, err) < 0)
            return -1;
    const hg_model *model = models->slots[HG_CLASSIFIER].model;
    if ((uses & HG_USES_PROFILE &&
         hg_profile_load(&models->profile, model, request->profile, err) < 0) ||
        (uses & HG_USES_HEADS && open_heads(models, err) < 0) ||
        (uses & HG_USES_SUBSTITUTES && hg_substitutes_open(models, err) < 0))
        return -1;
    if (uses & HG_USES_CORRECTOR &&
        !(models->corrector =
              hg_corrector_load(&(hg_corrector_request){.path = request->corrector}, err)))
        return -1;
    return 0;
}

void hg_guard_models_meet(hg_guard_models *models, const hg_header *header)
{
    if (!models->flip.layers)
        return;
    hg_header ours;
    init_subnetwork_header(models, &ours);
    hg_header_declare(&ours, "flip", models->flip.recipe.data);
    hg_declare_layerwise(&ours, &models->heads, &models->flip);
    models->has_subnetworks = true;
    for (size_t i = 0; i < HG_COUNT(hg_subnetwork_parts); i++)
        models->has_subnetworks &=
            hg_str_equal(hg_header_fingerprint(header, hg_subnetwork_parts[i]),
                         hg_header_fingerprint(&ours, hg_subnetwork_parts[i]));
    hg_header_free(&ours);
}

static void add_slot_recipe(const hg_guard_models *models, hg_slot slot, hg_buffer *recipe)
{
    hg_buffer_printf(recipe, "%s%s%s%s", hg_slots[slot].recipe[0],
                     models->slots[slot].model->fingerprint.hex, hg_slots[slot].recipe[1],
                     models->tokenizers[slot].hex);
}

void hg_guard_models_recipe(const hg_guard_models *models, unsigned uses, hg_buffer *recipe)
{
    add_slot_recipe(models, HG_CLASSIFIER, recipe);
    if (uses & HG_USES_PROFILE)
        hg_buffer_printf(recipe, " profile=%s", models->profile.fingerprint.hex);
    if (uses & HG_USES_HEADS)
        hg_buffer_printf(recipe, " heads=%s", hg_layer_heads_fingerprint(&models->heads).hex);
    if (uses & HG_USES_CORRECTOR)
        hg_buffer_printf(recipe, " corrector=%s", hg_corrector_fingerprint(models->corrector).hex);
    if (uses & HG_USES_SUBSTITUTES)
        hg_buffer_printf(recipe, " percentile=%g vectors=%s seed=%" PRIu64,
                         models->request.percentile, models->substitutes.fingerprint.hex,
                         models->request.seed);
    for (hg_slot slot = HG_CLASSIFIER + 1; slot < HG_SLOT_COUNT; slot++)
        if (uses & HG_USES_SLOT(slot))
            add_slot_recipe(models, slot, recipe);
    hg_buffer_printf(recipe, HG_ALGORITHM_SETTING "%d", SIGNALS_ALGORITHM);
    if (uses & HG_USES_CORRECTOR)
        hg_buffer_printf(recipe, ".%d", HG_CORRECTOR_ALGORITHM);
}

void hg_guard_models_free(hg_guard_models *models)
{
    hg_wordnet_free(models->substitutes.wordnet);
    hg_vectors_free(&models->substitutes.vectors);
    hg_corrector_free(models->corrector);
    hg_flip_free(&models->flip);
    hg_layer_heads_free(&models->heads);
    hg_profile_free(&models->profile);
    for (hg_slot slot = 0; slot < HG_SLOT_COUNT; slot++)
        hg_text_model_free(&models->slots[slot]);
}
