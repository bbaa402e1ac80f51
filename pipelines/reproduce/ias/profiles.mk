# Each profile's defaults, in the order of PROFILES. `full` has no cap that its data sets reach.
IAS_TASKS := sst2 yelp agnews mrpc imdb snli rte mnli qqp qnli
all_ten := $(subst $() ,$(,),$(IAS_TASKS))
by_profile = $(foreach i,1 2 3 4,$(if $(filter $(profile),$(word $(i),$(PROFILES))),$(word $(i),$(1))))

#                                                 small      base             full       smoke
TASKS.default         := $(strip $(call by_profile, $(all_ten) sst2,mrpc,agnews $(all_ten) sst2,mrpc))
ROWS.default          := $(strip $(call by_profile, 8000       3000             1000000    200))
EPOCHS.default        := $(strip $(call by_profile, 2          2                3          2))
RATE.default          := $(strip $(call by_profile, 1e-4       4e-5             2e-5       1e-3))
WORDS.default         := $(strip $(call by_profile, 60         60               10000      20))
POOL.default          := $(strip $(call by_profile, 1500       800              1000000    200))
BUDGET.default        := $(strip $(call by_profile, 60         60               2000       30))
ADVERSARIAL.default   := $(strip $(call by_profile, 400        200              1262       100))
DISP_ROWS.default     := $(strip $(call by_profile, 6000       6000             1000000    100))
FREELB_ROWS.default   := $(strip $(call by_profile, 1280       640              1000000    32))
TAGGER.default := $(if $(filter full,$(profile)),$(ENCODER.default),$(MINILM))
CORRECTOR.default := english

CAPS := ROWS EPOCHS RATE WORDS POOL BUDGET ADVERSARIAL DISP_ROWS FREELB_ROWS
SETTINGS += TASKS TAGGER CORRECTOR $(CAPS)
REQUIRED += TASKS TAGGER CORRECTOR $(CAPS)
