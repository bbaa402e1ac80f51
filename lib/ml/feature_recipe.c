#include "ml/feature_recipe.h"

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

static hg_str find_setting(hg_str recipe, hg_str name)
{
    for (hg_str word, key; hg_str_split(&recipe, ' ', &word);)
        if (hg_str_split(&word, '=', &key) && word.size && hg_str_equal(key, name))
            return word;
    return hg_str_of("");
}

hg_str hg_feature_recipe_setting(hg_str recipe, const char *name)
{
    return find_setting(recipe, hg_str_of(name));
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
    for (hg_str word; hg_str_split(&wanted, ' ', &word);) {
        hg_str name, value = word;
        hg_str_split(&value, '=', &name);
        hg_str other = find_setting(found, name);
        if (other.size && !hg_str_equal(other, value))
            return hg_fail(err, "\"%s\" was made with other settings: %.*s=%.*s, but %s has %.*s",
                           field, HG_BRIEF(name), HG_BRIEF(other), owner, HG_BRIEF(word));
    }
    return 0;
}
