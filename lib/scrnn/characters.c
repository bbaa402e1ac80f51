#include "scrnn/characters.h"

#include "base/utf8.h"
#include "words/typing.h"

/* Counted from the alphabet's end. */
constexpr int NUMBER_MARK = 3;
constexpr int UNKNOWN_MARK = 2;
constexpr int MARKS = 3;

void hg_alphabet_add(hg_alphabet *alphabet, int32_t code)
{
    alphabet->codes[alphabet->count++] = code;
    if (code >= 0 && code < 128)
        alphabet->ascii_places[code] = (int16_t)alphabet->count;
}

hg_alphabet hg_paper_alphabet()
{
    hg_alphabet alphabet = {.has_marks = true};
    for (const char *c = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                         ".,:;'*!?`$%&(){}[]-/\\@_#";
         *c; c++)
        hg_alphabet_add(&alphabet, *c);
    return alphabet;
}

static void count_character(const hg_alphabet *alphabet, int32_t code, float *part)
{
    size_t place = 0;
    if (code >= 0 && code < 128)
        place = (size_t)alphabet->ascii_places[code] - 1;
    else
        while (place < alphabet->count && alphabet->codes[place] != code)
            place++;
    if (place < alphabet->count - (alphabet->has_marks ? MARKS : 0))
        part[place]++;
}

void hg_encode_word(const hg_alphabet *alphabet, hg_str word, const hg_spelling *spelling,
                    float *vector)
{
    size_t size = alphabet->count, count = spelling->count;
    memset(vector, 0, 3 * size * sizeof *vector);
    if (alphabet->has_marks && hg_is_placeholder(word)) {
        size_t mark = hg_str_is(word, "<unk>") ? UNKNOWN_MARK : NUMBER_MARK;
        for (size_t part = 1; part <= 3; part++)
            vector[part * size - mark] = 1;
        return;
    }
    if (count)
        count_character(alphabet, spelling->codes[0], vector);
    for (size_t i = 1; i + 1 < count; i++)
        count_character(alphabet, spelling->codes[i], vector + size);
    if (count > (alphabet->has_marks ? 1 : 0))
        count_character(alphabet, spelling->codes[count - 1], vector + 2 * size);
}

static void press_neighbour(int32_t *code, hg_random *random)
{
    const char *near = *code >= 0 && *code < 128 ? hg_key_neighbours((char)*code, false) : "";
    if (*near)
        *code = (uint8_t)near[hg_random_below(random, strlen(near))];
}

void hg_add_noise(hg_spelling *spelling, hg_noise noise, hg_random *random)
{
    static const size_t shortest[] = {[HG_NO_NOISE] = SIZE_MAX,
                                      [HG_JUMBLE] = 4,
                                      [HG_DELETE] = 4,
                                      [HG_INSERT] = 4,
                                      [HG_SWAP] = 4,
                                      [HG_DROP] = 5,
                                      [HG_ADD] = 3,
                                      [HG_KEY] = 3};
    if (spelling->count < shortest[noise])
        return;
    int32_t *inner = spelling->codes + 1;
    size_t count = spelling->count - 2;
    if (noise == HG_JUMBLE) {
        hg_random_shuffle(random, inner, count, sizeof *inner);
    } else if (noise == HG_SWAP) {
        size_t at = hg_random_below(random, count - 1);
        int32_t held = inner[at];
        inner[at] = inner[at + 1];
        inner[at + 1] = held;
    } else if (noise == HG_KEY) {
        press_neighbour(&inner[hg_random_below(random, count)], random);
    } else if (noise == HG_DELETE || noise == HG_DROP) {
        size_t at = hg_random_below(random, count);
        memmove(inner + at, inner + at + 1, (count - at) * sizeof *inner);
        spelling->count--;
    } else {
        size_t at = hg_random_below(random, count + 1);
        memmove(inner + at + 1, inner + at, (count + 1 - at) * sizeof *inner);
        inner[at] = 'a' + (int32_t)hg_random_below(random, 26);
        spelling->count++;
    }
}
