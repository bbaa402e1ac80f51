/* Single attacks picked from a stream as it passes, and kept as HTML. Start it zeroed. */
#ifndef HG_REPORT_GALLERY_H
#define HG_REPORT_GALLERY_H

#include "base/dictionary.h"
#include "stream/labels.h"

typedef struct {
    size_t each; /* the caller sets how many to show of each attack */
    hg_buffer html;

    hg_dictionary attacks, inputs;
    HG_VECTOR(size_t) shown;  /* by attack */
    HG_VECTOR(int32_t) masks; /* by input: the originals' */
    size_t mask_size;
} hg_gallery;

/* Takes the first successes of each attack, no two on one input, as rows of a table. */
void hg_gallery_offer_edits(hg_gallery *gallery, hg_labels labels, const hg_record *rec);
/* Takes those whose original has passed before them, as figures of both gate masks. */
void hg_gallery_offer_masks(hg_gallery *gallery, hg_header *header, const hg_record *rec);
void hg_gallery_free(hg_gallery *gallery);

#endif
