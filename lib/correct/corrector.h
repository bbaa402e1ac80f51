/* Corrects the spelling of texts, with whichever kind of corrector a file holds. */
#ifndef HG_CORRECT_CORRECTOR_H
#define HG_CORRECT_CORRECTOR_H

#include "base/fingerprint.h"
#include "compute/compute.h"
#include "nn/tensors.h"

/* As a path: the general English corrector that `make corrector` builds. */
#define HG_DEFAULT_CORRECTOR "english"

/* Raised whenever the same corrector file may give other corrections than it did. */
constexpr int HG_CORRECTOR_ALGORITHM = 2;

/* What a network writes for a word that it calls unknown. */
typedef enum : int { HG_PASS_THROUGH, HG_NEUTRAL, HG_BACKGROUND } hg_backoff;

typedef struct {
    const char *path;       /* nullptr for the default */
    const char *keep;       /* a file of words never to change, or nullptr */
    double confidence;      /* the careful corrector's; 0 for its default */
    hg_backoff backoff;     /* a network's */
    const char *background; /* the network that HG_BACKGROUND asks */
    bool fp32;
} hg_corrector_request;

static inline bool hg_corrector_is_tuned(const hg_corrector_request *request)
{
    return request->keep || request->confidence > 0 || request->backoff || request->background;
}

typedef struct {
    size_t offset; /* in bytes, in the text as it came */
    hg_str before, after;
    float confidence; /* that `after` is right; always 1 from a network */
} hg_correction;

typedef struct {
    hg_str text;                /* the very string that came, if nothing changed */
    hg_correction *corrections; /* in order; they do not overlap */
    size_t count;
    size_t unknown; /* how many words it did not know */
} hg_corrected;

/* Never changes once loaded, so any number of threads may share it. */
typedef struct hg_corrector hg_corrector;
/* One thread's working memory. */
typedef struct hg_correcting hg_correcting;

/* nullptr on failure. */
[[nodiscard]] hg_corrector *hg_corrector_load(const hg_corrector_request *request, hg_error *err);
/* Of the corrector's own file. */
hg_fingerprint hg_corrector_fingerprint(const hg_corrector *corrector);
/* Accepts nullptr. */
void hg_corrector_free(hg_corrector *corrector);
/* Opens a corrector's file, by path or as HG_DEFAULT_CORRECTOR. nullptr on failure. */
[[nodiscard]] hg_tensor_file *hg_corrector_file(const char *path, hg_error *err);

hg_correcting *hg_correcting_new(const hg_corrector *corrector);
/* Texts are valid UTF-8; a nullptr string gives one. Each result depends on its text alone, borrows
 * from it, and lasts as long as `arena`. Networks are faster on many texts at once. */
void hg_correct(hg_correcting *correcting, const hg_str *texts, size_t count, hg_arena *arena,
                hg_corrected *results);
/* Accepts nullptr. */
void hg_correcting_free(hg_correcting *correcting);

#endif
