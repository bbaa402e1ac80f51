/* WordNet. An input is words to look up, then a bundle of files. Those it lacks are empty. */
#include "fuzz.h"

#include "words/wordnet.h"

constexpr int MOST_WORDS = 16;

static const char *const files[] = {
    "index.noun", "index.verb", "index.adj", "index.adv", "data.noun", "data.verb",   "data.adj",
    "data.adv",   "noun.exc",   "verb.exc",  "adj.exc",   "adv.exc",   "cntlist.rev", nullptr};

static void look_up(const hg_wordnet *wordnet, hg_str words)
{
    hg_arena arena = {};
    hg_dictionary found = {};
    hg_str previous = hg_str_of(""), word;
    words.size = hg_str_valid_utf8(words);
    for (size_t i = 0; i < MOST_WORDS && hg_str_split(&words, ' ', &word); i++) {
        word.data = memcpy(hg_arena_alloc(&arena, word.size, 1), word.data, word.size);
        EXPECT(hg_wordnet_part(wordnet, &arena, previous, word) <= HG_PARTS);
        for (hg_relation relation = HG_SYNONYMS; relation <= HG_OPPOSITES; relation++)
            hg_wordnet_related(wordnet, &arena, previous, word, relation, &found);
        previous = word;
    }
    /* These go into texts, and so into streams. */
    for (size_t i = 0; i < found.keys.count; i++)
        EXPECT(hg_str_valid_utf8(found.keys.items[i]) == found.keys.items[i].size);
    hg_dictionary_free(&found);
    hg_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0; files[i]; i++)
        fuzz_write(files[i], hg_str_of(""));
    hg_str words = fuzz_unpack((hg_str){(const char *)data, size}, files);
    hg_error err;
    hg_wordnet *wordnet = hg_wordnet_load(fuzz_folder(), &err);
    if (wordnet)
        look_up(wordnet, words);
    hg_wordnet_free(wordnet);
    return 0;
}
