# The paper cuts its examples 70:10:20 once. Here that cut is by source and made five times, so that
# each example is tested on once.
FOLDS := 0 1 2 3 4
TENTHS := 0 1 2 3 4 5 6 7 8 9
# $(call from,N,LIST) is LIST turned round to start at its item N, from 1.
from = $(wordlist $(1),$(words $(2)),$(2)) $(filter-out $(wordlist $(1),$(words $(2)),$(2)),$(2))
turned = $(call from,$(word $(1),1 3 5 7 9),$(2))
number = $(words x $(wordlist 1,$(1),$(FOLDS)))
test.tenths = $(wordlist 1,2,$(1))
valid.tenths = $(word 3,$(1))
train.tenths = $(wordlist 4,10,$(1))
part_of = rec-select --parts $(call commas,$(TENTHS:%=p%=1)) \
	--split $(call commas,$(addprefix p,$(call $(2).tenths,$(call turned,$(call number,$(1)),$(TENTHS)))))

# AdvNet in each form: on all features; the columns of Table 2; on a share of the training examples
# (Figure 8); on a share of the kinds of attack (Table 3).
SIZES := 20 40 60 80
SEEN := 25 50 75
FORMS := all gates_only flip_only lw_only binary unmixed $(SIZES:%=size%) $(SEEN:%=seen%)
gates_only.features := gates
flip_only.features := flip
lw_only.features := lw
binary.features := mask,flip,lw
unmixed.mixing := --ratio 0
$(foreach size,$(SIZES),$(eval size$(size).selection := --sample 0.$(size)))

# Each fold starts elsewhere in this ring, and any three in a row hold a character attack.
RING := char-swap synonym word-delete char-insert embedding word-swap char-delete pwws antonym \
	char-substitute textfooler
seen25.first_unseen := 4
seen50.first_unseen := 7
seen75.first_unseen := 9
unseen = $(if $($(1).first_unseen),$(wordlist $($(1).first_unseen),11,$(call turned,$(call number,$(2)),$(RING))))
only_seen = rec-select $(patsubst %,--where 'attack!=%',$(call unseen,$(1),$(2)))

# Writes a line for each record: its place, and the detector's score and verdict under the name $(1).
verdicts = rec-export --fields seq,attack,score,flagged \
	| jq -c '{seq, $(1): .score, $(1)_flagged: .flagged$(if $(2),$(,) $(1)_unseen: (.attack | IN($(call commas,$(2:%="%")))))}'

define fold_rules
$(folders:=/fold-$(1).train.hgs): %/fold-$(1).train.hgs: %/features.hgs
	$$(call step,Setting a fold's training texts aside)
	$(call part_of,$(1),train) -o $$@ < $$<
$(folders:=/fold-$(1).valid.hgs): %/fold-$(1).valid.hgs: %/features.hgs
	$$(call step,Setting a fold's validation texts aside)
	$(call part_of,$(1),valid) -o $$@ < $$<
$(folders:=/fold-$(1).test.hgs): %/fold-$(1).test.hgs: %/features.hgs
	$$(call step,Setting a fold's test texts aside)
	$(call part_of,$(1),test) -o $$@ < $$<

# The default detector stops at no epoch, so it leaves the validation tenth unused.
$(tasks:=/default.fold-$(1).jsonl): %/default.fold-$(1).jsonl: %/signals.hgs
	$$(call step,Training and testing the default detector)
	$(call part_of,$(1),train) < $$< | guard-train $$(WITH_GUARD_MODELS) -o $$(@:.jsonl=.safetensors)
	$(call part_of,$(1),test) < $$< | guard-predict --detector $$(@:.jsonl=.safetensors) $$(WITH_THREADS) \
	| $(call verdicts,default) > $$@
endef

# Where the validation tenth holds none of the attacks that may be seen, the training part stands in.
define advnet_rules
$(folders:=/$(2).fold-$(1).safetensors): %/$(2).fold-$(1).safetensors: %/fold-$(1).train.hgs %/fold-$(1).valid.hgs
	$$(call step,Training a form of AdvNet)
	valid=$$(word 2,$$^); \
	[[ $$$$($(call only_seen,$(2),$(1)) --where adversarial --fields attack < $$$$valid | rec-export) ]] \
		|| valid=$$<; \
	$(call only_seen,$(2),$(1)) $($(2).selection) < $$< \
	| cutmix --features $(or $($(2).features),gates$(,)flip$(,)lw) $($(2).mixing) \
	| advnet-train --valid <($(call only_seen,$(2),$(1)) < $$$$valid) -o $$@

$(folders:=/$(2).fold-$(1).jsonl): %/$(2).fold-$(1).jsonl: %/fold-$(1).test.hgs %/$(2).fold-$(1).safetensors
	$$(call step,Testing it)
	advnet-predict --detector $$(word 2,$$^) < $$< | $(call verdicts,$(2),$(call unseen,$(2),$(1))) > $$@
endef

$(foreach fold,$(FOLDS),$(eval $(call fold_rules,$(fold)))\
	$(foreach form,$(FORMS),$(eval $(call advnet_rules,$(fold),$(form)))))

in_folds = $(foreach name,$(1),$(addprefix %/$(name).fold-,$(FOLDS:=.jsonl)))
JOIN = rec-export < $< | jq -cs -f "$(SCRIPTS)/ias/join.jq" /dev/stdin $(filter %.jsonl,$^) | $(RESTORE) -o $@

$(tasks:=/scored.hgs): %/scored.hgs: %/signals.hgs $(call in_folds,$(FORMS) default)
	$(call step,Joining the folds' scores)
	$(JOIN)

$(VARIATIONS:=/scored.hgs): %/scored.hgs: %/features.hgs $(call in_folds,all)
	$(call step,Joining the folds' scores)
	$(JOIN)
