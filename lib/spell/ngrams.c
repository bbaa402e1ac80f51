#include "spell/ngrams.h"

#include <assert.h>
#include <math.h>

constexpr int PHRASES_AT_ONCE = 16;
constexpr float UNIT = 0.001F;
constexpr float DISCOUNT = 0.8F;

/* The entry for words[0..count), or nullptr. */
static hg_gram *find(const hg_ngrams *ngrams, const int32_t *words, size_t count)
{
    hg_gram *gram = &ngrams->grams[0][words[0]];
    for (size_t order = 1; order < count; order++) {
        const uint32_t *range = ngrams->starts[order - 1] + (gram - ngrams->grams[order - 1]);
        size_t left = range[1] - range[0];
        if (!left)
            return nullptr;
        for (gram = ngrams->grams[order] + range[0]; left > 1; left -= left / 2)
            gram += gram[left / 2].word <= words[order] ? left / 2 : 0;
        if (gram->word != words[order])
            return nullptr;
    }
    return gram;
}

float hg_ngrams_log_probability(const hg_ngrams *ngrams, const int32_t *words, size_t count)
{
    size_t length = HG_MIN(count, HG_ORDERS);
    const int32_t *end = words + count;
    int backoffs = 0;
    const hg_gram *gram;
    for (; !(gram = find(ngrams, end - length, length)); length--) {
        assert(length > 1); /* every word has a unigram */
        const hg_gram *history = find(ngrams, end - length, length - 1);
        backoffs += history ? history->log_backoff : 0;
    }
    return UNIT * (float)(backoffs + (end[-1] == HG_OTHER_WORD ? 0 : gram->log_probability));
}

/* A binary search for `word` among the `left` entries from `gram`. */
typedef struct {
    const hg_gram *gram;
    uint32_t left;
    int32_t word;
} probe;

static probe probe_after(const hg_ngrams *ngrams, size_t order, const hg_gram *history,
                         int32_t word)
{
    if (!history || word == HG_OTHER_WORD)
        return (probe){ngrams->grams[0], 0, word};
    const uint32_t *range = ngrams->starts[order] + (history - ngrams->grams[order]);
    return (probe){ngrams->grams[order + 1] + range[0], range[1] - range[0], word};
}

/* Leaves each `gram` at its word, or nullptr. They take their steps in turn. */
static void run_probes(probe *probes, size_t count)
{
    uint8_t open[PHRASES_AT_ONCE * HG_LONGEST_PHRASE] = {};
    size_t opened = 0;
    for (size_t i = 0; i < count; i++) {
        open[opened] = (uint8_t)i;
        opened += probes[i].left > 1;
    }
    for (size_t still; opened; opened = still) {
        still = 0;
        for (size_t i = 0; i < opened; i++) {
            probe *p = probes + (open[still] = open[i]);
            uint32_t half = p->left / 2;
            p->gram += half & -(uint32_t)(p->gram[half].word <= p->word);
            p->left -= half;
            still += p->left > 1;
        }
    }
    for (probe *p = probes; p < probes + count; p++)
        p->gram = p->left && p->gram->word == p->word ? p->gram : nullptr;
}

static void score_together(const hg_ngrams *ngrams, hg_phrase *phrases, size_t count, size_t given)
{
    /* For each word: its phrase, the word before, and the bigram and trigram that end with it. */
    struct {
        hg_phrase *counts_for;
        const hg_gram *before;
        int32_t word;
    } places[PHRASES_AT_ONCE * HG_LONGEST_PHRASE];
    probe pairs[HG_COUNT(places)], triples[HG_COUNT(places)];
    const hg_gram *singles = ngrams->grams[0];
    size_t total = 0;
    for (hg_phrase *p = phrases; p < phrases + count; p++) {
        p->log_probability = 0;
        for (size_t i = 0; i < p->count; i++, total++) {
            places[total].counts_for = i < given ? nullptr : p;
            places[total].before = i ? singles + p->words[i - 1] : nullptr;
            places[total].word = p->words[i];
            pairs[total] = probe_after(ngrams, 0, places[total].before, p->words[i]);
        }
    }
    run_probes(pairs, total);
    for (size_t i = 0; i < total; i++)
        triples[i] =
            probe_after(ngrams, 1, places[i].before ? pairs[i - 1].gram : nullptr, places[i].word);
    run_probes(triples, total);
    for (size_t i = 0; i < total; i++) {
        if (!places[i].counts_for)
            continue;
        const hg_gram *gram = triples[i].gram, *before = places[i].before;
        int sum = !gram && before && pairs[i - 1].gram ? pairs[i - 1].gram->log_backoff : 0;
        gram = gram ? gram : pairs[i].gram;
        sum += !gram && before ? before->log_backoff : 0;
        if (places[i].word != HG_OTHER_WORD)
            sum += (gram ? gram : singles + places[i].word)->log_probability;
        places[i].counts_for->log_probability += UNIT * (float)sum;
    }
}

void hg_ngrams_score(const hg_ngrams *ngrams, hg_phrase *phrases, size_t count, size_t given)
{
    for (size_t first = 0; first < count; first += PHRASES_AT_ONCE)
        score_together(ngrams, phrases + first, HG_MIN(count - first, PHRASES_AT_ONCE), given);
}

