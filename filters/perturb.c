/* perturb: edit texts blindly, or search for edits that fool a classifier. */
#include "attack/campaign.h"
#include "base/output.h"

static const char *attacks;
static bool list;
static hg_model_request model = {.precision = HG_BEST_PRECISION};
static hg_campaign campaign = {.budget = 2000};
static hg_recipe overrides;
static hg_option recipe_options[HG_RECIPE_OPTIONS];

static const hg_option options[] = {
    HG_STRING("attack", &attacks, "A[,B...]", "the attacks; each gives one record a text"),
    HG_FLAG("list", &list, "describe the attacks and exit"),
    HG_MODEL_OPTION(&model, .required = false),
    HG_TASK_OPTION(&model),
    HG_PRECISION_OPTION(&model.precision),
    HG_SIZE("budget", &campaign.budget, 1, 1e7, "most queries for one attack on one text"),
    HG_FLAG("keep-originals", &campaign.keep_originals,
            "write a detection set: the originals and the successes"),
    HG_CHOICE("field", &campaign.field, "both|text|text2", "the side of a pair to edit"),
    HG_GROUP(recipe_options),
    HG_END,
};

static int describe(const hg_cli *cli, hg_error *err)
{
    hg_buffer text = {0};
    hg_recipes_describe(&text);
    int rc = hg_output_whole(cli->output, hg_buffer_str(&text), err);
    hg_buffer_free(&text);
    return rc;
}

static int attack(const hg_cli *cli, hg_recipes *recipes, hg_resources *resources,
                  hg_victim **victim, hg_error *err)
{
    if (hg_recipes_choose(recipes, attacks, &overrides, cli, model.name, err) < 0 ||
        hg_resources_load(resources, recipes, err) < 0)
        return -1;
    if (model.name && !(*victim = hg_model_victim_open(&model, err)))
        return -1;
    hg_campaign whole = campaign;
    whole.recipes = recipes;
    whole.resources = resources;
    whole.victim = *victim;
    return hg_campaign_run(&whole, cli, err);
}

static int run(const hg_cli *cli, hg_error *err)
{
    if (list)
        return describe(cli, err);
    if (!attacks)
        return hg_misuse(err, "--attack is missing: --list shows the choices");
    if (!model.name && hg_cli_given(cli, &campaign.budget))
        return hg_misuse(err, "--budget needs a --model to query");
    hg_recipes recipes = {0};
    hg_resources resources = {0};
    hg_victim *victim = NULL;
    int rc = attack(cli, &recipes, &resources, &victim, err);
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
