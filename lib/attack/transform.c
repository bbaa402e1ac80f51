#include "attack/transform.h"

const hg_transform *const hg_transforms[] = {hg_character_transforms, hg_word_transforms, nullptr};

const hg_transform *hg_transform_find(hg_str name)
{
    for (const hg_transform *const *family = hg_transforms; *family; family++)
        for (const hg_transform *transform = *family; transform->name; transform++)
            if (hg_str_alike(name, hg_str_of(transform->name)))
                return transform;
    return nullptr;
}
