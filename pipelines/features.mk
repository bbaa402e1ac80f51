## features    find the attention subnetwork of every text of a corpus, and its features
##
##   MODEL=         a model's folder, or its name on the hub (required)
##   DATA=          a file of texts (required)
##   OUT=           the folder for features.hgs (default: headgate-features)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   HEADS=         a file from lw-train; without it the layer-wise features are left out
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, GATE_FLAGS=
##                  more options for rec-import and bert-gate-opt
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run in shards, here or on a cluster: see headgate-scale(7)
SETTINGS += MODEL HEADS GATE_FLAGS
REQUIRED := MODEL
include pipelines/corpus.mk

all: features.hgs
	@printf 'The records are in %s\n' "$$PWD/$<"

.settings/heads-contents: FORCE | .settings
	@state=$(if $(HEADS),$$(cksum <"$$HEADS")); $(UPDATE) <<<"$$state"

features.hgs: texts.hgs $(call settings,MODEL GATE_FLAGS heads-contents)
	$(call step,Finding each text's subnetwork and features)
	$(SHARDED) 'tokenize $(WITH_MODEL) | bert-gate-opt $(WITH_MODEL) $$GATE_FLAGS \
		| flip-features $(WITH_MODEL)$(if $(HEADS), | lw-features $(WITH_MODEL) --heads "$$HEADS")'
