## audit       attack a model on your texts, try repair and detection, and write a report
##
##   MODEL=         a model's folder, or its name on the hub (required)
##   DATA=          a file of texts, with or without labels (required)
##   OUT=           the folder for report.html, metrics.json and attacks.csv (default: headgate-audit)
##   TEXT=, LABEL=  the columns, where rec-import does not find them by itself; TEXT=A,B is a pair
##   MIN_ROBUST=    fail if accuracy in the worst case is below this share, such as 0.6
##   SAMPLE=        this many texts, drawn at random, or all (default: 200, fewer if they are long)
##   ATTACKS=       as perturb --list names them
##                  (default: char-swap,char-substitute,misspell,synonym,embedding)
##   BUDGET=        most queries for one attack on one text (default: 100)
##   CORRECTOR=     a file from scrnn-train, or none (default: english, built on first use)
##   DETECTOR=      a folder from `headgate detector`, or none for confidence alone
##                  (default: AdvNet, trained on part of the sample)
##   SEED=          seed of the sample, the attacks and the training (default: 1)
##   THREADS=       threads for each filter (default: one a core)
##   IMPORT_FLAGS=, ATTACK_FLAGS=, TRAIN_FLAGS=
##                  more options for rec-import, perturb and advnet-train
##   SHARDS=, LAUNCHER=, JOBS=, RETRIES=, LAUNCH_FLAGS=
##                  run the attacks and the features in shards: see headgate-scale(7)
SETTINGS += MODEL DATA TEXT LABEL MIN_ROBUST SAMPLE ATTACKS BUDGET CORRECTOR DETECTOR SEED THREADS \
	IMPORT_FLAGS ATTACK_FLAGS TRAIN_FLAGS
REQUIRED := MODEL DATA ATTACKS BUDGET CORRECTOR SEED
ATTACKS.default ?= char-swap,char-substitute,misspell,synonym,embedding
BUDGET.default ?= 100
CORRECTOR.default ?= english
SEED.default ?= 1
ALSO_WRITES := drawn.hgs
include pipelines/sharded.mk
include pipelines/common.mk
include pipelines/repair.mk

PREDICT = tokenize $(WITH_MODEL) | bert-predict $(WITH_MODEL)
OR_HINT = || { echo 'headgate: here --text is TEXT=, --label is LABEL=, and IMPORT_FLAGS= takes the rest' >&2; exit 1; }

.PHONY: valid-minimum
all: valid-minimum report.html metrics.json summary.txt attacks.csv
	@printf '\n%s\n\nThe report is %s/report.html\n' "$$(<summary.txt)" "$$PWD"
	@$(if $(MIN_ROBUST),rec-report --min-robust "$$MIN_ROBUST" --format text < attacked.hgs >/dev/null)

# Before the attacks, not after them.
valid-minimum:
	@[[ $$MIN_ROBUST =~ ^(0?\.[0-9]+|0|1|1\.0+)?$$ ]] || \
		{ echo 'headgate: MIN_ROBUST is a share from 0 to 1, such as 0.6' >&2; exit 1; }

# The default is as many texts as hold 5,000 words, from 40 to 200.
clean.hgs: $(call settings,DATA TEXT LABEL IMPORT_FLAGS SAMPLE SEED) | valid-minimum
	$(call step,Reading the texts)
ifeq ($(SAMPLE),all)
	$(IMPORT) "$$DATA" -o $@ $(OR_HINT)
else ifneq ($(SAMPLE),)
	{ $(IMPORT) "$$DATA" $(OR_HINT); } | rec-select --sample "$$SAMPLE" --seed "$$SEED" -o $@
else
	{ $(IMPORT) "$$DATA" $(OR_HINT); } | rec-select --sample 200 --seed "$$SEED" -o drawn.hgs
	count=$$(rec-export --format text drawn.hgs | \
		awk '{ words += NF } END { n = 5000 * NR / (words + 1); print (n < 40 ? 40 : int(n)) }'); \
	rec-select --sample "$$count" --seed "$$SEED" -o $@ < drawn.hgs; rm drawn.hgs
endif

