# figures/N.hgs holds the records behind Figure N, and N.plot says how rec-plot draws them.
projections := 5a $(if $(filter agnews,$(tasks)),5b) 5c
FIGURES := $(patsubst %,results/figure-%.svg,1 3 4 $(projections) 6 7 8 9)

.PHONY: $(addprefix figure-,1 3 4 5 6 7 8 9)
$(addprefix figure-,1 3 4 6 7 8 9): figure-%: results/figure-%.svg
figure-5: $(projections:%=results/figure-%.svg)

# $(call figure_jq,TASK,'FILTER') gives all the JSON on its input, as a list, to a filter of figures.jq.
figure_jq = jq -cs -L "$(SCRIPTS)" --arg task $(1) --arg title '$($(1).title)' 'include "ias/figures";'$(2)
figure_records = rec-export | $(call figure_jq,$(1),'$(2)') | $(RESTORE) -o $@
of_victim = $$(jq '$(1)' $(showcase)/victim/config.json)
HEADS_IN_A_LAYER := (.num_attention_heads // .n_heads)
ALL_HEADS := $(HEADS_IN_A_LAYER) * (.num_hidden_layers // .n_layers)
on_showcase := $(showcase)/features.hgs .settings/showcase | figures

figures:
	@mkdir -p $@

$(FIGURES): results/figure-%.svg: figures/%.hgs
	$(call step,Drawing Figure $*)
	@mkdir -p $(@D)
	rec-plot $($*.plot) -o $@ < $<

figures/1.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 1)
	< $< $(call figure_records,$(showcase),figure_1)
1.plot = masks --panel caption --heads "$(call of_victim,$(HEADS_IN_A_LAYER))" \
	--title 'Subnetworks of a text and of an attack on it ($($(showcase).title))' \
	--note 'The first attack of the run; those that may change the meaning come last.'

figures/3.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 3)
	rec-export < $< | $(call figure_jq,$(showcase),'first(example_pair) | {text$(,) text2}') | $(RESTORE) \
	| $(call GATES,$(SHOWCASE)) --trace | $(call figure_records,$(showcase),figure_3)
3.plot = lines --x step --y gate --by series --line head --y-range 0,1 --y-label 'gate g' \
	--title 'Gates during their optimisation ($($(showcase).title))' \
	--note 'A line for each head, on the authentic text of Figure 1.'

figures/4.hgs: $(tasks:=/features.hgs) $(call settings,TASKS) | figures
	$(call step,Gathering the data of Figure 4)
	{ $(foreach task,$(tasks),rec-export --fields mask < $(task)/features.hgs \
		| $(call figure_jq,$(task),'figure_4');) } | $(RESTORE) -o $@
4.plot = histogram --x active --panel task --x-label 'active heads' --y-label 'share of inputs' \
	--x-range "-0.5,$(call of_victim,$(ALL_HEADS) + 0.5)" \
	--mark "$(call of_victim,$(ALL_HEADS) * 20 / 144),$(call of_victim,$(ALL_HEADS) * 40 / 144)" \
	--title 'Active heads in a subnetwork' \
	--note 'Authentic and adversarial inputs. The dashes enclose 14% to 28% of the heads, where the paper finds most inputs.'

figures/5a.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 5a)
	rec-select --where adversarial=0 < $< | $(call figure_records,$(showcase),figure_5)
figures/5b.hgs: agnews/features.hgs | figures
	$(call step,Gathering the data of Figure 5b)
	rec-select --where adversarial=0 < $< | $(call figure_records,agnews,figure_5)
figures/5c.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 5c)
	< $< $(call figure_records,$(showcase),figure_5)
5a.plot = tsne --by class --title 'Masks of authentic inputs ($($(showcase).title))'
5b.plot = tsne --by class --title 'Masks of authentic inputs ($(agnews.title))'
5c.plot = tsne --by class --shape kind --title 'Masks by predicted class ($($(showcase).title))'

figures/6.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 6)
	flip-features $(SHOWCASE) --target < $< | $(call figure_records,$(showcase),figure_6)
6.plot = cdf --x flip_target --by kind --x-range 0,1 --mark 0.85 \
	--x-label 'probability of the target class' --y-label 'share of inputs at or below' \
	--title 'Confidence of the mutated subnetwork ($($(showcase).title))' \
	--note 'The target is the class that the whole model predicts. Dashes: 0.85.'

figures/7.hgs: $(on_showcase)
	$(call step,Gathering the data of Figure 7)
	< $< $(call figure_records,$(showcase),figure_7)
7.plot = lines --x layer --y mismatch --by kind --percent --y-label 'inputs given another class' \
	--title 'Layer-wise heads that miss the target class ($($(showcase).title))' \
	--note 'On the mutated subnetwork. Bands are 95% intervals.'

figures/8.hgs: $(tasks:%=results/%.json) $(call settings,TASKS) | figures
	$(call step,Gathering the data of Figure 8)
	cat $(filter %.json,$^) | $(call figure_jq,$(showcase),'figure_8') | $(RESTORE) -o $@
8.plot = lines --x percent --y value --low low --high high --panel task --percent \
	--x-label 'training examples used (%)' --y-label 'detection accuracy' \
	--title 'AdvNet by the size of its training set' --note 'Bands are 95% intervals.'

figures/9.hgs: $(foreach fold,$(FOLDS),$(showcase)/fold-$(fold).test.hgs $(showcase)/all.fold-$(fold).safetensors) \
		$(on_showcase)
	$(call step,Gathering the data of Figure 9)
	for fold in $(FOLDS); do rec-select --where adversarial < $(showcase)/fold-$$fold.test.hgs \
		| advnet-predict --detector $(showcase)/all.fold-$$fold.safetensors --relevance $(WITH_THREADS) \
		| rec-export --fields source,attack,gates,feature_relevance; done \
	| $(call figure_jq,$(showcase),'figure_9') --arg heads "$(call of_victim,$(HEADS_IN_A_LAYER))" \
	| $(RESTORE) -o $@
REFEREES := --y share --by layers --stack --percent
9.plot = bars --x attack $(REFEREES) --x-label '' --y-label 'mean share of all heads' \
	--title 'Refereeing heads ($($(showcase).title))' \
	--note 'Heads with at least half the largest Grad-CAM relevance of their input, in a detector that had not seen it. Whiskers are 95% intervals.'

# The numbers by which to judge what the paper reads from Figures 5, 6 and 9.
6.target.plot := bars --x kind --y target_low
6.top.plot := bars --x kind --y top_low
9.families.plot := bars --x family $(REFEREES)
9.blank.plot := bars --x family --y blank
measured := $(projections) 6.target 6.top 9.families 9.blank

results/figures.json: $(patsubst %,figures/%.hgs,$(sort $(basename $(measured)))) $(call settings,TASKS)
	$(call step,Measuring what the figures show)
	@mkdir -p $(@D)
	{ $(foreach name,$(measured),rec-plot $($(name).plot) --format json < figures/$(basename $(name)).hgs \
		| jq '{"$(name)": .}';) } | $(call figure_jq,$(showcase),'findings') | jq . $(INTO_TARGET)
