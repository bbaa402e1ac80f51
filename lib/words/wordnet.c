#include "words/wordnet.h"

#include "base/file.h"
#include "words/words.h"

static const char *const part_names[HG_PARTS] = {"noun", "verb", "adj", "adv"};

static const char before_participles[] =
    "be am is are was were been being has have had having get gets got a an the well";

static const char before_verbs[] = "i we you he she they will would can could must should n't";
static const char never_before_verbs[] = "a an the my your his its our their very too most of";

/* Numbered from 1, so that 0 ends a chain. */
typedef struct {
    int32_t word, lemma;
    hg_part part;
    uint32_t next_of_word, next_of_lemma;
} irregular;

typedef struct {
    uint32_t senses[HG_PARTS];  /* where its index line goes on after the lemma, or 0 */
    uint32_t uses[HG_PARTS];    /* in the tagged corpus */
    uint32_t as_word, as_lemma; /* its chains of irregular forms */
    bool excepted[HG_PARTS];    /* no ending is to be taken off: "number" is not from "numb" */
} entry;

struct hg_wordnet {
    hg_str index[HG_PARTS], data[HG_PARTS];
    hg_dictionary words;
    HG_VECTOR(entry) entries;
    HG_VECTOR(irregular) irregulars;
};

static hg_str next_item(hg_str *line)
{
    hg_str item;
    return hg_str_split(line, ' ', &item) ? item : hg_str_of("");
}

static size_t next_number(hg_str *line, size_t base)
{
    hg_str item = next_item(line);
    size_t number = 0;
    for (size_t i = 0; i < item.size; i++)
        number = number * base + (item.data[i] & 0xf) + (item.data[i] > '9' ? 9 : 0);
    return number;
}

static hg_str line_at(hg_str file, size_t offset)
{
    hg_str line = {}, rest = hg_str_slice(file, HG_MIN(offset, file.size), file.size);
    hg_str_split(&rest, '\n', &line);
    return line;
}

static bool is_single(hg_str lemma)
{
    return lemma.size && !memchr(lemma.data, '_', lemma.size);
}

static int32_t add_word(hg_wordnet *wordnet, hg_str word)
{
    int32_t number = hg_dictionary_add(&wordnet->words, word);
    if ((size_t)number == wordnet->entries.count)
        hg_push(&wordnet->entries, (entry){});
    return number;
}

static const entry *entry_of(const hg_wordnet *wordnet, hg_str word)
{
    static const entry unknown;
    int32_t number = hg_dictionary_find(&wordnet->words, word);
    return number < 0 ? &unknown : &wordnet->entries.items[number];
}

static void read_index(hg_wordnet *wordnet, hg_part part)
{
    for (hg_str rest = wordnet->index[part], line; hg_str_split(&rest, '\n', &line);) {
        hg_str lemma = next_item(&line);
        if (!is_single(lemma) || !line.data)
            continue;
        int32_t number = add_word(wordnet, lemma);
        wordnet->entries.items[number].senses[part] =
            (uint32_t)(line.data - wordnet->index[part].data);
    }
}

static void read_irregulars(hg_wordnet *wordnet, hg_part part, hg_str file)
{
    for (hg_str line; hg_str_split(&file, '\n', &line);) {
        hg_str word = next_item(&line);
        for (hg_str lemma; is_single(word) && is_single(lemma = next_item(&line));) {
            irregular form = {.word = add_word(wordnet, word), .part = part};
            wordnet->entries.items[form.word].excepted[part] = true;
            if (hg_str_equal(word, lemma))
                continue;
            form.lemma = add_word(wordnet, lemma);
            entry *entries = wordnet->entries.items;
            form.next_of_word = entries[form.word].as_word;
            form.next_of_lemma = entries[form.lemma].as_lemma;
            hg_push(&wordnet->irregulars, form);
            entries[form.word].as_word = entries[form.lemma].as_lemma =
                (uint32_t)wordnet->irregulars.count;
        }
    }
}

static int map_file(const char *folder, const char *stem, const char *ending, hg_str *contents,
                    hg_error *err)
{
    char *path = hg_format("%s/%s.%s", folder, stem, ending);
    int rc = hg_file_map(path, contents, err);
    if (rc == 0 && hg_str_valid_utf8(*contents) != contents->size)
        rc = hg_fail(err, "%s: not a text file", path);
    free(path);
    return rc;
}

static int read_part(hg_wordnet *wordnet, const char *folder, hg_part part, hg_error *err)
{
    hg_str exceptions = {};
    bool mapped = map_file(folder, "index", part_names[part], &wordnet->index[part], err) == 0 &&
                  map_file(folder, "data", part_names[part], &wordnet->data[part], err) == 0 &&
                  map_file(folder, part_names[part], "exc", &exceptions, err) == 0;
    if (mapped) {
        read_index(wordnet, part);
        read_irregulars(wordnet, part, exceptions);
    }
    hg_file_unmap(exceptions);
    return mapped ? 0 : -1;
}

