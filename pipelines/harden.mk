## harden      retrain a model on attacks, and judge the result by fresh ones
##
##   MODEL=         a classifier's folder, or its name on the hub (required)
##   DATA=          a file of labelled texts to train on (required)
##   TEST=          a file of others to judge on (default: a fifth of DATA, held out)
##   OUT=           the folder for the results; OUT/model is the new model (default: headgate-harden)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself
##   ROUNDS=        rounds of attack and retraining, 1 to 9 (default: 3)
##   ATTACKS=       the kinds to train on (default: char-swap,char-delete,char-substitute)
##   UNSEEN=        kinds that only judge (default: char-insert,misspell,synonym)
##   SAMPLE=        texts to attack in a round (default: 1000)
##   CLEAN=, NOISY= most texts as they are, and randomly edited, to add in a round (default: 20000)
##   TEST_SAMPLE=   texts to attack when judging (default: 300)
##   BUDGET=, TEST_BUDGET=
##                  most queries for one attack on one text, in rounds and in judging (default: 100)
##   SEED=          seed of the samples, the attacks and the training (default: 1)
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, ATTACK_FLAGS=, TEST_FLAGS=, TRAIN_FLAGS=
##                  more options for rec-import, perturb in rounds and in judging, and bert-train
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run the attacks in shards: see headgate-scale(7)
SETTINGS += MODEL DATA TEST TEXT LABEL ROUNDS ATTACKS UNSEEN SAMPLE CLEAN NOISY TEST_SAMPLE BUDGET \
	TEST_BUDGET SEED THREADS IMPORT_FLAGS ATTACK_FLAGS TEST_FLAGS TRAIN_FLAGS
REQUIRED := MODEL DATA ROUNDS ATTACKS SAMPLE CLEAN NOISY TEST_SAMPLE BUDGET TEST_BUDGET SEED
ROUNDS.default ?= 3
ATTACKS.default ?= char-swap,char-delete,char-substitute
UNSEEN.default ?= char-insert,misspell,synonym
SAMPLE.default ?= 1000
CLEAN.default ?= 20000
NOISY.default ?= 20000
TEST_SAMPLE.default ?= 300
BUDGET.default ?= 100
TEST_BUDGET.default ?= 100
SEED.default ?= 1
ALSO_WRITES := model
include pipelines/sharded.mk
include pipelines/common.mk

NUMBERS := 1 2 3 4 5 6 7 8 9
LAST := $(if $(word 2,$(ROUNDS)),,$(filter $(ROUNDS),$(NUMBERS)))
$(if $(filter 1,$(words $(LAST))),,$(error ROUNDS runs from 1 to 9))

with = --model $(1) $(WITH_THREADS)
READING = $(call settings,TEXT LABEL IMPORT_FLAGS)

all: summary.txt before.html after.html before.json after.json
	@ln -sfn round-$(LAST) model
	@printf '\n%s\n\nThe new model is %s/model\n' "$$(<summary.txt)" "$$PWD"

# Training depends on whether there is a TEST, but not on what it holds.
.settings/held-out: FORCE | .settings
	@echo $(if $(TEST),nothing,a fifth) | $(UPDATE)

# These faults would otherwise show after the training. Perturb knows which names mean one attack.
.PHONY: fit-to-start
fit-to-start:
	@[[ -L model || ! -e model ]] || \
		{ echo "headgate: $$PWD/model is in the way of the new model: give another OUT=" >&2; exit 1; }
	@[[ ! $$UNSEEN || $$(perturb --attack "$$ATTACKS,$$UNSEEN" </dev/null 2>&1) != *'named twice'* ]] || \
		{ echo 'headgate: an attack is named twice, or is in both ATTACKS and UNSEEN: set UNSEEN too' >&2; exit 1; }

train.hgs test.hgs: | fit-to-start

train.hgs: .settings/DATA .settings/held-out $(READING)
	$(call step,Reading the texts to train on)
	$(IMPORT) "$$DATA" $(if $(TEST),,| rec-select --split train,valid )-o $@

test.hgs: $(if $(TEST),.settings/TEST,.settings/DATA) .settings/held-out $(READING)
	$(call step,Reading the texts to judge on)
	$(IMPORT) $(if $(TEST),"$$TEST","$$DATA" | rec-select --split test) -o $@

test-sample.hgs: test.hgs $(call settings,TEST_SAMPLE SEED)
	$(call step,Drawing those to attack)
	rec-select --sample "$$TEST_SAMPLE" --seed "$$SEED" -o $@ < $<

# Round N attacks the model of the round before, and trains it on the attacks of all rounds so far.
# Its seed is SEED followed by the digit N.
model_0 = "$$MODEL"
made_0 = .settings/MODEL
previous = $(word $(1),0 $(NUMBERS))
found = $(patsubst %,found-%.hgs,$(wordlist 1,$(1),$(NUMBERS)))

