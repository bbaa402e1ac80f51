## comparison  the detectors side by side on SST-2: the tables of headgate-results(7)
##
##   MODEL=      a sentiment model trained on SST-2's training sentences (required)
##   DATA_DIR=   the folder of the data sets that headgate-results(7) lists (required)
##   OUT=        the folder for the results (default: headgate-comparison)
##   BUDGET=     most queries for one attack on one text (default: 50)
##   SIXTEENTHS= how many sixteenths of the main texts to attack (default: 5)
##   SET_SIZE=   most texts in each further set (default: 200)
##   FPR=        the false-alarm rate that the final detector is calibrated to (default: 0.01)
##   TAGGER=     the encoder that DISP starts from (default: sentence-transformers/all-MiniLM-L6-v2)
##   CORRECTOR=  as scrnn-correct names it (default: english)
##   THREADS=    threads for each filter (default: one a core)
SETTINGS += MODEL DATA_DIR BUDGET SIXTEENTHS SET_SIZE FPR TAGGER CORRECTOR THREADS
REQUIRED := MODEL DATA_DIR BUDGET SIXTEENTHS SET_SIZE FPR TAGGER CORRECTOR
BUDGET.default ?= 50
SIXTEENTHS.default ?= 5
SET_SIZE.default ?= 200
FPR.default ?= 0.01
TAGGER.default ?= sentence-transformers/all-MiniLM-L6-v2
CORRECTOR.default ?= english
ALSO_WRITES := %.timed.hgs %.run.hgs
include pipelines/common.mk
include pipelines/repair.mk
include pipelines/edit.mk
include pipelines/baselines.mk
.PRECIOUS: sst-%.hgs fold-%.train.hgs fold-%.test.hgs unseen-%.train.hgs unseen-%.valid.hgs \
	unseen-%.test.hgs %.won.hgs %.deep.hgs %.signals.hgs %.all.hgs %.valid.hgs \
	%.guard.safetensors %.advnet.safetensors

include pipelines/comparison/texts.mk
include pipelines/comparison/scores.mk
include pipelines/comparison/tables.mk
