#include "tokenizer/token_characters.h"

/* Runs of like characters, each a little-endian word: the first code point, then a byte of flags.
 * tests/oracle/token_characters.py writes them. */
static const unsigned char runs[] = {
#embed "token_characters.bin"
};

static uint32_t run_at(size_t place)
{
    uint32_t run;
    memcpy(&run, runs + place * sizeof run, sizeof run);
    return run;
}

unsigned hg_char_flags(int32_t point)
{
    const uint32_t key = (uint32_t)point << 8 | 0xff;
    size_t place = 0;
    /* No run is empty, so a low code point lies among the first few. */
    for (size_t count = HG_MIN(sizeof runs / sizeof key, (size_t)point + 1); count > 1;
         count -= count / 2)
        place += run_at(place + count / 2) <= key ? count / 2 : 0;
    return run_at(place) & 0xff;
}
