# Each profile's defaults, in the order of PROFILES. `full` has no cap that its data sets reach.
IAS_TASKS := sst2 yelp agnews mrpc imdb snli rte mnli qqp qnli
commas = $(subst $() ,$(,),$(strip $(1)))
all_ten := $(call commas,$(IAS_TASKS))

#                 small      base             full       smoke
TASKS.by       := $(all_ten) sst2,mrpc,agnews $(all_ten) sst2,mrpc
ROWS.by        := 8000       3000             1000000    200
EPOCHS.by      := 2          2                3          2
RATE.by        := 1e-4       4e-5             2e-5       1e-3
WORDS.by       := 60         60               10000      20
POOL.by        := 1500       800              1000000    200
BUDGET.by      := 60         60               2000       30
ADVERSARIAL.by := 400        200              1262       60
DISP_ROWS.by   := 6000       6000             1000000    100
FREELB_ROWS.by := 1280       640              1000000    32
TAGGER.default := $(if $(filter full,$(profile)),$(ENCODER.default),$(MINILM))
CORRECTOR.default := english

CAPS := ROWS EPOCHS RATE WORDS POOL BUDGET ADVERSARIAL DISP_ROWS FREELB_ROWS
$(foreach name,TASKS $(CAPS),$(eval $(name).default := $(call by_profile,$($(name).by))))
SETTINGS += TASKS TAGGER CORRECTOR $(CAPS)
REQUIRED += TASKS TAGGER CORRECTOR $(CAPS)