/* Lines are "lemma%type:… sense count", with the types from 1: the parts, then satellites. */
static int read_uses(hg_wordnet *wordnet, const char *folder, hg_error *err)
{
    hg_str file = {};
    int rc = map_file(folder, "cntlist", "rev", &file, err);
    for (hg_str rest = file, line, lemma; hg_str_split(&rest, '\n', &line);) {
        hg_str_split(&line, '%', &lemma);
        int32_t number = hg_dictionary_find(&wordnet->words, lemma);
        if (number < 0 || !line.size || line.data[0] < '1' || line.data[0] > '5')
            continue;
        int part = line.data[0] == '5' ? HG_ADJECTIVE : line.data[0] - '1';
        next_item(&line);
        next_item(&line);
        wordnet->entries.items[number].uses[part] += (uint32_t)next_number(&line, 10);
    }
    hg_file_unmap(file);
    return rc;
}

hg_wordnet *hg_wordnet_load(const char *folder, hg_error *err)
{
    if (!folder && !(folder = hg_environment("WNSEARCHDIR")))
        folder = "/usr/share/wordnet";
    hg_wordnet *wordnet = hg_alloc(1, sizeof *wordnet);
    int rc = 0;
    for (hg_part part = 0; rc == 0 && part < HG_PARTS; part++)
        rc = read_part(wordnet, folder, part, err);
    if (rc == 0 && read_uses(wordnet, folder, err) == 0)
        return wordnet;
    hg_context(err, "cannot read WordNet (install wordnet-base, or set WNSEARCHDIR)");
    hg_wordnet_free(wordnet);
    return nullptr;
}

void hg_wordnet_free(hg_wordnet *wordnet)
{
    if (!wordnet)
        return;
    for (hg_part part = 0; part < HG_PARTS; part++) {
        hg_file_unmap(wordnet->index[part]);
        hg_file_unmap(wordnet->data[part]);
    }
    hg_dictionary_free(&wordnet->words);
    free(wordnet->entries.items);
    free(wordnet->irregulars.items);
    free(wordnet);
}

/* The lemmas that the word is, or is a form of. */
static size_t readings_of(const hg_wordnet *wordnet, hg_arena *arena, hg_str word,
                          hg_word_reading readings[HG_MAX_READINGS])
{
    const entry *known = entry_of(wordnet, word);
    size_t count = 0;
    for (hg_part part = 0; part < HG_PARTS; part++)
        if (known->senses[part])
            readings[count++] = (hg_word_reading){word, part, HG_BASE_FORM};
    for (uint32_t at = known->as_word; at && count < HG_MAX_READINGS;) {
        const irregular *form = &wordnet->irregulars.items[at - 1];
        if (wordnet->entries.items[form->lemma].senses[form->part])
            readings[count++] = (hg_word_reading){wordnet->words.keys.items[form->lemma],
                                                  form->part, hg_irregular_form(word, form->part)};
        at = form->next_of_word;
    }
    hg_word_reading guesses[HG_MAX_READINGS];
    size_t guess_count = hg_strip_endings(arena, word, guesses);
    for (size_t i = 0; i < guess_count && count < HG_MAX_READINGS; i++)
        if (!known->excepted[guesses[i].part] &&
            entry_of(wordnet, guesses[i].lemma)->senses[guesses[i].part])
            readings[count++] = guesses[i];
    return count;
}

hg_part hg_wordnet_part(const hg_wordnet *wordnet, hg_arena *arena, hg_str previous, hg_str word)
{
    double verb_odds = 1;
    if (hg_word_among(previous, before_verbs))
        verb_odds = 20;
    else if (hg_word_among(previous, never_before_verbs))
        verb_odds = 0.02;
    hg_word_reading readings[HG_MAX_READINGS];
    hg_part likeliest = HG_PARTS;
    double most = 0;
    for (size_t i = 0, count = readings_of(wordnet, arena, word, readings); i < count; i++) {
        hg_part part = readings[i].part;
        double weight = 1.0 + entry_of(wordnet, readings[i].lemma)->uses[part];
        if (readings[i].form != HG_BASE_FORM) /* the count covers all of the lemma's forms */
            weight /= 4;
        if (part == HG_VERB)
            weight *= verb_odds;
        if (weight > most) {
            most = weight;
            likeliest = part;
        }
    }
    return likeliest;
}

static hg_str inflect(const hg_wordnet *wordnet, hg_arena *arena, hg_word_reading reading)
{
    if (reading.form == HG_BASE_FORM)
        return reading.lemma;
    if (hg_str_is(reading.lemma, "be")) /* its forms depend on the subject */
        return hg_str_of("");
    hg_str past = {};
    for (uint32_t at = entry_of(wordnet, reading.lemma)->as_lemma; at;) {
        const irregular *candidate = &wordnet->irregulars.items[at - 1];
        at = candidate->next_of_lemma;
        if (candidate->part != reading.part)
            continue;
        hg_str word = wordnet->words.keys.items[candidate->word];
        hg_form form = hg_irregular_form(word, reading.part);
        if (form == reading.form)
            return word;
        if (form == HG_PAST_FORM)
            past = word;
    }
    return reading.form == HG_PARTICIPLE && past.data ? past : hg_add_ending(arena, reading);
}

