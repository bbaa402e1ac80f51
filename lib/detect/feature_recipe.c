#include "detect/feature_recipe.h"

void hg_feature_recipe_add_options(hg_buffer *recipe, const hg_option *table)
{
    for (const hg_option *option = table; option->kind != HG_OPTION_END; option++) {
        hg_buffer_printf(recipe, " %s=", option->name);
        hg_option_show(option, recipe);
    }
    *hg_buffer_room(recipe, 1) = '\0';
}

static hg_str next_word(hg_str *rest)
{
    hg_str word;
    return hg_str_split(rest, ' ', &word) ? word : hg_str_of("");
}

hg_str hg_feature_recipe_model(hg_str recipe)
{
    return next_word(&recipe);
}

hg_str hg_feature_recipe_setting(hg_str recipe, const char *name)
{
    for (hg_str word, key; hg_str_split(&recipe, ' ', &word);)
        if (hg_str_split(&word, '=', &key) && word.size && hg_str_is(key, name))
            return word;
    return hg_str_of("");
}

int hg_feature_recipe_expect(const hg_header *header, const char *field, hg_str wanted,
                             const char *owner, hg_error *err)
{
    hg_str found = hg_header_fingerprint(header, field);
    if (!found.size || !wanted.size || hg_str_equal(found, wanted))
        return 0;
    hg_str ours = next_word(&found), theirs = next_word(&wanted);
    if (!hg_str_equal(ours, theirs))
        return hg_fail(err, "\"%s\" came from another model: fingerprint %.*s, but %s has %.*s",
                       field, HG_BRIEF(ours), owner, HG_BRIEF(theirs));
    while (hg_str_equal(ours, theirs) && (found.size || wanted.size)) {
        ours = next_word(&found);
        theirs = next_word(&wanted);
    }
    return hg_fail(err, "\"%s\" was made with other settings: %.*s, but %s has %.*s", field,
                   HG_BRIEF(ours), owner, HG_BRIEF(theirs));
}
