# Every figure goes into results/*.json, and the Markdown is made from those files alone.
.PHONY: table-1 table-2 table-3
all: table-1 table-2 table-3 results/README.md
table-1 table-2 table-3: %: results/%.md

results:
	@mkdir -p $@

# TASK.SYSTEM.MODE
SUMMARIES := $(foreach mode,random worst,$(TRIALS:%=answers/%.$(mode).json))
$(SUMMARIES): answers/%.json: answers/%.hgs
	$(call step,Measuring accuracy)
	{ rec-eval accuracy --by case --resamples 0 --format json < $<; rec-export < $<; } \
	| jq -cn $(call with,figures,summary("$*"; input; [inputs])) $(INTO_TARGET)

results/table-1.json: $(SUMMARIES) | results
	$(call step,Gathering the accuracies)
	jq -s $(call with,figures,accuracies) $^ $(INTO_TARGET)

texts/ptb.words: data/ptb.train.hgs $(call settings,PTB_ROWS) | texts
	$(call step,Listing the Treebank's words)
	$(call at_most,PTB_ROWS) < $< | rec-export --format text | tr -s ' ' '\n' | LC_ALL=C sort -u $(INTO_TARGET)

results/claims.json: texts/ptb.words $(SUMMARIES) | results
	$(call step,Testing the paper's claims)
	jq -s --rawfile words $< $(call with,figures,contrasts($$words)) $(SUMMARIES) $(INTO_TARGET)

EXAMPLES = for file in $^; do rec-export < $$file | jq -s --arg file $$file \
	$(call with,figures,{($$file | split("[/.]"; null)[1]): $(1)}); done | jq -s '{$(1): add}' $(INTO_TARGET)

results/table-2.json: $(TASKS:%=answers/%.multi.worst.hgs) | results
	$(call step,Finding swaps that fooled the model)
	$(call EXAMPLES,fooled)

results/table-3.json: $(TASKS:%=answers/%.scrnn.random.hgs) | results
	$(call step,Finding typos that repair did not mend)
	$(call EXAMPLES,unsaved)

STATED := PROFILE ENCODER CORRECTOR $(CAPS) $(NUMBERS)
results/settings.json: $(LESSONS:%=texts/%.hgs) $(call settings,DATA_DIR $(STATED)) | results
	$(call step,Recording the settings)
	for name in $(LESSONS); do echo "{\"$$name\": $$(rec-export < texts/$$name.hgs | wc -l)}"; done \
	| jq -s '{settings: env | {$(STATED:%=%$(,)) local_data: (.DATA_DIR != "")}, rows: add}' $(INTO_TARGET)

MARKDOWN = jq -rs $(call with,tables,add | $(1)) $^ $(INTO_TARGET)

results/table-1.md: results/table-1.json results/settings.json
	$(call step,Writing Table 1)
	$(call MARKDOWN,table_1$(,) ""$(,) deviations)

results/table-2.md results/table-3.md: results/table-%.md: results/table-%.json
	$(call step,Writing Table $*)
	$(call MARKDOWN,table_$*)

results/README.md: $(patsubst %,results/%.json,settings claims table-1 table-2 table-3)
	$(call step,Writing the verdicts)
	jq -rs -L "$(SCRIPTS)" -f "$(SCRIPTS)/mtdnn/page.jq" $^ $(INTO_TARGET)