bool hg_ngrams_are_sound(const hg_ngrams *ngrams)
{
    bool sound = ngrams->counts[0] >= HG_MARK_WORDS;
    for (size_t order = 0; order + 1 < HG_ORDERS; order++) {
        const uint32_t *starts = ngrams->starts[order];
        uint32_t descents = starts[0];
        for (size_t i = 0; i < ngrams->counts[order]; i++)
            descents |= starts[i] > starts[i + 1];
        sound &= !descents && starts[ngrams->counts[order]] == ngrams->counts[order + 1];
    }
    return sound;
}

static int compare_words(const int32_t *a, const int32_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static int by_words_then_likeliest(const void *left, const void *right)
{
    const hg_listed_gram *a = left, *b = right;
    int order = compare_words(a->words, b->words, HG_ORDERS);
    return order ? order : HG_ORDER(b->log_probability, a->log_probability);
}

static void sort_order(hg_gram_list *list, size_t order)
{
    if (list->orders[order].count)
        qsort(list->orders[order].items, list->orders[order].count, sizeof(hg_listed_gram),
              by_words_then_likeliest);
}

static int16_t in_units(double logarithm)
{
    return (int16_t)lrint(fmin(fmax(logarithm / UNIT, INT16_MIN), INT16_MAX));
}

/* Of equal n-grams the likeliest stays. One whose history is not listed is left out. */
static hg_ngrams table_of(hg_gram_list *list, size_t words)
{
    hg_ngrams table = {.grams = {hg_alloc(words, sizeof(hg_gram))}, .counts = {words}};
    for (size_t word = 0; word < words; word++)
        table.grams[0][word] = (hg_gram){(int32_t)word, INT16_MIN, 0};
    for (size_t order = 0; order < HG_ORDERS; order++) {
        sort_order(list, order);
        const hg_listed_gram *items = list->orders[order].items;
        uint32_t *starts = nullptr;
        if (order) {
            table.grams[order] = hg_alloc(list->orders[order].count + 1, sizeof(hg_gram));
            starts = table.starts[order - 1] =
                hg_alloc(table.counts[order - 1] + 1, sizeof *starts);
        }
        for (size_t i = 0; i < list->orders[order].count; i++) {
            const hg_gram *history = order ? find(&table, items[i].words, order) : nullptr;
            if ((order && !history) ||
                (i && compare_words(items[i].words, items[i - 1].words, HG_ORDERS) == 0))
                continue;
            if (order)
                starts[history - table.grams[order - 1] + 1]++;
            table.grams[order][order ? table.counts[order]++ : (size_t)items[i].words[0]] =
                (hg_gram){items[i].words[order], in_units(items[i].log_probability),
                          in_units(items[i].log_backoff)};
        }
        for (size_t i = 0; order && i < table.counts[order - 1]; i++)
            starts[i + 1] += starts[i];
    }
    return table;
}

/* Where the n-grams that share the first `count` words of items[first] end. */
static size_t run_end(const hg_listed_gram *items, size_t first, size_t total, size_t count)
{
    size_t end = first + 1;
    while (end < total && compare_words(items[end].words, items[first].words, count) == 0)
        end++;
    return end;
}

/* Gives each history what its n-grams leave of the probability. `list` is sorted. */
static void set_backoffs(hg_ngrams *table, const hg_gram_list *list)
{
    const double least = 0.002; /* below this, rounding would decide */
    for (size_t order = 1; order < HG_ORDERS; order++) {
        const hg_listed_gram *items = list->orders[order].items;
        for (size_t first = 0, end; first < list->orders[order].count; first = end) {
            end = run_end(items, first, list->orders[order].count, order);
            double left = 1, left_below = 1;
            for (size_t i = first; i < end; i++) {
                left -= expf(items[i].log_probability);
                left_below -= expf(hg_ngrams_log_probability(table, items[i].words + 1, order));
            }
            hg_gram *history = find(table, items[first].words, order);
            if (history)
                history->log_backoff = in_units(log(fmax(left, least) / fmax(left_below, least)));
        }
    }
}

static void list_occurrences(hg_gram_list *list, const hg_corpus *corpus, const int32_t *words)
{
    for (size_t sentence = 0; sentence < corpus->ends.count; sentence++) {
        int32_t last[HG_ORDERS] = {[HG_ORDERS - 1] = HG_SENTENCE_START};
        size_t end = corpus->ends.items[sentence];
        for (size_t at = hg_sentence_begin(corpus, sentence); at <= end; at++) {
            memmove(last, last + 1, (HG_ORDERS - 1) * sizeof *last);
            last[HG_ORDERS - 1] = at < end ? words[corpus->words.items[at]] : HG_SENTENCE_END;
            for (size_t n = 1; n <= HG_ORDERS && last[HG_ORDERS - n] != HG_OTHER_WORD; n++) {
                hg_listed_gram gram = {};
                memcpy(gram.words, last + HG_ORDERS - n, n * sizeof *last);
                hg_push(&list->orders[n - 1], gram);
            }
        }
    }
}

/* Turns one history's occurrences into distinct n-grams at `into`. Returns their number. */
static size_t estimate(const hg_listed_gram *items, size_t total, size_t order,
                       const hg_ngrams *shorter, hg_listed_gram *into)
{
    size_t kinds = 0, count = 0;
    for (size_t at = 0; at < total; at = run_end(items, at, total, HG_ORDERS))
        kinds++;
    for (size_t at = 0, end; at < total; at = end) {
        end = run_end(items, at, total, HG_ORDERS);
        hg_listed_gram gram = items[at];
        float below = order ? expf(hg_ngrams_log_probability(shorter, gram.words + 1, order))
                            : 1 / (float)kinds;
        float share = (float)(end - at) - DISCOUNT + DISCOUNT * (float)kinds * below;
        gram.log_probability = logf(share / (float)total);
        into[count++] = gram;
    }
    return count;
}

void hg_gram_list_count(hg_gram_list *list, const hg_corpus *corpus, const int32_t *words)
{
    size_t vocabulary = HG_MARK_WORDS;
    for (size_t type = 0; type < corpus->counts.count; type++)
        vocabulary = HG_MAX(vocabulary, (size_t)words[type] + 1);
    hg_gram_list seen = {};
    list_occurrences(&seen, corpus, words);
    for (size_t order = 0; order < HG_ORDERS; order++) {
        hg_ngrams shorter = table_of(list, vocabulary);
        sort_order(&seen, order);
        hg_listed_gram *items = seen.orders[order].items;
        size_t total = seen.orders[order].count, count = 0;
        for (size_t first = 0, end; first < total; first = end) {
            end = run_end(items, first, total, order);
            count += estimate(items + first, end - first, order, &shorter, items + count);
        }
        seen.orders[order].count = count;
        list->orders[order] = seen.orders[order];
        hg_ngrams_free(&shorter);
    }
    hg_ngrams table = table_of(list, vocabulary);
    set_backoffs(&table, list);
    hg_gram_list_of(list, &table);
    hg_ngrams_free(&table);
}

static void list_from(hg_gram_list *list, const hg_ngrams *ngrams, hg_listed_gram listed,
                      size_t order, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        hg_gram gram = ngrams->grams[order][i];
        listed.words[order] = order ? gram.word : (int32_t)i;
        listed.log_probability = UNIT * (float)gram.log_probability;
        listed.log_backoff = UNIT * (float)gram.log_backoff;
        if ((uint32_t)listed.words[order] >= ngrams->counts[0])
            continue;
        hg_push(&list->orders[order], listed);
        if (order + 1 < HG_ORDERS)
            list_from(list, ngrams, listed, order + 1, ngrams->starts[order][i],
                      ngrams->starts[order][i + 1]);
    }
}

