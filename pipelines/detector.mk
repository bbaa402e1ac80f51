## detector    build a calibrated detector for a model, to run with `headgate guard`
##
##   MODEL=         a model's folder, or its name on the hub (required)
##   DATA=          ordinary texts like those it will see, with or without labels (required)
##   OUT=           the detector's folder (default: headgate-detector)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   FPR=           the false-alarm rate to hold, with 95% confidence (default: 0.01)
##   SAMPLE=        attack this many texts (default: 300)
##   ATTACKS=       as perturb --list names them (default: eight kinds that need no other model)
##   BUDGET=        most queries for one attack on one text (default: 50)
##   CORRECTOR=     a file from scrnn-train (default: english, the general one)
##   SEED=          seed of the samples and the attacks (default: 1)
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, ATTACK_FLAGS=, TRAIN_FLAGS=
##                  more options for rec-import, perturb and guard-train
SETTINGS += MODEL DATA TEXT LABEL FPR SAMPLE ATTACKS BUDGET CORRECTOR SEED THREADS \
	IMPORT_FLAGS ATTACK_FLAGS TRAIN_FLAGS
REQUIRED := MODEL DATA FPR SAMPLE ATTACKS BUDGET CORRECTOR SEED
FPR.default ?= 0.01
SAMPLE.default ?= 300
ATTACKS.default ?= char-swap,char-substitute,char-delete,char-insert,synonym,embedding,word-delete,word-swap
BUDGET.default ?= 50
CORRECTOR.default ?= english
SEED.default ?= 1
ALSO_WRITES := summary.txt
include pipelines/common.mk
include pipelines/repair.mk

WITH_PARTS = $(WITH_MODEL) --profile profile.safetensors --heads lw.safetensors \
	--corrector "$$CORRECTOR"
PARTS := profile.safetensors lw.safetensors .settings/corrector-contents

all: guard.safetensors
	@cat summary.txt

clean.hgs: $(call settings,DATA TEXT LABEL IMPORT_FLAGS)
	$(call step,Reading the texts)
	$(IMPORT) -o $@ "$$DATA"

# The profile must not know the words of the texts that train, nor the training those that calibrate.
# More texts than these limits would only take longer.
per_alarm = $$(awk 'BEGIN { print int($(1) / (ENVIRON["FPR"] + 1e-9)) }')
profile.hgs: LIMIT = 10000
train.hgs: LIMIT = $$((SAMPLE * 3))
calibrate.hgs: LIMIT = $(call per_alarm,30)
train.hgs: $(call settings,SAMPLE)
calibrate.hgs: $(call settings,FPR)
profile.hgs train.hgs calibrate.hgs: %.hgs: clean.hgs $(call settings,SEED)
	$(call step,Setting the $* part aside)
	rec-select --parts profile=35,train=30,calibrate=35 --split $* --unique source \
		--sample $(LIMIT) --seed "$$SEED" -o $@ < clean.hgs

# With its copies, for a text that is flagged is flagged as often as it comes.
traffic.hgs: clean.hgs $(call settings,FPR SEED)
	$(call step,Drawing texts with their copies)
	rec-select --sample $(call per_alarm,100) --seed "$$SEED" -o $@ < $<

# Before the attacks, not after them. A split by hash needs a margin over its 35%.
.PHONY: enough-texts
enough-texts: calibrate.hgs
	@guard-train $(WITH_MODEL) --check --calibrate $< --fpr "$$FPR" -o /dev/null 2>&1 | awk '{ print } \
		match($$0, /takes [0-9]+ distinct/) { print "headgate: a third of DATA calibrates, so give it about", \
			int(3.2 * substr($$0, RSTART + 6)), "distinct texts, or raise FPR" }' >&2

profile.safetensors lw.safetensors attacks.hgs: | enough-texts

profile.safetensors: profile.hgs $(call settings,MODEL)
	$(call step,Learning what ordinary text is like)
	signal-train $(WITH_MODEL) -o $@ < $<

lw.safetensors: profile.hgs $(call settings,MODEL)
	$(call step,Training a classifier on each layer)
	rec-select --sample 1500 < $< | tokenize $(WITH_MODEL) | lw-train $(WITH_MODEL) -o $@

attacks.hgs: train.hgs $(call settings,MODEL ATTACKS BUDGET ATTACK_FLAGS)
	$(call step,Attacking the model)
	rec-select --sample "$$SAMPLE" --seed "$$SEED" < $< \
	| perturb $(WITH_MODEL) --attack "$$ATTACKS" --budget "$$BUDGET" --seed "$$SEED" $$ATTACK_FLAGS \
	| rec-select --where status=success -o $@

# Without a model, perturb marks every original as clean: also those that the model gets wrong.
originals.hgs: train.hgs
	$(call step,Marking the clean texts)
	perturb --attack char-swap --keep-originals < $< | rec-select --where adversarial=0 -o $@

# A release may measure the signals in a new way.
.settings/signals: FORCE $(PARTS)
	@state=$$(rec-import --format text </dev/null | signal-features $(WITH_PARTS) --signals guard \
		| rec-export --provenance | sed 's/.*"derived"//'); $(UPDATE) <<<"$$state"

features.hgs: originals.hgs attacks.hgs $(PARTS) .settings/signals
	$(call step,Measuring each text's signals)
	rec-cat originals.hgs attacks.hgs | signal-features $(WITH_PARTS) --signals guard -o $@

guard.safetensors: features.hgs calibrate.hgs traffic.hgs $(PARTS) $(call settings,FPR TRAIN_FLAGS places)
	$(call step,Training and calibrating the detector)
	guard-train $(WITH_PARTS) --calibrate calibrate.hgs --traffic traffic.hgs --fpr "$$FPR" \
		$$TRAIN_FLAGS -o $@ < $< 2> summary.txt || { cat summary.txt >&2; exit 1; }
