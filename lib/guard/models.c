#include "guard/models.h"

#include "guard/baselines.h"
#include "subnet/subnetwork.h"

/* Raised whenever the same files may give a text other tokens or signals than they did. */
constexpr int SIGNALS_ALGORITHM = 2;

const char *const hg_subnetwork_parts[3] = {"gates", "flip", "lw"};

static int check_request(const hg_guard_models_request *request, unsigned uses, hg_error *err)
{
    const struct {
        unsigned use;
        const char *value, *option;
    } needed[] = {
        {HG_USES_PROFILE, request->profile, "--profile, which signal-train makes"},
        {HG_USES_HEADS, request->heads, "--heads, which lw-train makes"},
        {HG_USES_TAGGER, request->tagger, "--tagger, which bert-train --kind tagging makes"},
        {HG_USES_HARDENED, request->hardened, "--hardened, which bert-train --freelb makes"},
    };
    for (size_t i = 0; i < HG_COUNT(needed); i++)
        if (uses & needed[i].use && !needed[i].value)
            return hg_misuse(err, "these signals need %s", needed[i].option);
    return 0;
}

static void init_subnetwork_header(const hg_guard_models *models, hg_header *header)
{
    hg_header_init(header);
    hg_header_declare(header, "tokens", models->tokenizers.classifier.hex);
    hg_declare_subnetwork(header, models->classifier.model,
                          (hg_subnetwork_settings){HG_DEFAULT_SUBNETWORK_SETTINGS});
}

static int open_model(hg_text_model *m, hg_fingerprint *tokenizer, const hg_model_request *request,
                      hg_error *err)
{
    if (hg_text_model_open(m, request, err) < 0)
        return -1;
    return hg_tokenizer_fingerprint(m->model->folder, tokenizer, err);
}

static int open_heads(hg_guard_models *models, hg_error *err)
{
    const hg_model *model = models->classifier.model;
    hg_header ours;
    init_subnetwork_header(models, &ours);
    int rc = hg_flip_start(&models->flip, model, &ours, hg_str_of(""), err);
    hg_header_free(&ours);
    return rc < 0 ? -1 : hg_layer_heads_load(&models->heads, model, models->request.heads, err);
}

static int open_tagger(hg_guard_models *models, hg_error *err)
{
    hg_model_request request = {.name = models->request.tagger,
                                .precision = models->request.model.precision,
                                .purpose = HG_AS_TRAINED};
    if (open_model(&models->tagger, &models->tokenizers.tagger, &request, err) < 0)
        return -1;
    const hg_head *head = models->tagger.model->head;
    if (head->task.kind != HG_TAGGING || head->outputs != 2)
        return hg_fail(err, "%s: --tagger takes a model with two tags, the second for edited words",
                       request.name);
    return 0;
}

static int open_hardened(hg_guard_models *models, hg_error *err)
{
    hg_model_request request = models->request.model;
    request.name = models->request.hardened;
    if (open_model(&models->hardened, &models->tokenizers.hardened, &request, err) < 0)
        return -1;
    bool same = hg_labels_alike(models->classifier.model->labels, models->hardened.model->labels);
    return same ? 0 : hg_fail(err, "%s: its classes are not those of --model", request.name);
}

int hg_guard_models_open(hg_guard_models *models, const hg_guard_models_request *request,
                         unsigned uses, hg_error *err)
{
    models->request = *request;
    hg_model_request classifier = request->model;
    classifier.backward = uses & HG_USES_GRADIENTS;
    if (check_request(request, uses, err) < 0 ||
        open_model(&models->classifier, &models->tokenizers.classifier, &classifier, err) < 0)
        return -1;
    const hg_model *model = models->classifier.model;
    if (model->labels.count < 2)
        return hg_fail(err, "%s has one output, so it has no class to defend", classifier.name);
    if ((uses & HG_USES_PROFILE &&
         hg_profile_load(&models->profile, model, request->profile, err) < 0) ||
        (uses & HG_USES_HEADS && open_heads(models, err) < 0) ||
        (uses & HG_USES_TAGGER && open_tagger(models, err) < 0) ||
        (uses & HG_USES_HARDENED && open_hardened(models, err) < 0) ||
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

void hg_guard_models_recipe(const hg_guard_models *models, unsigned uses, hg_buffer *recipe)
{
    hg_buffer_printf(recipe, "%s tokenizer=%s", models->classifier.model->fingerprint.hex,
                     models->tokenizers.classifier.hex);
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
    if (uses & HG_USES_TAGGER)
        hg_buffer_printf(recipe, " tagger=%s tagger-tokenizer=%s",
                         models->tagger.model->fingerprint.hex, models->tokenizers.tagger.hex);
    if (uses & HG_USES_HARDENED)
        hg_buffer_printf(recipe, " hardened=%s hardened-tokenizer=%s",
                         models->hardened.model->fingerprint.hex, models->tokenizers.hardened.hex);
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
    hg_text_model_free(&models->hardened);
    hg_text_model_free(&models->tagger);
    hg_text_model_free(&models->classifier);
}
