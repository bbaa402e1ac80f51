# Each task's figures go to results/TASK.json, and the tables are made from those files alone.
JQ = jq -L "$(SCRIPTS)" -L "$(SCRIPTS)/ias"
EVALUATE = rec-eval detection --folds 5 --format json -o $@
OBSERVATIONS := non_target switches mismatches sparse settled

# rec-eval gives the first score's paired lead over each of the others.
$(tasks:=/all.json): %/all.json: %/scored.hgs
	$(call step,Measuring the detectors)
	$(EVALUATE) --score $(call commas,$(FORMS) default class_alone $(call baselines,$*)) < $<
$(tasks:=/gates_only.json): %/gates_only.json: %/scored.hgs
	$(call step,Measuring each kind of feature)
	$(EVALUATE) --score gates_only,flip_only,lw_only < $<
$(tasks:=/size40.json): %/size40.json: %/scored.hgs
	$(call step,Measuring AdvNet with less training)
	$(EVALUATE) --score $(call commas,size40 $(call baselines,$*)) < $<
$(folders:=/observations.json): %/observations.json: %/scored.hgs
	$(call step,Measuring the paper's observations)
	$(EVALUATE) --score $(call commas,all $(OBSERVATIONS)) < $<
$(tasks:=/by_attack.json): %/by_attack.json: %/scored.hgs
	$(call step,Measuring detection by attack)
	$(EVALUATE) --score all,default --by attack --resamples 0 < $<
$(tasks:=/substitutions.json): %/substitutions.json: %/scored.hgs
	$(call step,Measuring detection of replaced words)
	< $< $(call edit,'select(.attack | IN("none"$(,) "synonym"$(,) "embedding"$(,) "pwws"$(,) "textfooler"))') \
	| $(EVALUATE) --score all,default --resamples 0

define unseen_rule
$(tasks:=/$(1).json): %/$(1).json: %/scored.hgs
	$$(call step,Measuring detection of unseen attacks)
	< $$< $(call edit,'select(.adversarial == 0 or .$(1)_unseen)') \
	| $$(EVALUATE) --score $$(call commas,$(1) $$(call baselines,$$*))
endef
$(foreach seen,$(SEEN),$(eval $(call unseen_rule,seen$(seen))))

$(tasks:=/victim.json): %/victim.json: %/predicted.hgs
	$(call step,Measuring the classifier)
	rec-eval accuracy --format json -o $@ < $<

EVALUATIONS := victim all gates_only size40 observations by_attack substitutions $(SEEN:%=seen%)
# Reads JSON files as one object, whose keys are part $(1) of their paths.
by_name = jq -n 'reduce inputs as $$file ({}; .[input_filename | split("/")[$(1)] | rtrimstr(".json")] = $$file)'

$(tasks:%=results/%.json): results/%.json: $(addprefix %/,$(EVALUATIONS:=.json) attacks.hgs scored.hgs train.hgs) \
		$(call settings,PROFILE)
	$(call step,Gathering the figures of $($*.title))
	@mkdir -p results
	$(call by_name,1) $(filter %.json,$^) \
	| $(JQ) -c -f "$(SCRIPTS)/ias/summary.jq" --arg task $* --arg title '$($*.title)' \
		--slurpfile attacks <(rec-export $*/attacks.hgs) --slurpfile scored <(rec-export $*/scored.hgs) \
		--argjson rows "$$(rec-export $*/train.hgs | wc -l)" $(INTO_TARGET)

results/variations.json: $(addsuffix /observations.json,$(showcase) $(VARIATIONS))
	$(call step,Gathering the variations' figures)
	@mkdir -p results
	$(call by_name,0) $^ \
	| $(JQ) -c 'include "format"; include "measures"; {variations: map_values(variation)} | rounded' $(INTO_TARGET)

TABLES := table-1 table-2 table-3 table-4 table-5 table-6 variations claims deviations
RESULTS := $(tasks:%=results/%.json)
results/variations.md: results/variations.json
results/claims.md: results/variations.json results/figures.json
$(TABLES:%=results/%.md): results/%.md: $(RESULTS) $(call settings,TASKS)
	$(call step,Writing a table)
	$(JQ) -rs 'include "tables"; include "claims"; gather | $(subst -,_,$*)' $(filter %.json,$^) $(INTO_TARGET)

.PHONY: $(tasks) $(TABLES)
$(tasks): %: results/%.json
$(TABLES): %: results/%.md
	@cat $<