void hg_gram_list_of(hg_gram_list *list, const hg_ngrams *ngrams)
{
    for (size_t order = 0; order < HG_ORDERS; order++)
        list->orders[order].count = 0;
    list_from(list, ngrams, (hg_listed_gram){}, 0, 0, ngrams->counts[0]);
}

void hg_gram_list_free(hg_gram_list *list)
{
    for (size_t order = 0; order < HG_ORDERS; order++)
        free(list->orders[order].items);
    *list = (hg_gram_list){};
}

hg_ngrams hg_ngrams_mix(hg_gram_list *lists, size_t count, size_t words)
{
    hg_ngrams *parts = hg_alloc(count, sizeof *parts);
    hg_gram_list all = {};
    double weights = 0;
    for (size_t part = 0; part < count; part++) {
        parts[part] = table_of(&lists[part], words);
        weights += lists[part].weight;
        for (size_t order = 0; order < HG_ORDERS; order++)
            for (size_t i = 0; i < lists[part].orders[order].count; i++)
                hg_push(&all.orders[order], lists[part].orders[order].items[i]);
    }
    hg_ngrams mixture = table_of(&all, words);
    hg_gram_list_of(&all, &mixture); /* each n-gram once */
    hg_ngrams_free(&mixture);
    for (size_t order = 0; order < HG_ORDERS; order++)
        for (size_t i = 0; i < all.orders[order].count; i++) {
            hg_listed_gram *gram = &all.orders[order].items[i];
            double sum = 0;
            for (size_t part = 0; part < count; part++)
                sum += lists[part].weight *
                       expf(hg_ngrams_log_probability(&parts[part], gram->words, order + 1));
            gram->log_probability = (float)log(sum / weights);
            gram->log_backoff = 0;
        }
    mixture = table_of(&all, words);
    set_backoffs(&mixture, &all);
    hg_gram_list_free(&all);
    for (size_t part = 0; part < count; part++)
        hg_ngrams_free(&parts[part]);
    free(parts);
    return mixture;
}

void hg_ngrams_free(hg_ngrams *ngrams)
{
    for (size_t order = 0; order < HG_ORDERS; order++)
        free(ngrams->grams[order]);
    for (size_t order = 0; order + 1 < HG_ORDERS; order++)
        free(ngrams->starts[order]);
}
