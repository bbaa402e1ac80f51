/* What an audit found, and its three renderings. Every figure comes from lib/eval. */
#ifndef HG_REPORT_REPORT_H
#define HG_REPORT_REPORT_H

#include "eval/eval.h"
#include "report/gallery.h"

/* The attacks come on stdin. Each other stream is optional. */
typedef struct {
    const char *repaired, *scored, *valid;
    size_t examples; /* of each attack */
    hg_bootstrap bootstrap;
} hg_report_settings;

typedef enum {
    HG_REPORT_ATTACKS,
    HG_REPORT_BY_CLASS,
    HG_REPORT_BY_LENGTH,
    HG_REPORT_REPAIR,    /* accuracy by attack, with "none" for the clean texts */
    HG_REPORT_RESTORED,  /* the same for all attacks together, as the group "1" */
    HG_REPORT_DETECTION, /* by attack */
    HG_REPORT_PARTS,
} hg_report_part;

/* Start it zeroed, and free it after a failure too. */
typedef struct {
    hg_results parts[HG_REPORT_PARTS]; /* one that the streams cannot give has no columns */
    hg_gallery edits, masks;
    hg_buffer commands; /* the stages behind the attacks, a line each */
    hg_buffer model;
} hg_report;

[[nodiscard]] int hg_report_gather(const hg_report_settings *settings, hg_report *report,
                                   hg_error *err);
void hg_report_free(hg_report *report);

/* nullptr if there is none. A nullptr group is all records, and a nullptr name is any. */
const hg_column *hg_report_column(const hg_report *report, hg_report_part part, const char *group,
                                  const char *name);
/* Over all attacks that keep the meaning, or nullptr if there are none. */
const hg_column *hg_report_worst_case(const hg_report *report);
/* Fails if accuracy in the worst case is under `least`, or says nothing. Without labels, the
 * share of texts that withstood every attack stands in for it. Undecided texts count against both.
 */
[[nodiscard]] int hg_report_check(const hg_report *report, double least, hg_error *err);

void hg_report_html(const hg_report *report, const char *title, hg_buffer *out);
void hg_report_json(const hg_report *report, hg_buffer *out);
void hg_report_text(const hg_report *report, hg_buffer *out);

#endif
