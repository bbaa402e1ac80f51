## detection   attack a model on your texts, train a detector and measure it on held-out ones
##
##   MODEL=         a model's folder, or its name on the hub (required)
##   DATA=          a file of texts, with or without labels (required)
##   OUT=           the folder for the results (default: headgate-detection)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   SAMPLE=        use this many texts, drawn at random (default: all)
##   ATTACKS=       as perturb --list names them (default: char-swap,synonym)
##   BUDGET=        most queries for one attack on one text (default: 100)
##   SEED=          seed of the sample, the attacks and the training (default: 1)
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, ATTACK_FLAGS=, GATE_FLAGS=, CUTMIX_FLAGS=, TRAIN_FLAGS=
##                  more options for rec-import, perturb, bert-gate-opt, cutmix and advnet-train
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run the attacks and the features in shards: see headgate-scale(7)
SETTINGS += MODEL DATA TEXT LABEL SAMPLE ATTACKS BUDGET SEED THREADS \
	IMPORT_FLAGS ATTACK_FLAGS GATE_FLAGS CUTMIX_FLAGS TRAIN_FLAGS
REQUIRED := MODEL DATA ATTACKS BUDGET SEED
ATTACKS.default ?= char-swap,synonym
BUDGET.default ?= 100
SEED.default ?= 1
FAMILY := detection
include pipelines/sharded.mk
include pipelines/common.mk

all: metrics.txt metrics.json
	@cat metrics.txt

clean.hgs: $(call settings,DATA TEXT LABEL IMPORT_FLAGS SAMPLE) $(if $(SAMPLE),.settings/SEED)
	$(call step,Reading the texts)
	$(IMPORT) "$$DATA" \
	| rec-select $(if $(SAMPLE),--sample "$$SAMPLE" --seed "$$SEED" )-o $@

attacked.hgs: clean.hgs $(call settings,MODEL ATTACKS BUDGET SEED ATTACK_FLAGS)
	$(call step,Attacking the model)
	$(SHARDED) 'perturb $(WITH_MODEL) --attack "$$ATTACKS" --budget "$$BUDGET" --seed "$$SEED" \
		--keep-originals $$ATTACK_FLAGS'

gates.hgs: attacked.hgs $(call settings,MODEL GATE_FLAGS)
	$(call step,Finding each text's attention subnetwork)
	$(SHARDED) 'tokenize $(WITH_MODEL) | bert-gate-opt $(WITH_MODEL) $$GATE_FLAGS'

lw.safetensors: clean.hgs $(call settings,MODEL)
	$(call step,Training a classifier on each layer)
	rec-select --split train < $< | tokenize $(WITH_MODEL) | lw-train $(WITH_MODEL) -o $@

features.hgs: gates.hgs lw.safetensors
	$(call step,Flipping gates and asking each layer)
	$(SHARDED) 'flip-features $(WITH_MODEL) | lw-features $(WITH_MODEL) --heads lw.safetensors'

# The split goes by source, so an attack stays with its original.
train.hgs valid.hgs test.hgs: %.hgs: features.hgs
	$(call step,Setting the $* part aside)
	rec-select --split $* -o $@ < $<

advnet.safetensors: train.hgs valid.hgs $(call settings,SEED CUTMIX_FLAGS TRAIN_FLAGS)
	$(call step,Training the AdvNet detector with CutMix)
	cutmix --seed "$$SEED" $$CUTMIX_FLAGS < $< \
	| advnet-train --valid valid.hgs --seed "$$SEED" $$TRAIN_FLAGS -o $@

valid-scored.hgs test-scored.hgs: %-scored.hgs: %.hgs advnet.safetensors
	$(call step,Scoring the $* part)
	advnet-predict --detector advnet.safetensors -o $@ < $<

metrics.txt: test-scored.hgs valid-scored.hgs
	$(call step,Measuring the detector)
	rec-eval detection --valid valid-scored.hgs -o $@ < $<

metrics.json: test-scored.hgs valid-scored.hgs
	$(call step,Measuring it by attack)
	rec-eval detection --valid valid-scored.hgs --by attack --format json -o $@ < $<
