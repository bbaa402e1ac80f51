#include "words/typing.h"

/* For a to z: without diagonals, and with. */
static const char *const keys[26][2] = {
    {"qsz", "qswxz"}, {"gnv", "ghnv"},     {"dvx", "dfvx"},     {"cefs", "cefrswx"},
    {"drw", "dfrsw"}, {"dgrv", "cdegrtv"}, {"bfht", "bfhrtvy"}, {"gjny", "bgjntuy"},
    {"kou", "jklou"}, {"hkmu", "hikmnuy"}, {"ijl", "ijlmou"},   {"ko", "ikop"},
    {"jn", "jkn"},    {"bhm", "bhjm"},     {"ilp", "iklp"},     {"o", "lo"},
    {"aw", "asw"},    {"eft", "defgt"},    {"adwx", "adeqwxz"}, {"gry", "fghry"},
    {"ijy", "hijky"}, {"bcf", "bcfg"},     {"eqs", "adeqs"},    {"csz", "cdsz"},
    {"htu", "ghjtu"}, {"ax", "asx"},
};

static const int32_t lookalikes[128] = {
    ['\''] = 0x0060, ['-'] = 0x02d7,  ['0'] = 0x004f,  ['1'] = 0x006c, ['2'] = 0x14bf,
    ['3'] = 0x01b7,  ['4'] = 0x13ce,  ['5'] = 0x01bc,  ['6'] = 0x0431, ['7'] = 0x1d7d5,
    ['8'] = 0x0222,  ['9'] = 0x09ed,  ['a'] = 0x0251,  ['b'] = 0x042c, ['c'] = 0x03f2,
    ['d'] = 0x0501,  ['e'] = 0x0435,  ['f'] = 0x1d68f, ['g'] = 0x0261, ['h'] = 0x0570,
    ['i'] = 0x0456,  ['j'] = 0x03f3,  ['k'] = 0x1d48c, ['l'] = 0x217c, ['m'] = 0xff4d,
    ['n'] = 0x0578,  ['o'] = 0x043e,  ['p'] = 0x0440,  ['q'] = 0x051b, ['r'] = 0x2c85,
    ['s'] = 0x0455,  ['t'] = 0x1d69d, ['u'] = 0x057d,  ['v'] = 0x0475, ['w'] = 0x051d,
    ['x'] = 0x00d7,  ['y'] = 0x0443,  ['z'] = 0x1d22,  ['A'] = 0x0410, ['B'] = 0x0412,
    ['C'] = 0x0421,  ['E'] = 0x0415,  ['H'] = 0x041d,  ['I'] = 0x0406, ['J'] = 0x0408,
    ['K'] = 0x041a,  ['M'] = 0x041c,  ['N'] = 0x039d,  ['O'] = 0x041e, ['P'] = 0x0420,
    ['S'] = 0x0405,  ['T'] = 0x0422,  ['X'] = 0x0425,  ['Y'] = 0x03a5, ['Z'] = 0x0396,
};

const char *hg_key_neighbours(char letter, bool diagonals)
{
    int small = letter | 0x20;
    return small >= 'a' && small <= 'z' ? keys[small - 'a'][diagonals] : "";
}

int32_t hg_lookalike_of(char character)
{
    return (uint8_t)character < 0x80 ? lookalikes[(uint8_t)character] : 0;
}

char hg_lookalike_source(int32_t code)
{
    for (char character = '\''; code >= 0x80 && character <= 'z'; character++)
        if (lookalikes[(uint8_t)character] == code)
            return character;
    return 0;
}

bool hg_is_invisible(int32_t code)
{
    return code == 0xad || (code >= 0x200b && code <= 0x200f) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2060 && code <= 0x2069) ||
           code == 0xfeff;
}
