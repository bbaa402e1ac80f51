# The texts of the comparison. No source is in two of these roles:
#
#   SST train   the classifier, the word counts, densities and layer heads, DISP and FreeLB
#   SST test    cut into `develop` (every choice and threshold), `main` (the folds) and `calibrate`
#   SST dev     `fresh`: only ever tested on, and the source of every other set
PARTS := develop=18,main=46,calibrate=36
ELEVEN := all
FEW := char-swap,synonym,word-delete

CLEAN = $(call edit,'.adversarial = 0 | .attack = "none"')
PREDICT = tokenize $(WITH_MODEL) | bert-predict $(WITH_MODEL)
ATTACK = perturb $(WITH_MODEL) --vectors "$$DATA_DIR/counterfitted/counterfitted_neighbors.json.gz"
SUCCESSES = rec-select --where status=success

sst-%.hgs: $(call settings,DATA_DIR)
	$(call step,Reading SST-2)
	rec-import --format label-text -o $@ "$$DATA_DIR/sst2-sentences/$*.txt.gz"

develop-clean.hgs main-clean.hgs calibrate.hgs: sst-test.hgs
	$(call step,Setting a part of the test texts aside)
	rec-select --parts $(PARTS) --split $(firstword $(subst -, ,$(basename $@))) < $< | $(CLEAN) -o $@

fresh.hgs: sst-dev.hgs
	$(call step,Setting the fresh texts aside)
	< $< $(CLEAN) -o $@

# Attacks run in small shards, so that a stopped run loses little and a longer one reuses all.
searches = $(patsubst %,$(1)-search-%.hgs,0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)

$(call searches,develop): develop-search-%.hgs: develop-clean.hgs $(call settings,MODEL BUDGET)
	$(call step,Attacking the development texts)
	rec-select --shard $*/16 < $< | $(ATTACK) --attack $(ELEVEN) --budget "$$BUDGET" -o $@

$(call searches,main): main-search-%.hgs: main-clean.hgs $(call settings,MODEL BUDGET)
	$(call step,Attacking the main texts)
	rec-select --shard $*/16 < $< | $(ATTACK) --attack $(ELEVEN) --budget "$$BUDGET" -o $@

$(call searches,pushed): pushed-search-%.hgs: fresh.hgs $(call settings,MODEL BUDGET)
	$(call step,Attacking until the model is confident)
	rec-select --shard $*/32 < $< \
	| $(ATTACK) --attack $(ELEVEN) --budget "$$BUDGET" --min-confidence 0.9 -o $@

%.won.hgs: %.hgs
	$(call step,Finding the attacks that fooled the model)
	$(SUCCESSES) -o $@ < $<

reference.hgs: fresh.hgs $(call settings,SET_SIZE)
	$(call step,Drawing the reference texts)
	rec-select --sample $$((SET_SIZE * 3 / 2)) -o $@ < $<

# One misspelling that people have made, in a word drawn at random.
typos.hgs: fresh.hgs $(call settings,DATA_DIR SET_SIZE)
	$(call step,Adding innocent misspellings)
	perturb --attack misspell --misspellings "$$DATA_DIR/misspellings/wikipedia.txt.gz" < $< \
	| rec-select --where words_changed --sample "$$SET_SIZE" | $(CLEAN) -o $@

# Files that gzip reads, and none of our programs.
.settings/yelp: FILE = yelp/test.txt.gz
.settings/advglue: FILE = advglue/dev.json.gz
.settings/yelp .settings/advglue: FORCE | .settings
	@state=$$(cksum < "$$DATA_DIR/$(FILE)"); $(UPDATE) <<<"$$state"

# The first sentence of each restaurant review.
yelp.hgs: $(call settings,yelp SET_SIZE)
	$(call step,Reading restaurant reviews)
	gzip -dc "$$DATA_DIR/yelp/test.txt.gz" | sed -E 's/^. "?//; s/\\n/ /g; s/( [.!?]) .*/\1/' \
	| rec-import --format text | rec-select --sample "$$SET_SIZE" | $(CLEAN) -o $@

# Others' attacks come in with the original as `text`, which gives them its source. Those stay
# whose original is in SST dev.
others = rec-import --format jsonl | $(call edit,--slurpfile dev <(rec-export fresh.hgs) \
	'select(.source | IN($$dev[].source)) | .text = .attacked') | $(FOOLING)
FOOLING = $(PREDICT) | $(call edit,'select(.pred != (.label | tonumber)) \
	| {id$(,) source$(,) text$(,) "label": .label$(,) adversarial: 1$(,) attack: "$(basename $@)"}') \
	| rec-select --sample "$$SET_SIZE"

ias.hgs: fresh.hgs $(call settings,DATA_DIR MODEL SET_SIZE)
	$(call step,Reading the first paper's attacks)
	rec-import --quotes csv --text 'Original text' "$$DATA_DIR/ias/sst2/adv.tsv.gz" | rec-export \
	| jq -cs 'unique_by(.sentence)[] | {text, "label": .label, attacked: .sentence}' | $(others) -o $@

logs.hgs: fresh.hgs $(call settings,DATA_DIR MODEL SET_SIZE)
	$(call step,Reading logged attacks)
	rec-import --text original_text --label ground_truth_output \
		"$$DATA_DIR"/attack-logs/bert-sst2-{textfooler,tfadjusted}.csv.gz \
	| rec-select --where result_type=Successful --sample $$((SET_SIZE * 3)) | rec-export \
	| jq -c '{text, "label": .label, attacked: (.perturbed_text | gsub("\\[\\[|\\]\\]"; ""))}' \
	| $(others) -o $@

advglue.hgs: $(call settings,advglue MODEL SET_SIZE)
	$(call step,Reading AdvGLUE's attacks)
	gzip -dc "$$DATA_DIR/advglue/dev.json.gz" | jq -c '.sst2[]' | rec-import --format jsonl \
	| $(FOOLING) -o $@

disp/config.json: sst-train.hgs $(call settings,DATA_DIR TAGGER)
	$(call step,Training the DISP baseline)
	< $< $(call train_disp,14000,"$$DATA_DIR/counterfitted/counterfitted_neighbors.json.gz")

freelb/config.json: sst-train.hgs $(call settings,MODEL)
	$(call step,Training the FreeLB baseline)
	< $< $(call train_freelb,1280,"$$MODEL")
