## attack      attack a model on every text of a corpus
##
##   MODEL=         a model's folder, or its name on the hub (required)
##   DATA=          a file of texts, with or without labels (required)
##   OUT=           the folder for attacks.hgs (default: headgate-attack)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   ATTACKS=       as perturb --list names them (default: char-swap,synonym)
##   BUDGET=        most queries for one attack on one text (default: 100)
##   SEED=          seed of the attacks (default: 1)
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, ATTACK_FLAGS=
##                  more options for rec-import and perturb
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run in shards, here or on a cluster: see headgate-scale(7)
SETTINGS += MODEL ATTACKS BUDGET SEED ATTACK_FLAGS
REQUIRED := MODEL ATTACKS BUDGET SEED
ATTACKS.default := char-swap,synonym
BUDGET.default := 100
SEED.default := 1
include pipelines/corpus.mk

all: attacks.hgs
	@printf 'The records are in %s\n' "$$PWD/$<"

attacks.hgs: texts.hgs $(call settings,MODEL ATTACKS BUDGET SEED ATTACK_FLAGS)
	$(call step,Attacking the model)
	$(SHARDED) 'perturb $(WITH_MODEL) --attack "$$ATTACKS" --budget "$$BUDGET" --seed "$$SEED" \
		$$ATTACK_FLAGS'
