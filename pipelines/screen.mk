## screen      run the guard on every text of a corpus
##
##   DETECTOR=      the OUT of "headgate detector" (required)
##   DATA=          a file of texts (required)
##   OUT=           the folder for screened.hgs (default: headgate-screen)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, GUARD_FLAGS=
##                  more options for rec-import and guard-predict
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run in shards, here or on a cluster: see headgate-scale(7)
SETTINGS += DETECTOR GUARD_FLAGS
REQUIRED := DETECTOR
include pipelines/corpus.mk

all: screened.hgs
	@printf 'The records are in %s\n' "$$PWD/$<"

# This file holds the fingerprints of the model and of the detector's other parts.
.settings/detector-contents: FORCE | .settings
	@state=$$(cksum <"$$DETECTOR$$([[ ! -d $$DETECTOR ]] || echo /guard.safetensors)"); \
	$(UPDATE) <<<"$$state"

screened.hgs: texts.hgs $(call settings,GUARD_FLAGS detector-contents)
	$(call step,Running the guard on each text)
	$(SHARDED) 'guard-predict --detector "$$DETECTOR" $(WITH_THREADS) $$GUARD_FLAGS'
