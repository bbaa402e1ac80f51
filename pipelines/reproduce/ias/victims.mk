# Each task's classifier, the held-out texts that it gets right, and the attacks on those.
asked := $(subst $(,), ,$(TASKS))
$(if $(filter-out $(IAS_TASKS),$(asked)),$(error TASKS takes only these: $(all_ten)))
tasks := $(filter $(asked),$(IAS_TASKS))
showcase := $(firstword $(tasks))

VICTIM = --model $(@D)/victim $(WITH_THREADS)
TEXT_FIELDS := id, seq, source, text, text2, "label": .label
FIRST_WORDS := (.text, .text2 | strings) |= (split(" ") - [""] | .[:env.WORDS | tonumber] | join(" "))
CUT = $(call edit,'{$(TEXT_FIELDS)} | $(FIRST_WORDS)')

$(tasks:=/train.hgs): %/train.hgs: data/%.train.hgs $(call settings,ROWS WORDS)
	$(call step,Drawing the training texts)
	@mkdir -p $*
	rec-select --sample "$$ROWS" < $< | $(CUT) -o $@

# The last epoch is kept, so the validation part is as unseen as the test part.
$(tasks:=/held-out.hgs): %/held-out.hgs: data/%.test.hgs data/%.valid.hgs $(call settings,POOL WORDS)
	$(call step,Drawing the held-out texts)
	@mkdir -p $*
	rec-cat --renumber $(filter %.hgs,$^) | rec-select --sample "$$POOL" | $(CUT) -o $@

$(tasks:=/victim/config.json): %/victim/config.json: %/train.hgs $(call settings,ENCODER EPOCHS RATE)
	$(call step,Training the classifier)
	bert-fetch -- "$$ENCODER" > /dev/null
	tokenize --model "$$ENCODER" < $< | bert-train --model "$$ENCODER" $(WITH_THREADS) \
		--epochs "$$EPOCHS" --learning-rate "$$RATE" -o $(@D)

$(tasks:=/predicted.hgs): %/predicted.hgs: %/held-out.hgs %/victim/config.json
	$(call step,Classifying the held-out texts)
	tokenize $(VICTIM) < $< | bert-predict $(VICTIM) -o $@

# A label names a class or else counts them. A source is a hash, so this order is a random one.
CORRECT := map(select(.label == if .label | IN($$config[0].id2label[]) then .pred_label \
	else "\(.pred)" end)) | unique_by(.source)[] | {$(TEXT_FIELDS)}

$(tasks:=/correct.jsonl): %/correct.jsonl: %/predicted.hgs
	$(call step,Finding the texts that it gets right)
	rec-export < $< | jq -cs --slurpfile config $*/victim/config.json '$(CORRECT)' $(INTO_TARGET)

ALSO_WRITES := $(tasks:=/rounds)
attack_on = --model $(1)/victim $(WITH_THREADS) --attack all --budget "$$BUDGET" \
	--vectors data/neighbours.json.gz --encoder "$$TAGGER"

# Rounds stay valid when only ADVERSARIAL changes. The attack on no texts ties them to what it reads.
$(tasks:=/rounds/stamp): %/rounds/stamp: %/correct.jsonl data/neighbours.json.gz $(call settings,BUDGET TAGGER)
	$(call step,Preparing the attacks)
	bert-fetch -- "$$TAGGER" > /dev/null
	rec-import --format text < /dev/null | perturb $(call attack_on,$*) > /dev/null
	rm -rf $(@D) && mkdir $(@D) && touch $@

$(tasks:=/attacks.hgs): %/attacks.hgs: %/rounds/stamp $(call settings,ADVERSARIAL)
	$(call step,Attacking the classifier)
	bash "$(SCRIPTS)/ias/attack.sh" $* $(call attack_on,$*) $(INTO_TARGET)

# That many successes and as many authentic texts, which are the first that the attacks took or would take.
EXAMPLES := ($$correct[:length][] | .adversarial = 0 | .attack = "none"), \
	(.[] | {$(TEXT_FIELDS), adversarial, attack})

$(tasks:=/examples.hgs): %/examples.hgs: %/attacks.hgs
	$(call step,Balancing attacks with authentic texts)
	rec-select --where status=success --sample "$$ADVERSARIAL" < $< | rec-export \
	| jq -cs --slurpfile correct $*/correct.jsonl '$(EXAMPLES)' \
	| $(RESTORE) -o $@
