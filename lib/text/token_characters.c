#include "text/token_characters.h"

/* Runs of like characters: the first code point, then a byte of flags. */
static const uint32_t runs[] = {
#include "text/token_characters.inc"
};

unsigned hg_char_flags(int32_t point)
{
    const uint32_t *run = runs, key = (uint32_t)point << 8 | 0xff;
    /* No run is empty, so a low code point lies among the first few. */
    for (size_t count = HG_MIN(HG_COUNT(runs), (size_t)point + 1); count > 1; count -= count / 2)
        run += run[count / 2] <= key ? count / 2 : 0;
    return *run & 0xff;
}
