/* An attacker who sees the guard. */
#ifndef HG_ATTACK_GUARDED_VICTIM_H
#define HG_ATTACK_GUARDED_VICTIM_H

#include "attack/victim.h"

/* `wrapped` behind the guard at `path`: a query that fools it is no success while it is flagged.
 * Takes `wrapped` over, and frees it on failure too. A model's name stands in for the one that the
 * guard names. nullptr on failure. */
[[nodiscard]] hg_victim *hg_guarded_victim_open(hg_victim *wrapped, const char *path,
                                                const hg_model_request *model, hg_error *err);

#endif
