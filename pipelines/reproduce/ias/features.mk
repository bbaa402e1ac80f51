# The paper's features, the other detectors' signals, and the variations on the showcase's features.
MOST_FOR_HEADS := $(if $(filter full,$(profile)),100000,1000)
WITH_TRAINED_BASELINES := sst2 mrpc agnews
GATES = tokenize $(1) | bert-gate-opt $(1)
MUTATE = flip-features $(1) $(3) | lw-features $(1) --heads $(2)/lw.safetensors

$(tasks:=/lw.safetensors): %/lw.safetensors: %/train.hgs %/victim/config.json
	$(call step,Training a classifier on each layer)
	rec-select --sample $(MOST_FOR_HEADS) < $< | tokenize $(VICTIM) | lw-train $(VICTIM) -o $@

$(tasks:=/profile.safetensors): %/profile.safetensors: %/train.hgs %/victim/config.json
	$(call step,Learning what ordinary text is like)
	signal-train $(VICTIM) -o $@ < $<

$(tasks:=/features.hgs): %/features.hgs: %/examples.hgs %/lw.safetensors
	$(call step,Finding each text's subnetwork and features)
	< $< $(call GATES,$(VICTIM)) | $(call MUTATE,$(VICTIM),$*) -o $@

$(tasks:=/disp/config.json): %/disp/config.json: %/train.hgs data/neighbours.json.gz $(call settings,TAGGER DISP_ROWS)
	$(call step,Training the DISP baseline)
	bert-fetch -- "$$TAGGER" > /dev/null
	< $< $(call train_disp,"$$DISP_ROWS",data/neighbours.json.gz)

$(tasks:=/freelb/config.json): %/freelb/config.json: %/train.hgs %/victim/config.json $(call settings,FREELB_ROWS)
	$(call step,Training the FreeLB baseline)
	< $< $(call train_freelb,"$$FREELB_ROWS",$*/victim)

baselines = fgws nws $(if $(filter $(1),$(WITH_TRAINED_BASELINES)),disp freelb)
WITH_GUARD_MODELS = $(VICTIM) --profile $*/profile.safetensors --heads $*/lw.safetensors --corrector "$$CORRECTOR"

$(foreach task,$(WITH_TRAINED_BASELINES),\
	$(eval $(task)/signals.hgs: $(task)/disp/config.json $(task)/freelb/config.json))
$(tasks:=/signals.hgs): %/signals.hgs: %/features.hgs %/profile.safetensors .settings/corrector-contents
	$(call step,Measuring the other detectors' signals)
	signal-features $(WITH_GUARD_MODELS) --tagger $*/disp --hardened $*/freelb \
		--signals $(call commas,guard $(call baselines,$*)) -o $@ < $<

# Each variation is a folder like a task's, which starts from its features.hgs.
VARIATIONS := by-row code-gating early-flip late-flip
folders := $(tasks) $(VARIATIONS)
SHOWCASE = --model $(showcase)/victim $(WITH_THREADS)

by-row/features.hgs: $(showcase)/features.hgs .settings/showcase
	$(call step,Parting attacks from their originals)
	@mkdir -p $(@D)
	< $< $(call edit,'.source += .attack') -o $@

code-gating/features.hgs: $(showcase)/examples.hgs $(showcase)/lw.safetensors .settings/showcase
	$(call step,Finding subnetworks as the authors' code does)
	@mkdir -p $(@D)
	< $< $(call GATES,$(SHOWCASE)) --gating score --threshold displacement \
	| $(call MUTATE,$(SHOWCASE),$(showcase)) -o $@

# As many layers as the middle third has.
THIRD := (.num_hidden_layers // .n_layers) as $$n | ($$n / 3 | ceil) as $$third
early-flip.layers := "0-\($$third - 1)"
late-flip.layers := "\($$n - $$third)-\($$n - 1)"
early-flip/features.hgs late-flip/features.hgs: %/features.hgs: $(showcase)/features.hgs .settings/showcase
	$(call step,Flipping the gates of other layers)
	@mkdir -p $(@D)
	layers=$$(jq -r '$(THIRD) | $($*.layers)' $(showcase)/victim/config.json); \
	rec-select --drop flip,lw < $< | $(call MUTATE,$(SHOWCASE),$(showcase),--layers "$$layers") -o $@

.settings/showcase: FORCE | .settings
	@echo $(showcase) | $(UPDATE)