define round
model_$(1) = round-$(1)
made_$(1) = round-$(1)/config.json
found-$(1).hgs round-$(1)/config.json: private VICTIM = $$(model_$(call previous,$(1)))
found-$(1).hgs: $$(made_$(call previous,$(1)))
mix-$(1).hgs: $(call found,$(1))
round-$(1)/config.json: $$(made_$(call previous,$(1)))
endef
$(foreach n,$(NUMBERS),$(eval $(call round,$(n))))

$(NUMBERS:%=targets-%.hgs): targets-%.hgs: train.hgs $(call settings,SAMPLE SEED) | before-clean.txt
	$(call step,Round $*: drawing texts to attack)
	rec-select --sample "$$SAMPLE" --seed "$${SEED}$*" -o $@ < $<

$(NUMBERS:%=found-%.hgs): found-%.hgs: targets-%.hgs $(call settings,ATTACKS BUDGET ATTACK_FLAGS)
	$(call step,Round $*: attacking the model)
	$(SHARDED) 'perturb $(call with,$(VICTIM)) --attack "$$ATTACKS" --budget "$$BUDGET" --seed "$${SEED}$*" $$ATTACK_FLAGS'

# A failed search's best attempt is worth learning too. Random edits cost no queries.
USABLE = rec-select --where words_changed --where alters_meaning=0
$(NUMBERS:%=noisy-%.hgs): noisy-%.hgs: train.hgs $(call settings,MODEL ATTACKS NOISY SEED)
	$(call step,Round $*: editing texts at random)
	rec-select --sample "$$NOISY" --seed "$${SEED}$*" < $< \
	| perturb --attack "$$ATTACKS" --max-share 0.3 --vectors "$$MODEL" --seed "$${SEED}$*" \
	| $(USABLE) --sample "$$NOISY" --seed "$${SEED}$*" -o $@

$(NUMBERS:%=mix-%.hgs): mix-%.hgs: train.hgs noisy-%.hgs $(call settings,CLEAN)
	$(call step,Round $*: mixing attacks with clean texts)
	rec-cat $(call found,$*) | $(USABLE) \
	| rec-cat - noisy-$*.hgs <(rec-select --sample "$$CLEAN" --seed "$${SEED}$*" < $<) -o $@

classes_of = rec-select --head 0 < $< | tokenize --model $(1) | bert-predict --model $(1) \
	| rec-export --provenance | sed 's/.*"labels":\(.*\]\).*/\1/'

# A killed training resumes from its checkpoint, unless that is older than what it was made from.
$(NUMBERS:%=round-%/config.json): round-%/config.json: mix-%.hgs $(call settings,TRAIN_FLAGS)
	$(call step,Round $*: retraining the model)
	@for input in $^; do [[ ! $$input -nt $(@D).training ]] || rm -rf $(@D).training; done
	tokenize $(call with,$(VICTIM)) < $< \
	| bert-train $(call with,$(VICTIM)) --epochs 1 --seed "$${SEED}$*" $$TRAIN_FLAGS -o $(@D)
	@[[ $$($(call classes_of,$(VICTIM))) == "$$($(call classes_of,$(@D)))" ]] || \
		{ echo "headgate: the texts of a round must hold every class of the model" >&2; exit 1; }

before-clean.txt before.hgs: private JUDGED = $(model_0)
before-clean.txt before.hgs: $(made_0)
after-clean.txt after.hgs: private JUDGED = $(model_$(LAST))
after-clean.txt after.hgs: $(made_$(LAST)) .settings/ROUNDS

before-clean.txt after-clean.txt: %: test.hgs
	$(call step,Measuring accuracy $(@:-clean.txt=) hardening)
	tokenize $(call with,$(JUDGED)) < $< | bert-predict $(call with,$(JUDGED)) | rec-eval accuracy -o $@

before.hgs after.hgs: %: test-sample.hgs $(call settings,ATTACKS UNSEEN TEST_BUDGET TEST_FLAGS)
	$(call step,Attacking the model $(@:.hgs=) hardening)
	$(SHARDED) 'perturb $(call with,$(JUDGED)) --attack "$$ATTACKS$${UNSEEN:+,$$UNSEEN}" --budget "$$TEST_BUDGET" --seed "$$SEED" $$TEST_FLAGS'

before.html after.html: %.html: %.hgs
	$(call step,Writing the report as html)
	rec-report --title 'Robustness $* hardening' -o $@ < $<

before.json after.json: %.json: %.hgs
	$(call step,Writing the report as json)
	rec-report --format json -o $@ < $<

summary.txt: before-clean.txt before.hgs after-clean.txt after.hgs
	$(call step,Comparing the two models)
	@{ for when in before after; do \
		printf '%s hardening\n\n' "$${when^}"; \
		sed -n 's/^records   /test texts/p; s/^accuracy      /their accuracy/p' $$when-clean.txt; \
		printf '\nOn the sample:\n'; rec-report --format text < $$when.hgs; echo; \
	done; printf 'Left out of training: %s\n' "$${UNSEEN:-none}"; } $(INTO_TARGET)
