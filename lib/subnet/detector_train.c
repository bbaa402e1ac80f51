#include "subnet/detector.h"

#include <inttypes.h>

#include "stream/reader.h"
#include "subnet/cutmix.h"

/* One source in 8 is the valid split's share of the train and valid splits together. */
constexpr int SET_ASIDE_ONE_IN = 8;
constexpr int SET_ASIDE_SEED = 0x7a11d;

typedef struct {
    hg_reader *reader;
    hg_examples examples;
} part;

/* A mixed label weighs the stretches of one set of features, and is wrong for any other. */
static int check_mixed(const hg_features *features, hg_str mixed, hg_error *err)
{
    hg_features theirs = {};
    bool same = hg_features_name(&theirs, mixed, err) == 0 && theirs.count == features->count;
    for (size_t i = 0; same && i < theirs.count; i++)
        same = hg_dictionary_find(&features->names, hg_str_of(theirs.items[i].name)) >= 0;
    hg_features_free(&theirs);
    return same
               ? 0
               : hg_fail(err, "cutmix weighted its labels over %.*s: give both the same --features",
                         HG_BRIEF(mixed));
}

static int choose_features(hg_features *features, const char *given, const hg_header *header,
                           hg_error *err)
{
    hg_str mixed = hg_cutmix_noted(header), usual = hg_str_of(HG_PAPER_FEATURES);
    if (hg_features_name(features, given ? hg_str_of(given) : mixed.size ? mixed : usual, err) < 0)
        return hg_context(err, "--features");
    hg_features_adopt(features, header);
    return mixed.size ? check_mixed(features, mixed, err) : 0;
}

static bool has_both_classes(const hg_examples *examples)
{
    double share = hg_examples_attack_share(examples);
    return share > 0 && share < 1;
}

static int read_part(part *p, hg_features *features, const char *name, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(p->reader, nullptr, &rec, err)) > 0)
        if (hg_examples_add(&p->examples, features, rec, err) < 0)
            return hg_reader_blame(p->reader, rec, err);
    if (got < 0)
        return -1;
    if (hg_reader_skipped(p->reader))
        hg_notice("left out %" PRIu64 " error records of the %s stream",
                  hg_reader_skipped(p->reader), name);
    if (!p->examples.list.count)
        return hg_fail(err, "the %s stream has no records", name);
    if (!has_both_classes(&p->examples))
        return hg_fail(err, "the %s stream needs both originals and attacks, and has only %s", name,
                       p->examples.list.items[0].label > 0 ? "attacks" : "originals");
    return 0;
}

static bool is_set_aside(hg_str sources)
{
    while (sources.size)
        if (hg_str_hash(hg_value_skip(&sources), SET_ASIDE_SEED) % SET_ASIDE_ONE_IN == 0)
            return true;
    return false;
}

/* Mixed examples that hold a piece of a validation source go to neither side. */
static void set_aside(hg_examples *train, hg_examples *valid, size_t width)
{
    hg_examples kept = {};
    for (size_t i = 0; i < train->list.count; i++) {
        hg_examples_entry example = train->list.items[i];
        bool aside = is_set_aside(example.sources);
        if (!aside || !example.mixed)
            hg_examples_push(aside ? valid : &kept, example, train->vectors.items + i * width,
                             width);
    }
    if (has_both_classes(&kept) && has_both_classes(valid)) {
        hg_examples_free(train);
        *train = kept;
    } else {
        hg_notice("too few sources to set some aside, so training will not stop early");
        hg_examples_free(&kept);
        hg_examples_free(valid);
    }
}

static void warn_of_overlap(const hg_examples *train, const hg_examples *valid)
{
    hg_dictionary seen = {};
    for (size_t i = 0; i < train->list.count; i++)
        hg_dictionary_add(&seen, train->list.items[i].sources);
    size_t shared = 0;
    for (size_t i = 0; i < valid->list.count; i++)
        shared += hg_dictionary_find(&seen, valid->list.items[i].sources) >= 0;
    if (shared)
        hg_notice(
            "warning: %zu validation records share a source with training records: divide them "
            "with rec-select --split",
            shared);
    hg_dictionary_free(&seen);
}

static int gather(hg_features *features, const hg_detector_settings *settings, part *train,
                  part *valid, hg_error *err)
{
    if (settings->valid && strcmp(settings->valid, "-") == 0)
        return hg_misuse(err, "--valid: standard input carries the training stream");
    if (!(train->reader = hg_reader_open(nullptr, err)) ||
        choose_features(features, settings->features, hg_reader_header(train->reader), err) < 0)
        return -1;
    if (settings->valid) {
        if (!(valid->reader = hg_reader_open(settings->valid, err)))
            return -1;
        if (hg_features_expect(features, hg_reader_header(valid->reader), "the training stream",
                               err) < 0)
            return hg_context(err, "%s", settings->valid);
    }
    if (read_part(train, features, "training", err) < 0 ||
        (valid->reader && read_part(valid, features, "validation", err) < 0))
        return -1;
    if (valid->reader)
        warn_of_overlap(&train->examples, &valid->examples);
    else
        set_aside(&train->examples, &valid->examples, features->width);
    return 0;
}

static void report(const hg_detector *detector, const hg_examples *valid, hg_fit_result result)
{
    double totals[2] = {}, flagged[2] = {};
    hg_advnet_pass *pass = hg_advnet_pass_new(&detector->net);
    for (size_t i = 0; i < valid->list.count; i++) {
        float score = hg_advnet_score(pass, valid->vectors.items + i * detector->net.width);
        bool attack = valid->list.items[i].label >= 0.5F;
        totals[attack]++;
        flagged[attack] += score >= detector->threshold;
    }
    hg_advnet_pass_free(pass);
    hg_notice("kept epoch %zu of %zu: validation loss %.4f; flags %.0f of %.0f attacks and %.0f of "
              "%.0f originals",
              result.best_epoch, result.epochs, result.loss, flagged[1], totals[1], flagged[0],
              totals[0]);
}

int hg_detector_train(hg_detector *detector, const hg_detector_settings *settings,
                      const hg_job *job, hg_error *err)
{
    part train = {}, valid = {};
    hg_fit_result result;
    detector->threshold = 0.5; /* under balanced classes, the best for balanced accuracy */
    int rc = gather(&detector->features, settings, &train, &valid, err);
    if (rc == 0) {
        hg_advnet_shape(&detector->net, detector->features.width);
        rc = hg_advnet_fit(&detector->net, &train.examples, &valid.examples, &settings->fit, job,
                           &result, err);
    }
    if (rc == 0 && valid.examples.list.count)
        report(detector, &valid.examples, result);
    hg_reader_free(train.reader);
    hg_reader_free(valid.reader);
    hg_examples_free(&train.examples);
    hg_examples_free(&valid.examples);
    return rc;
}
