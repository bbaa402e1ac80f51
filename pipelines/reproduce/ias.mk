## reproduce ias  the tables and figures of "Input-specific Attention Subnetworks" (Biju et al. 2022)
##
##   PROFILE=      small, base, full or smoke: the defaults of the settings below (default: small)
##   OUT=          the folder for the work, with the results in results/ (default: headgate-ias)
##   DATA_DIR=     local copies of the data sets: see headgate-tasks(5) (default: download them)
##   MIRROR=       a server that stands in for the data sets' hosts
##   TASKS=        which of sst2,yelp,agnews,mrpc,imdb,snli,rte,mnli,qqp,qnli to run
##   ENCODER=      the pretrained model that each task's classifier starts from
##   TAGGER=       the one that DISP starts from, and that measures similarity for textfooler
##   ROWS=, EPOCHS=, RATE=
##                 most rows, passes and learning rate of each classifier's training
##   WORDS=        cut each text to this many words
##   POOL=         most held-out texts to classify; those that it gets right are attacked
##   BUDGET=       most queries for one attack on one text
##   ADVERSARIAL=  stop attacking a task at this many successes
##   DISP_ROWS=, FREELB_ROWS=
##                 most rows to train those baselines on
##   CORRECTOR=    for the default detector, as scrnn-correct names it (default: english)
##   THREADS=      threads for each filter (default: one a core)
##
## Targets: table-1 to table-6, figure-1, figure-3 to figure-9, variations, claims,
## deviations, and each task's name.
include pipelines/reproduce/common.mk
include pipelines/reproduce/ias/profiles.mk
include pipelines/reproduce/data.mk
include pipelines/repair.mk
include pipelines/baselines.mk

include pipelines/reproduce/ias/victims.mk
include pipelines/reproduce/ias/features.mk
include pipelines/reproduce/ias/detectors.mk
include pipelines/reproduce/ias/results.mk
include pipelines/reproduce/ias/figures.mk

all: $(TABLES) $(FIGURES)
