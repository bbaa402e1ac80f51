## reproduce mtdnn   typos against MT-DNN, alone and behind a spelling corrector
##
## Targets: table-1 (accuracy), table-2 (examples of swaps), table-3 (examples that the corrector
## did not save), and all, which adds results/README.md with a verdict on each claim. The target
## training stops when the classifiers and correctors are made.
##
##   PROFILE=       small (default), base, full (the paper's settings) or smoke: the defaults below
##   OUT=           the output folder (default: headgate-mtdnn)
##   ENCODER=       the pretrained model
##   DATA_DIR=      local data sets, in place of the downloads: see headgate-tasks(5)
##   MIRROR=        a server to download from, in place of the public ones
##   CORRECTOR=     the corrector that is set beside the paper's (default: english)
##   THREADS=       threads for each filter (default: one a core)
##
## An empty cap keeps all rows.                                 small   base   full
##   GLUE_ROWS=     training rows of each GLUE task              1000   2000    all
##   MNLI_ROWS=     but of MNLI                                 10000  12000    all
##   TRAIN_ROWS=    of SNLI, and of SciTail                      8000  12000    all
##   VALID_ROWS=    pairs that pick their best epoch              500   1000    all
##   PTB_ROWS=      sentences of the Penn Treebank                all    all    all
##   TEST_ROWS=     pairs for clean and random cells             2000   2000    all
##   WORST_ROWS=    those of them that are searched               300    300    all
##   PLACES=        places a word for searched typos (0: all)       1      1      0
##   MAX_LENGTH=    tokens of a training text                     128    128    512
##   LEARNING_RATE= of Adamax                                    3e-4   1e-4   5e-5
##   GLUE_EPOCHS=   of multi-task training                          2      2      5
##   EPOCHS=        on SNLI, and on SciTail                         3      3      5
##   SCRNN_EPOCHS=  of the ScRNN on the Treebank                    2      3      5
##   TUNING_EPOCHS= and then on a task's training text              5      5      5
##   SCRNN_UNITS=   of its LSTM                                   650    650    650
include pipelines/reproduce/common.mk

cap = $(filter-out all,$(call by_profile,$(1)))
GLUE_ROWS.default := $(call cap,1000 2000 all 20)
MNLI_ROWS.default := $(call cap,10000 12000 all 20)
TRAIN_ROWS.default := $(call cap,8000 12000 all 150)
VALID_ROWS.default := $(call cap,500 1000 all 20)
PTB_ROWS.default := $(call cap,all all all 150)
TEST_ROWS.default := $(call cap,2000 2000 all 40)
WORST_ROWS.default := $(call cap,300 300 all 10)
PLACES.default := $(call by_profile,1 1 0 1)
MAX_LENGTH.default := $(call by_profile,128 128 512 48)
LEARNING_RATE.default := $(call by_profile,3e-4 1e-4 5e-5 5e-3)
GLUE_EPOCHS.default := $(call by_profile,2 2 5 1)
EPOCHS.default := $(call by_profile,3 3 5 5)
SCRNN_EPOCHS.default := $(call by_profile,2 3 5 2)
TUNING_EPOCHS.default := $(call by_profile,5 5 5 2)
SCRNN_UNITS.default := $(call by_profile,650 650 650 32)
CORRECTOR.default := english
CAPS := GLUE_ROWS MNLI_ROWS TRAIN_ROWS VALID_ROWS PTB_ROWS TEST_ROWS WORST_ROWS
NUMBERS := PLACES MAX_LENGTH LEARNING_RATE GLUE_EPOCHS EPOCHS SCRNN_EPOCHS TUNING_EPOCHS SCRNN_UNITS
SETTINGS += $(CAPS) $(NUMBERS) CORRECTOR
REQUIRED += $(NUMBERS) CORRECTOR
include pipelines/reproduce/data.mk

TASKS := snli scitail
# $(call at_most,CAP) filters a stream.
at_most = rec-select $(if $($(1)),--sample "$$$(1)")
# $(call with,MODULE,FILTER) is a program for jq.
with = -L "$(SCRIPTS)" 'include "mtdnn/$(1)"; $(2)'

include $(addprefix pipelines/reproduce/mtdnn/,train.mk attack.mk results.mk)
