#include "attack/transform.h"

static const hg_transform *const families[] = {hg_character_transforms, hg_word_transforms};

const hg_transform *hg_transform_find(hg_str name)
{
    for (size_t i = 0; i < HG_COUNT(families); i++)
        for (const hg_transform *transform = families[i]; transform->name; transform++)
            if (hg_str_alike(name, hg_str_of(transform->name)))
                return transform;
    return NULL;
}
