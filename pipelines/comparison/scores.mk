# Features, detectors and scores. The paper's features cost the most, so they are a step of their own.
WITH_GUARD_MODELS = --profile profile.safetensors --heads lw.safetensors --corrector "$$CORRECTOR"
SIGNALS = signal-features $(WITH_MODEL) $(WITH_GUARD_MODELS) --tagger disp --hardened freelb
GUARD_MODELS := profile.safetensors lw.safetensors .settings/MODEL .settings/corrector-contents

profile.safetensors: sst-train.hgs $(call settings,MODEL)
	$(call step,Learning what ordinary text is like)
	signal-train $(WITH_MODEL) -o $@ < $<

lw.safetensors: sst-train.hgs $(call settings,MODEL)
	$(call step,Training a classifier on each layer)
	rec-select --sample 1500 < $< | tokenize $(WITH_MODEL) | lw-train $(WITH_MODEL) -o $@

%.deep.hgs: %.hgs lw.safetensors
	$(call step,Finding each text's attention subnetwork)
	signal-features $(WITH_MODEL) --heads lw.safetensors --signals subnetwork -o $@ < $<

%.signals.hgs: %.deep.hgs $(GUARD_MODELS) disp/config.json freelb/config.json
	$(call step,Measuring each text's signals)
	$(SIGNALS) --signals margin,rarity,correction,masking,rde,disp,freelb -o $@ < $<

# These two look for each rare word's neighbours once a run, so they take the shards together.
SUBSTITUTE = rec-cat $(filter %.hgs,$^) \
	| $(SIGNALS) --percentile "$$(<percentile)" --signals fgws,nws -o $@

%.all.hgs: %.signals.hgs percentile
	$(call step,Replacing rare words for FGWS and NWS)
	$(SUBSTITUTE)

shards = $(patsubst %.hgs,%.won,$(wordlist 1,$(2),$(call searches,$(1))))
DEVELOP := develop-clean $(call shards,develop,4)
MAIN := main-clean $(call shards,main,$(SIXTEENTHS))

# FGWS's δ. Half of the words occur once, so all values below 50 act as 0 does.
percentile: $(DEVELOP:=.hgs) profile.safetensors
	$(call step,Choosing which words FGWS takes for rare)
	for percentile in 0 70 80 90 100; do \
		rec-cat $(DEVELOP:=.hgs) | $(SIGNALS) --signals fgws --percentile $$percentile \
		| rec-eval detection --score fgws --resamples 0 --format json \
		| jq "[.results[0].recall_at_5pct_fpr.value, $$percentile]"; \
	done | jq -s 'max[1]' $(INTO_TARGET)

develop.hgs: $(DEVELOP:=.signals.hgs) percentile
	$(call step,Replacing rare words for FGWS and NWS)
	$(SUBSTITUTE)

main.hgs: $(MAIN:=.signals.hgs) percentile $(call settings,SIXTEENTHS)
	$(call step,Replacing rare words for FGWS and NWS)
	$(SUBSTITUTE)

# Each X.train.hgs trains both detectors. The default one is calibrated only where it is the final.
%.guard.safetensors: %.train.hgs $(GUARD_MODELS) .settings/places
	$(call step,Training the default detector)
	guard-train $(WITH_MODEL) $(WITH_GUARD_MODELS) -o $@ < $<

final.guard.safetensors: final.train.hgs calibrate.hgs $(GUARD_MODELS) .settings/places $(call settings,FPR)
	$(call step,Training and calibrating the default detector)
	guard-train $(WITH_MODEL) $(WITH_GUARD_MODELS) --calibrate calibrate.hgs --fpr "$$FPR" -o $@ < $<

%.advnet.safetensors: %.train.hgs %.valid.hgs
	$(call step,Training the AdvNet detector with CutMix)
	cutmix --features subnetwork < $< | advnet-train --valid $*.valid.hgs -o $@

final.train.hgs: $(MAIN:=.signals.hgs) $(call settings,SIXTEENTHS)
	$(call step,Joining the main texts)
	rec-cat -o $@ $(MAIN:=.signals.hgs)

fold-%.train.hgs: main.hgs
	$(call step,Setting a fold's training texts aside)
	rec-select --fold $*/5 --split train -o $@ < $<

fold-%.test.hgs: main.hgs
	$(call step,Setting a fold's test texts aside)
	rec-select --fold $*/5 -o $@ < $<

%.valid.hgs: develop.hgs
	$(call step,Copying the development texts)
	cat $< $(INTO_TARGET)

# A family of attacks is left out of training, and tested on a third of the sources, also left out.
FAMILY.0 := char-substitute char-delete char-insert char-swap
FAMILY.1 := synonym antonym embedding pwws textfooler
FAMILY.2 := word-delete word-swap
without = $(foreach attack,$(1),--where 'attack!=$(attack)')

unseen-%.train.hgs: main.hgs
	$(call step,Leaving a family of attacks out of training)
	rec-select $(call without,$(FAMILY.$*)) --fold $*/3 --split train -o $@ < $<

unseen-%.valid.hgs: develop.hgs
	$(call step,Leaving it out of validation)
	rec-select $(call without,$(FAMILY.$*)) -o $@ < $<

unseen-%.test.hgs: main.hgs
	$(call step,Setting that family aside to test on)
	rec-select $(call without,$(filter-out $(FAMILY.$*),$(FAMILY.0) $(FAMILY.1) $(FAMILY.2))) \
		--fold $*/3 -o $@ < $<

# The attacker who sees the final detector.
$(call searches,evading): evading-search-%.hgs: fresh.hgs final.guard.safetensors $(call settings,BUDGET)
	$(call step,Attacking the model and its detector)
	rec-select --shard $*/32 < $< \
	| $(ATTACK) --attack $(FEW) --budget "$$BUDGET" --evade final.guard.safetensors -o $@

$(call searches,plain): plain-search-%.hgs: fresh.hgs $(call settings,MODEL BUDGET)
	$(call step,Attacking the model alone)
	rec-select --shard $*/32 < $< | $(ATTACK) --attack $(FEW) --budget "$$BUDGET" -o $@

pushed.all.hgs: pushed-search-0.won.signals.hgs percentile
	$(call step,Replacing rare words for FGWS and NWS)
	$(SUBSTITUTE)

evading.all.hgs: $(addsuffix .signals.hgs,$(call shards,evading,3)) percentile
	$(call step,Replacing rare words for FGWS and NWS)
	$(SUBSTITUTE)

# Scores the stream $(2) with the detectors named $(1), as JSON Lines.
score = guard-predict --detector $(1).guard.safetensors $(WITH_THREADS) < $(2) \
	| $(call edit,'.default = .score | .calibrated = .flagged') \
	| advnet-predict --detector $(1).advnet.safetensors | rec-export \
	| jq -c '{source, text, "label": .label, pred, logits, adversarial, attack, stage, default, \
		advnet: .score, rde, fgws, nws, disp, freelb, flagged: .calibrated, trained: "$(1)"}'

%.test.jsonl: %.test.hgs %.guard.safetensors %.advnet.safetensors
	$(call step,Scoring the test texts)
	$(call score,$*,$<) $(INTO_TARGET)

%.valid.jsonl: %.valid.hgs %.guard.safetensors %.advnet.safetensors
	$(call step,Scoring the development texts)
	$(call score,$*,$<) $(INTO_TARGET)

%.set.jsonl: %.all.hgs final.guard.safetensors final.advnet.safetensors
	$(call step,Scoring a further set)
	$(call score,final,$<) $(INTO_TARGET)
