#include "guard/models.h"

#include "guard/baselines.h"
#include "subnet/subnetwork.h"

/* Raised whenever the same files may give a text other tokens or signals than they did. */
constexpr int SIGNALS_ALGORITHM = 2;

const char *const hg_subnetwork_parts[3] = {"gates", "flip", "lw"};

static int check_request(const hg_kit_request *request, unsigned uses, hg_error *err)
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

static void init_subnetwork_header(const hg_kit *kit, hg_header *header)
{
    hg_header_init(header);
    hg_header_declare(header, "tokens", kit->tokenizers.classifier.hex);
    hg_declare_subnetwork(header, kit->classifier.model,
                          (hg_subnetwork_settings){HG_DEFAULT_SUBNETWORK_SETTINGS});
}

static int open_model(hg_text_model *m, hg_fingerprint *tokenizer, const hg_model_request *request,
                      hg_error *err)
{
    if (hg_text_model_open(m, request, err) < 0)
        return -1;
    return hg_tokenizer_fingerprint(m->model->folder, tokenizer, err);
}

static int open_heads(hg_kit *kit, hg_error *err)
{
    const hg_model *model = kit->classifier.model;
    hg_header ours;
    init_subnetwork_header(kit, &ours);
    int rc = hg_flip_start(&kit->flip, model, &ours, hg_str_of(""), err);
    hg_header_free(&ours);
    return rc < 0 ? -1 : hg_layer_heads_load(&kit->heads, model, kit->request.heads, err);
}

static int open_tagger(hg_kit *kit, hg_error *err)
{
    hg_model_request request = {.name = kit->request.tagger,
                                .precision = kit->request.model.precision,
                                .purpose = HG_AS_TRAINED};
    if (open_model(&kit->tagger, &kit->tokenizers.tagger, &request, err) < 0)
        return -1;
    const hg_head *head = kit->tagger.model->head;
    if (head->task.kind != HG_TAGGING || head->outputs != 2)
        return hg_fail(err, "%s: --tagger takes a model with two tags, the second for edited words",
                       request.name);
    return 0;
}

static int open_hardened(hg_kit *kit, hg_error *err)
{
    hg_model_request request = kit->request.model;
    request.name = kit->request.hardened;
    if (open_model(&kit->hardened, &kit->tokenizers.hardened, &request, err) < 0)
        return -1;
    bool same = hg_labels_alike(kit->classifier.model->labels, kit->hardened.model->labels);
    return same ? 0 : hg_fail(err, "%s: its classes are not those of --model", request.name);
}

int hg_kit_open(hg_kit *kit, const hg_kit_request *request, unsigned uses, hg_error *err)
{
    kit->request = *request;
    hg_model_request classifier = request->model;
    classifier.backward = uses & HG_USES_GRADIENTS;
    if (check_request(request, uses, err) < 0 ||
        open_model(&kit->classifier, &kit->tokenizers.classifier, &classifier, err) < 0)
        return -1;
    const hg_model *model = kit->classifier.model;
    if (model->labels.count < 2)
        return hg_fail(err, "%s has one output, so it has no class to defend", classifier.name);
    if ((uses & HG_USES_PROFILE &&
         hg_profile_load(&kit->profile, model, request->profile, err) < 0) ||
        (uses & HG_USES_HEADS && open_heads(kit, err) < 0) ||
        (uses & HG_USES_TAGGER && open_tagger(kit, err) < 0) ||
        (uses & HG_USES_HARDENED && open_hardened(kit, err) < 0) ||
        (uses & HG_USES_SUBSTITUTES && hg_substitutes_open(kit, err) < 0))
        return -1;
    if (uses & HG_USES_CORRECTOR &&
        !(kit->corrector =
              hg_corrector_load(&(hg_corrector_request){.path = request->corrector}, err)))
        return -1;
    return 0;
}

void hg_kit_meet(hg_kit *kit, const hg_header *header)
{
    if (!kit->flip.layers)
        return;
    hg_header ours;
    init_subnetwork_header(kit, &ours);
    hg_header_declare(&ours, "flip", kit->flip.recipe.data);
    hg_declare_layerwise(&ours, &kit->heads, &kit->flip);
    kit->has_subnetworks = true;
    for (size_t i = 0; i < HG_COUNT(hg_subnetwork_parts); i++)
        kit->has_subnetworks &= hg_str_equal(hg_header_fingerprint(header, hg_subnetwork_parts[i]),
                                             hg_header_fingerprint(&ours, hg_subnetwork_parts[i]));
    hg_header_free(&ours);
}

void hg_kit_recipe(const hg_kit *kit, unsigned uses, hg_buffer *recipe)
{
    hg_buffer_printf(recipe, "%s tokenizer=%s", kit->classifier.model->fingerprint.hex,
                     kit->tokenizers.classifier.hex);
    if (uses & HG_USES_PROFILE)
        hg_buffer_printf(recipe, " profile=%s", kit->profile.fingerprint.hex);
    if (uses & HG_USES_HEADS)
        hg_buffer_printf(recipe, " heads=%s", hg_layer_heads_fingerprint(&kit->heads).hex);
    if (uses & HG_USES_CORRECTOR)
        hg_buffer_printf(recipe, " corrector=%s", hg_corrector_fingerprint(kit->corrector).hex);
    if (uses & HG_USES_SUBSTITUTES)
        hg_buffer_printf(recipe, " percentile=%g vectors=%s seed=%" PRIu64, kit->request.percentile,
                         kit->substitutes.fingerprint.hex, kit->request.seed);
    if (uses & HG_USES_TAGGER)
        hg_buffer_printf(recipe, " tagger=%s tagger-tokenizer=%s",
                         kit->tagger.model->fingerprint.hex, kit->tokenizers.tagger.hex);
    if (uses & HG_USES_HARDENED)
        hg_buffer_printf(recipe, " hardened=%s hardened-tokenizer=%s",
                         kit->hardened.model->fingerprint.hex, kit->tokenizers.hardened.hex);
    hg_buffer_printf(recipe, HG_ALGORITHM_SETTING "%d", SIGNALS_ALGORITHM);
    if (uses & HG_USES_CORRECTOR)
        hg_buffer_printf(recipe, ".%d", HG_CORRECTOR_ALGORITHM);
}

void hg_kit_free(hg_kit *kit)
{
    hg_wordnet_free(kit->substitutes.wordnet);
    hg_vectors_free(&kit->substitutes.vectors);
    hg_corrector_free(kit->corrector);
    hg_flip_free(&kit->flip);
    hg_layer_heads_free(&kit->heads);
    hg_profile_free(&kit->profile);
    hg_text_model_free(&kit->hardened);
    hg_text_model_free(&kit->tagger);
    hg_text_model_free(&kit->classifier);
}
