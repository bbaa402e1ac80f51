/* Published detectors, each as one score that is higher for more suspect text. */
#ifndef HG_GUARD_BASELINES_H
#define HG_GUARD_BASELINES_H

#include "guard/signals.h"

/* Once the classifier and the profile are open. */
[[nodiscard]] int hg_substitutes_open(hg_guard_models *models, hg_error *err);

hg_measure_signal hg_measure_fgws, hg_measure_nws, hg_measure_disp, hg_measure_freelb;

#endif
