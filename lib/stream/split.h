/* Parts and folds of a corpus. A record's place follows from its key alone, never from a seed. */
#ifndef HG_STREAM_SPLIT_H
#define HG_STREAM_SPLIT_H

#include "base/error.h"
#include "base/str.h"

#define HG_DEFAULT_PARTS "train=70,valid=10,test=20"

constexpr int HG_MAX_PARTS = 64;
constexpr int HG_MAX_SHARES = 1000000;

/* Number `index`, from 0, of `count`: a shard or a fold. */
typedef struct {
    uint64_t index, count;
} hg_share;

/* "I/N". */
[[nodiscard]] int hg_share_parse(hg_share *share, const char *text, hg_error *err);

/* Intervals of [0, 1), into which keys hash. */
typedef struct {
    struct {
        double end;
        bool wanted;
    } parts[HG_MAX_PARTS];
    size_t count;
    uint64_t salt;
} hg_split;

/* `wanted` is "A,B" out of `parts`, which is "A=70,B=30". Cuts with other names are independent, so
 * a part can be cut again. */
[[nodiscard]] int hg_split_by_parts(hg_split *split, const char *wanted, const char *parts,
                                    hg_error *err);
/* `wanted` is "test" or "valid" for the fold, or "train" for all the other folds. */
[[nodiscard]] int hg_split_by_fold(hg_split *split, const char *wanted, hg_share fold,
                                   hg_error *err);
bool hg_split_wants(const hg_split *split, hg_str key);

#endif
