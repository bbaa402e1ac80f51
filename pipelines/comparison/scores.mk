# Features, detectors and scores. The paper's features cost the most, so they are a step of their own.
PARTS_OF_KIT = --profile profile.safetensors --heads lw.safetensors --corrector "$$CORRECTOR"
SIGNALS = signal-features $(WITH_MODEL) $(PARTS_OF_KIT) --tagger disp --hardened freelb
KIT := profile.safetensors lw.safetensors .settings/MODEL .settings/corrector-contents

profile.safetensors: sst-train.hgs $(call settings,MODEL)
	signal-train $(WITH_MODEL) -o $@ < $<

lw.safetensors: sst-train.hgs $(call settings,MODEL)
	rec-select --sample 1500 < $< | tokenize $(WITH_MODEL) | lw-train $(WITH_MODEL) -o $@

%.deep.hgs: %.hgs lw.safetensors
	signal-features $(WITH_MODEL) --heads lw.safetensors --signals subnetwork -o $@ < $<

%.signals.hgs: %.deep.hgs $(KIT) disp/config.json freelb/config.json
	$(SIGNALS) --signals margin,rarity,correction,masking,rde,disp,freelb -o $@ < $<

# These two look for each rare word's neighbours once a run, so they take the shards together.
SUBSTITUTE = rec-cat $(filter %.hgs,$^) \
	| $(SIGNALS) --percentile "$$(<percentile)" --signals fgws,nws -o $@

%.all.hgs: %.signals.hgs percentile
	$(SUBSTITUTE)

shards = $(patsubst %.hgs,%.won,$(wordlist 1,$(2),$(call searches,$(1))))
DEVELOP := develop-clean $(call shards,develop,4)
MAIN := main-clean $(call shards,main,$(SIXTEENTHS))

# FGWS's δ. Half of the words occur once, so all values below 50 act as 0 does.
percentile: $(DEVELOP:=.hgs) profile.safetensors
	for percentile in 0 70 80 90 100; do \
		rec-cat $(DEVELOP:=.hgs) | $(SIGNALS) --signals fgws --percentile $$percentile \
		| rec-eval detection --score fgws --resamples 0 --format json \
		| jq "[.results[0].recall_at_5pct_fpr.value, $$percentile]"; \
	done | jq -s 'max[1]' $(INTO_TARGET)

develop.hgs: $(DEVELOP:=.signals.hgs) percentile
	$(SUBSTITUTE)

main.hgs: $(MAIN:=.signals.hgs) percentile $(call settings,SIXTEENTHS)
	$(SUBSTITUTE)

# Each X.train.hgs trains both detectors. The default one is calibrated only where it is the final.
%.guard.safetensors: %.train.hgs $(KIT) .settings/places
	guard-train $(WITH_MODEL) $(PARTS_OF_KIT) -o $@ < $<

final.guard.safetensors: final.train.hgs calibrate.hgs $(KIT) .settings/places
	guard-train $(WITH_MODEL) $(PARTS_OF_KIT) --calibrate calibrate.hgs -o $@ < $<

%.advnet.safetensors: %.train.hgs %.valid.hgs
	cutmix --features subnetwork < $< | advnet-train --valid $*.valid.hgs -o $@

final.train.hgs: $(MAIN:=.signals.hgs) $(call settings,SIXTEENTHS)
	rec-cat -o $@ $(MAIN:=.signals.hgs)

fold-%.train.hgs: main.hgs
	rec-select --fold $*/5 --split train -o $@ < $<

fold-%.test.hgs: main.hgs
	rec-select --fold $*/5 -o $@ < $<

%.valid.hgs: develop.hgs
	cat $< $(INTO_TARGET)

# A family of attacks is left out of training, and tested on a third of the sources, also left out.
FAMILY.0 := char-substitute char-delete char-insert char-swap
FAMILY.1 := synonym antonym embedding pwws textfooler
FAMILY.2 := word-delete word-swap
without = $(foreach attack,$(1),--where 'attack!=$(attack)')

unseen-%.train.hgs: main.hgs
	rec-select $(call without,$(FAMILY.$*)) --fold $*/3 --split train -o $@ < $<

unseen-%.valid.hgs: develop.hgs
	rec-select $(call without,$(FAMILY.$*)) -o $@ < $<

unseen-%.test.hgs: main.hgs
	rec-select $(call without,$(filter-out $(FAMILY.$*),$(FAMILY.0) $(FAMILY.1) $(FAMILY.2))) \
		--fold $*/3 -o $@ < $<

# The attacker who sees the final detector.
$(call searches,evading): evading-search-%.hgs: fresh.hgs final.guard.safetensors $(call settings,BUDGET)
	rec-select --shard $*/32 < $< \
	| $(ATTACK) --attack $(FEW) --budget "$$BUDGET" --evade final.guard.safetensors -o $@

$(call searches,plain): plain-search-%.hgs: fresh.hgs $(call settings,MODEL BUDGET)
	rec-select --shard $*/32 < $< | $(ATTACK) --attack $(FEW) --budget "$$BUDGET" -o $@

pushed.all.hgs: pushed-search-0.won.signals.hgs percentile
	$(SUBSTITUTE)

evading.all.hgs: $(addsuffix .signals.hgs,$(call shards,evading,3)) percentile
	$(SUBSTITUTE)

# Scores the stream $(2) with the detectors named $(1), as JSON Lines.
score = guard-predict --detector $(1).guard.safetensors $(WITH_THREADS) < $(2) \
	| $(call edit,'.default = .score | .calibrated = .flagged') \
	| advnet-predict --detector $(1).advnet.safetensors | rec-export \
	| jq -c '{source, text, "label": .label, pred, logits, adversarial, attack, stage, default, \
		advnet: .score, rde, fgws, nws, disp, freelb, flagged: .calibrated, trained: "$(1)"}'

%.test.jsonl: %.test.hgs %.guard.safetensors %.advnet.safetensors
	$(call score,$*,$<) $(INTO_TARGET)

%.valid.jsonl: %.valid.hgs %.guard.safetensors %.advnet.safetensors
	$(call score,$*,$<) $(INTO_TARGET)

%.set.jsonl: %.all.hgs final.guard.safetensors final.advnet.safetensors
	$(call score,final,$<) $(INTO_TARGET)
