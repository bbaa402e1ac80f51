/* perturb: edit texts blindly, or search for edits that fool a classifier. */
#include "attack/campaign.h"
#include "attack/catalogue.h"
#include "attack/guarded_victim.h"
#include "base/output.h"
#include "cli/model_options.h"

static const char *attacks, *evade;
static bool list;
static hg_model_request model = {.precision = HG_BEST_PRECISION};
static hg_command_request command = {.timeout = 60};
static hg_corrector_request corrector;
static hg_resource_names names = {.encoder = HG_DEFAULT_ENCODER,
                                  .masked_model = HG_DEFAULT_MASKED_MODEL};
/* A local model is no faster on larger batches, and they waste queries after a success. */
static hg_campaign campaign = {.budget = 2000, .batch = 4};
static hg_recipe overrides;
static hg_option recipe_options[HG_RECIPE_OPTIONS];

static const hg_option options[] = {
    HG_STRING("attack", &attacks, "A[,B...]",
              "names, YAML files or \"all\"; each attack gives one record a text"),
    HG_FLAG("list", &list, "describe the attacks and exit"),
    HG_CHOICE("field", &campaign.field, "both|text|text2", "the side of a pair to edit"),
    HG_FLAG("keep-originals", &campaign.keep_originals,
            "write a detection set: the originals and the successes"),

    HG_MODEL_OPTION(&model, .required = false),
    HG_TASK_OPTION(&model),
    HG_PRECISION_OPTION(&model.precision),
    HG_STRING("victim-cmd", &command.command, "CMD",
              "attack a program that answers JSON Lines with probabilities", .secret = true),
    HG_REAL("victim-timeout", &command.timeout, 0.01, 86400, "seconds to wait for each answer",
            .incidental = true),
    HG_STRING("classes", &command.classes, "A,B...",
              "the names of that program's classes, in order"),
    HG_STRING("corrector", &corrector.path, "FILE",
              "attack the victim behind this spelling corrector; \"english\" is the default one"),
    HG_CORRECTOR_OPTIONS(&corrector),
    HG_SIZE("budget", &campaign.budget, 1, 1e7, "most queries for one attack on one text"),
    HG_SIZE("batch", &campaign.batch, 1, HG_LARGEST_BATCH, "most queries to send at once"),
    HG_REAL("min-confidence", &campaign.min_confidence, 0, 0.999999,
            "the probability that a wrong class must reach"),
    HG_STRING("evade", &evade, "PATH", "a success must also get past this detector unflagged"),

    HG_GROUP(recipe_options),

    HG_STRING("vectors", &names.vectors, "FILE",
              "GloVe or word2vec text, JSON lists or a model (default: --model's embeddings)"),
    HG_STRING("misspellings", &names.misspellings, "FILE",
              "a list of real misspellings (default: codespell's)"),
    HG_STRING("stop-words", &names.stop_words, "FILE",
              "words to leave alone (default: English function words)"),
    HG_STRING("encoder", &names.encoder, "MODEL", "measures similarity"),
    HG_STRING("masked-model", &names.masked_model, "MODEL", "proposes words for bae"),
    HG_END,
};

static int describe(const hg_job *job, hg_error *err)
{
    hg_buffer text = {};
    hg_catalogue_describe(&text);
    int rc = hg_output_whole(job->output, hg_buffer_str(&text), err);
    hg_buffer_free(&text);
    return rc;
}

static bool has_victim()
{
    return model.name || command.command;
}

static int check_usage(hg_error *err)
{
    if (!attacks)
        return hg_misuse(err, "--attack is missing: --list shows the choices");
    if (model.name && command.command)
        return hg_misuse(err, "give either --model or --victim-cmd; --vectors can name a model");
    if (command.classes && !command.command)
        return hg_misuse(err, "--classes is for --victim-cmd");
    if (!corrector.path && hg_corrector_is_tuned(&corrector))
        return hg_misuse(err, "the corrector's options need --corrector");
    const struct {
        const char *name;
        bool given;
    } for_searches[] = {
        {"budget", hg_cli_given(&campaign.budget)},
        {"min-confidence", campaign.min_confidence > 0},
        {"corrector", corrector.path},
        {"evade", evade},
        {"search", overrides.search < HG_SEARCH_RANDOM},
        {"rank", overrides.rank != HG_RANK_UNSET},
    };
    for (size_t i = 0; i < HG_COUNT(for_searches) && !has_victim(); i++)
        if (for_searches[i].given)
            return hg_misuse(err, "--%s needs a --model or a --victim-cmd", for_searches[i].name);
    return 0;
}

static hg_victim *open_victim(unsigned needs, hg_error *err)
{
    model.backward = needs & HG_NEEDS_GRADIENTS;
    corrector.fp32 = model.precision == HG_FP32;
    hg_victim *victim =
        model.name ? hg_model_victim_open(&model, err) : hg_command_victim_open(&command, err);
    if (victim && corrector.path)
        victim = hg_corrected_victim_open(victim, &corrector, err);
    return victim && evade ? hg_guarded_victim_open(victim, evade, &model, err) : victim;
}

static int attack(const hg_job *job, hg_recipes *recipes, hg_resources *resources,
                  hg_victim **victim, hg_error *err)
{
    if (hg_recipes_choose(recipes, attacks, &overrides, hg_cli_given, has_victim(), err) < 0)
        return -1;
    if (has_victim() && !(*victim = open_victim(recipes->needs, err)))
        return -1;
    names.precision = model.precision;
    names.vectors = names.vectors ? names.vectors : model.name;
    if (hg_resources_load(resources, recipes->needs, &names, err) < 0)
        return -1;
    hg_campaign whole = campaign;
    whole.recipes = recipes;
    whole.resources = resources;
    whole.victim = *victim;
    return hg_campaign_run(&whole, job, err);
}

static int run(const hg_job *job, hg_error *err)
{
    if (list)
        return describe(job, err);
    if (check_usage(err) < 0)
        return -1;
    hg_recipes recipes = {};
    hg_resources resources = {};
    hg_victim *victim = nullptr;
    int rc = attack(job, &recipes, &resources, &victim, err);
    if (victim)
        victim->free(victim);
    hg_resources_free(&resources);
    hg_recipes_free(&recipes);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "perturb",
        .summary = "edit texts blindly, or search for edits that fool a classifier",
        .options = options,
        .takes = HG_PER_RECORD | HG_TAKES_SEED,
        .run = run,
    };
    hg_recipe_options(&overrides, recipe_options);
    return hg_main(&program, argc, argv);
}
