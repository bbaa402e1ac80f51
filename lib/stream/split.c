#include "stream/split.h"

#include <math.h>

static bool is_count(hg_str text, uint64_t *count)
{
    double number;
    if (!hg_str_to_real(text, &number) || number < 0 || number > HG_MAX_SHARES ||
        number != floor(number))
        return false;
    *count = (uint64_t)number;
    return true;
}

int hg_share_parse(hg_share *share, const char *text, hg_error *err)
{
    hg_str count = hg_str_of(text), index;
    hg_str_split(&count, '/', &index);
    if (!is_count(index, &share->index) || !is_count(count, &share->count) ||
        share->index >= share->count)
        return hg_misuse(err, "\"%s\" is not I/N, with I from 0 to N - 1 and N up to %d", text,
                         HG_MAX_SHARES);
    return 0;
}

static size_t place_of(const hg_str *names, size_t count, hg_str name)
{
    size_t place = 0;
    while (place < count && !hg_str_equal(names[place], name))
        place++;
    return place;
}

static int parse_parts(hg_split *split, hg_str *names, const char *parts, hg_error *err)
{
    double total = 0, size;
    for (hg_str rest = hg_str_of(parts), part, name; hg_str_split(&rest, ',', &part);) {
        hg_str_split(&part, '=', &name);
        name = hg_str_trim(name);
        if (!name.size || !hg_str_to_real(part, &size) || size <= 0 || size > 1e15 ||
            split->count == HG_MAX_PARTS || place_of(names, split->count, name) < split->count)
            return hg_misuse(
                err, "--parts takes up to %d different names with sizes, as in " HG_DEFAULT_PARTS,
                HG_MAX_PARTS);
        names[split->count] = name;
        split->parts[split->count++].end = total += size;
        split->salt = hg_str_hash(name, split->salt);
    }
    for (size_t i = 0; i < split->count; i++)
        split->parts[i].end /= total;
    return 0;
}

int hg_split_by_parts(hg_split *split, const char *wanted, const char *parts, hg_error *err)
{
    *split = (hg_split){};
    hg_str names[HG_MAX_PARTS] = {};
    if (parse_parts(split, names, parts, err) < 0)
        return -1;
    for (hg_str rest = hg_str_of(wanted), name; hg_str_split(&rest, ',', &name);) {
        size_t place = place_of(names, split->count, hg_str_trim(name));
        if (place == split->count)
            return hg_misuse(err, "--split: \"%.*s\" is not one of the parts %s", HG_BRIEF(name),
                             parts);
        split->parts[place].wanted = true;
    }
    return 0;
}

int hg_split_by_fold(hg_split *split, const char *wanted, hg_share fold, hg_error *err)
{
    bool rest = strcmp(wanted, "train") == 0;
    if (!rest && strcmp(wanted, "test") != 0 && strcmp(wanted, "valid") != 0)
        return hg_misuse(err,
                         "with --fold, --split is test or valid (the fold) or train (the rest)");
    double index = (double)fold.index, count = (double)fold.count;
    *split = (hg_split){{{index / count, rest}, {(index + 1) / count, !rest}, {1, rest}},
                        3,
                        hg_str_hash(hg_str_of("fold"), fold.count)};
    return 0;
}

bool hg_split_wants(const hg_split *split, hg_str key)
{
    double point = (double)(hg_str_hash(key, split->salt) >> 11) * 0x1p-53;
    size_t part = 0;
    while (part + 1 < split->count && point >= split->parts[part].end)
        part++;
    return split->parts[part].wanted;
}