typedef struct {
    const hg_wordnet *wordnet;
    hg_arena *arena;
    hg_word_reading reading;
    hg_relation relation;
    hg_dictionary *found;
} lookup;

typedef struct {
    bool satellite; /* an adjective that hangs from a more basic, similar one */
    size_t word_count, pointer_count;
    hg_str words, pointers;
} synset;

static synset synset_at(const lookup *l, size_t offset)
{
    hg_str line = line_at(l->wordnet->data[l->reading.part], offset);
    synset set = {};
    if (next_number(&line, 10) != offset)
        return set;
    next_item(&line);
    set.satellite = hg_str_is(next_item(&line), "s");
    set.word_count = next_number(&line, 16) & 0xff;
    set.words = line;
    for (size_t i = 0; i < 2 * set.word_count; i++)
        next_item(&line);
    set.pointer_count = next_number(&line, 10) % 1000;
    set.pointers = line;
    return set;
}

/* Moves on to the next pointer with this symbol. */
static bool follow(const lookup *l, synset *from, const char *symbol, synset *to)
{
    while (from->pointer_count) {
        from->pointer_count--;
        bool wanted = hg_str_is(next_item(&from->pointers), symbol);
        size_t offset = next_number(&from->pointers, 10);
        next_item(&from->pointers);
        next_item(&from->pointers);
        if (wanted) {
            *to = synset_at(l, offset);
            return true;
        }
    }
    return false;
}

static hg_str next_lemma(synset *set)
{
    hg_str lemma = {}, marked = next_item(&set->words); /* such as "galore(ip)" */
    next_item(&set->words);
    hg_str_split(&marked, '(', &lemma);
    return lemma;
}

static bool is_common_word(hg_str lemma)
{
    for (size_t i = 0; i < lemma.size; i++)
        if ((lemma.data[i] < 'a' || lemma.data[i] > 'z') && lemma.data[i] != '-')
            return false;
    return lemma.size > 0;
}

/* Whether the set has the lemma in small letters: "cos" is no plural of the symbol "Co". */
static bool has_as_common_word(synset set, hg_str lemma)
{
    for (size_t i = 0; i < set.word_count; i++)
        if (hg_str_equal(next_lemma(&set), lemma))
            return true;
    return false;
}

static void add_words(const lookup *l, synset set)
{
    for (size_t i = 0; i < set.word_count; i++) {
        hg_word_reading other = l->reading;
        other.lemma = next_lemma(&set);
        if (l->relation == HG_LEMMAS && is_single(other.lemma))
            hg_dictionary_add(l->found, hg_word_in_case(l->arena, other.lemma, HG_LOWER_CASE));
        if (l->relation == HG_LEMMAS || !is_common_word(other.lemma) ||
            hg_str_equal(other.lemma, l->reading.lemma))
            continue;
        hg_str word = inflect(l->wordnet, l->arena, other);
        if (word.size)
            hg_dictionary_add(l->found, word);
    }
}

static void add_antonyms(const lookup *l, synset set, bool with_similar)
{
    synset opposite, similar;
    if (set.satellite && follow(l, &set, "&", &similar))
        set = similar;
    while (follow(l, &set, "!", &opposite)) {
        add_words(l, opposite);
        while (with_similar && follow(l, &opposite, "&", &similar))
            add_words(l, similar);
    }
}

static void add_related(const lookup *l)
{
    constexpr size_t LONGEST_SYMBOL = 3;
    bool names_too = l->relation == HG_LEMMAS && l->reading.lemma.size > LONGEST_SYMBOL;
    hg_part part = l->reading.part;
    hg_str line =
        line_at(l->wordnet->index[part], entry_of(l->wordnet, l->reading.lemma)->senses[part]);
    next_item(&line);
    size_t senses = next_number(&line, 10);
    for (size_t skipped = next_number(&line, 10) + 2; skipped && line.data; skipped--)
        next_item(&line);
    for (; senses && line.data; senses--) {
        synset set = synset_at(l, next_number(&line, 10));
        if (l->relation == HG_ANTONYMS || l->relation == HG_OPPOSITES)
            add_antonyms(l, set, l->relation == HG_OPPOSITES);
        else if (names_too || has_as_common_word(set, l->reading.lemma))
            add_words(l, set);
    }
}

void hg_wordnet_related(const hg_wordnet *wordnet, hg_arena *arena, hg_str previous, hg_str word,
                        hg_relation relation, hg_dictionary *found)
{
    hg_word_reading readings[HG_MAX_READINGS];
    size_t count = readings_of(wordnet, arena, word, readings);
    for (size_t i = 0; i < count; i++) {
        lookup l = {wordnet, arena, readings[i], relation, found};
        if (l.reading.form == HG_PAST_FORM && hg_word_among(previous, before_participles))
            l.reading.form = HG_PARTICIPLE;
        add_related(&l);
    }
}