# Times the model on some of the texts, less its loading. A search that succeeds stops early, so
# this is on the high side. Gates and features cost about 25 queries a text.
define ESTIMATE
lap() { local start=$${EPOCHREALTIME//[!0-9]/}; rec-select --head "$$1" < $< | $(PREDICT) >/dev/null; \
	took=$$(($${EPOCHREALTIME//[!0-9]/} - start)); }; \
lap 1; lap 1; loading=$$took; lap 200; \
rec-export --fields seq $< | awk -v took=$$((took - loading)) 'END { \
	if (!NR) { print "headgate: DATA holds no texts" > "/dev/stderr"; exit 1 } \
	attacks = $(if $(filter all,$(ATTACKS)),11,$(or $(HEADGATE_ATTACK_COUNT),split(ENVIRON["ATTACKS"], names, ","))); \
	queries = attacks * ENVIRON["BUDGET"] + (ENVIRON["DETECTOR"] == "none" ? 1 : 25) * (attacks + 1); \
	minutes = (took > 0 ? took : 0) / 6e7 * queries * (NR > 200 ? NR / 200 : 1); \
	printf "Texts: %d. Attacks on each: %d. Estimated time on this machine: up to about %d min.\n", \
		NR, attacks, minutes + 1 }'
endef

attacked.hgs: clean.hgs $(call settings,MODEL ATTACKS BUDGET SEED ATTACK_FLAGS)
	$(call step,Attacking the model)
	@$(ESTIMATE)
	$(SHARDED) 'perturb $(WITH_MODEL) --attack "$$ATTACKS" --budget "$$BUDGET" --seed "$$SEED" $$ATTACK_FLAGS'

COLUMNS_KEPT := id,attack,status,label,original_pred,attacked_pred,attacked_confidence,queries,words_changed
attacks.csv: attacked.hgs
	$(call step,Listing the attacks)
	second=$$(rec-select --head 1 < $< | rec-export | sed -n 's/.*"original2":.*/,original2,text2/p'); \
	rec-export --format csv --fields $(COLUMNS_KEPT),original,text$$second -o $@ $<

# What the defences are tried on: the texts that the model gets right, which a search with no
# queries to spend leaves as they are, and the attacks that fooled it without a change of meaning.
originals.hgs: clean.hgs $(call settings,MODEL)
	$(call step,Finding the texts that the model gets right)
	perturb $(WITH_MODEL) --attack char-swap --budget 1 --keep-originals -o $@ < $<

successes.hgs: attacked.hgs
	$(call step,Finding the attacks that fooled it)
	rec-select --where status=success --where alters_meaning=0 -o $@ < $<

trial.hgs: originals.hgs successes.hgs
	$(call step,Joining those to try the defences on)
	rec-cat --renumber $^ -o $@

# A model that is wrong about every text leaves nothing to defend.
if_any = $$([[ -z $$(rec-select --head 1 < $(2) | rec-export --fields seq) ]] || echo $(1) $(2))

ifneq ($(CORRECTOR),none)
DEFENCES += $(call if_any,--repaired,repaired.hgs)
FINDINGS += repaired.hgs

repaired.hgs: trial.hgs .settings/corrector-contents $(call settings,MODEL)
	$(call step,Repairing the spelling and classifying again)
	$(SHARDED) 'scrnn-correct --corrector "$$CORRECTOR" | $(PREDICT)'
endif

ifeq ($(DETECTOR),)
DEFENCES += $(call if_any,--scored,scored.hgs) $$([[ ! -s advnet.safetensors ]] || echo --valid valid-scored.hgs)
FINDINGS += scored.hgs valid-scored.hgs
PART = rec-select --parts train=45,valid=15,test=40 --split

gates.hgs: trial.hgs $(call settings,MODEL)
	$(call step,Finding each text's attention subnetwork)
	$(SHARDED) 'tokenize $(WITH_MODEL) | bert-gate-opt $(WITH_MODEL) | flip-features $(WITH_MODEL)'

# The file is empty if a part has too few attacks. The report then shows the baseline alone.
advnet.safetensors: gates.hgs $(call settings,SEED TRAIN_FLAGS)
	$(call step,Training the AdvNet detector with CutMix)
	for part in train valid test; do \
		if (($$($(PART) $$part --where adversarial < $< | rec-export --fields seq | wc -l) < 5)); then \
			echo 'Too few attacks succeeded to train a detector: a larger SAMPLE would give more.'; \
			: >$@; exit; \
		fi; \
	done; \
	$(PART) train < $< | cutmix --features gates,flip --seed "$$SEED" \
	| advnet-train --valid <($(PART) valid < $<) --seed "$$SEED" $$TRAIN_FLAGS -o $@

scored.hgs: WHICH = test
valid-scored.hgs: WHICH = valid
scored.hgs valid-scored.hgs: gates.hgs advnet.safetensors
	$(call step,Scoring the $(WHICH) part)
	if [[ -s advnet.safetensors ]]; then \
		$(PART) $(WHICH) < $< | advnet-predict --detector advnet.safetensors -o $@; \
	else cat $< $(INTO_TARGET); fi
else ifeq ($(DETECTOR),none)
DEFENCES += $(call if_any,--scored,predicted.hgs)
FINDINGS += predicted.hgs

predicted.hgs: trial.hgs $(call settings,MODEL)
	$(call step,Measuring the model's confidence)
	$(SHARDED) '$(PREDICT)'
else
DEFENCES += $(call if_any,--scored,guarded.hgs)
FINDINGS += guarded.hgs

.settings/detector-contents: FORCE | .settings
	@state=$$(rec-import --format text </dev/null | guard-predict $(WITH_MODEL) --detector "$$DETECTOR" >/dev/null \
		&& find -L "$$DETECTOR" -maxdepth 1 -name '*.safetensors' -exec cksum {} + | cut -d ' ' -f 1,2 | sort); \
	$(UPDATE) <<<"$$state"

clean.hgs: | .settings/detector-contents
guarded.hgs: trial.hgs .settings/detector-contents $(call settings,MODEL)
	$(call step,Running the guard on each text)
	$(SHARDED) 'guard-predict $(WITH_MODEL) --detector "$$DETECTOR"'
endif

# Which defences the report covers.
.settings/defences: FORCE | .settings
	@echo $(FINDINGS) | $(UPDATE)

report.html: FORMAT = html
metrics.json: FORMAT = json
summary.txt: FORMAT = text
report.html metrics.json summary.txt: attacked.hgs $(FINDINGS) .settings/defences
	$(call step,Writing the report as $(FORMAT))
	rec-report $(DEFENCES) --title 'Robustness audit' --format $(FORMAT) -o $@ < $<
