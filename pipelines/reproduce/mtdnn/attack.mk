# Edits the test pairs (edited/), and has each system answer them (answers/).
#
# An edited stream holds each pair five times. Its `case` is clean, swap-1, swap-2, typo-1 or
# typo-2; `clean` and `typed` hold both texts before and after the edits.
include pipelines/repair.mk

# A stem is TASK.SYSTEM and perhaps more. A system is a classifier behind a corrector, or none.
SYSTEMS := single multi scrnn tuned careful
TRIALS := $(foreach task,$(TASKS),$(SYSTEMS:%=$(task).%))
stem = $(word $(1),$(subst ., ,$*))
model = models/$(call stem,1).$(if $(filter single,$(call stem,2)),single,multi)
scrnn.corrector = correctors/ptb.safetensors
tuned.corrector = correctors/$(call stem,1).safetensors
careful.corrector = .settings/corrector-contents
corrector = $(subst $(careful.corrector),"$$CORRECTOR",$($(call stem,2).corrector))
system_files = $(model)/config.json $($(call stem,2).corrector)

edited searched answers:
	@mkdir -p $@

TYPO = --attack "$(SCRIPTS)/mtdnn/typo.yaml"

# The paper's text has swaps anywhere, and its examples show them in short words and at words' ends.
$(TASKS:%=edited/%.random.hgs): edited/%.random.hgs: texts/%.test.hgs | edited
	$(call step,Adding random typos)
	{ rec-export < $<; for edits in 1 2; do \
		perturb --attack char-swap --edit-stop-words --repeat --edits $$edits $(WITH_THREADS) < $< \
		| rec-export | jq -c '.case = "swap-'$$edits'"'; \
		perturb $(TYPO) --edits $$edits $(WITH_THREADS) < $< \
		| rec-export | jq -c '.case = "typo-'$$edits'"'; \
	done; } | jq -c $(call with,cases,as_case(.case // "clean")) | rec-import --format jsonl -o $@

$(TASKS:%=texts/%.worst.hgs): texts/%.worst.hgs: texts/%.test.hgs $(call settings,WORST_ROWS)
	$(call step,Drawing the pairs to search)
	$(call at_most,WORST_ROWS) --seed 2 < $< -o $@

# The searches take longest, so each is cut into shards, and a kill loses only one.
SHARD_COUNT := $(call by_profile,4 10 100 1)
SHARD_NAMES := $(shell seq -f '%g-of-$(SHARD_COUNT)' 0 $$(($(SHARD_COUNT) - 1)))
swap.attack = --attack swap
typo.attack = $(TYPO) --places "$$PLACES" --letters "$$((PLACES ? 1 : 26))"
typo.settings = $(call settings,PLACES)

.SECONDEXPANSION:

# TASK.SYSTEM.KIND.SHARD. The order of the words cannot change the verdict, so it is the free one.
SEARCHES := $(foreach kind,swap typo,$(foreach shard,$(SHARD_NAMES),$(TRIALS:%=searched/%.$(kind).$(shard).hgs)))
$(SEARCHES): searched/%.hgs: texts/$$(call stem,1).worst.hgs $$(system_files) \
		$$($$(call stem,3).settings) | searched
	$(call step,Searching for the worst typos)
	rec-select --shard $(subst -of-,/,$(call stem,4)) < $< \
	| perturb --model $(model) $(if $(corrector),--corrector $(corrector) )$($(call stem,3).attack) \
		--edits 2 --rank length --batch 16 --budget 1000000 $(WITH_THREADS) -o $@

shards_of = $(addprefix searched/$*.$(1).,$(addsuffix .hgs,$(SHARD_NAMES)))
$(TRIALS:%=edited/%.worst.hgs): edited/%.worst.hgs: $$(call shards_of,swap) $$(call shards_of,typo) | edited
	$(call step,Joining the searches)
	{ rec-cat --merge $(call shards_of,swap) | rec-export; rec-cat --merge $(call shards_of,typo) | rec-export; } \
	| jq -c $(call with,cases,cases_of_search) | rec-import --format jsonl -o $@

# What the searches found goes through the system again, like any other text.
ANSWER = < $< $(if $(corrector),scrnn-correct --corrector $(corrector) $(WITH_THREADS) | )\
	tokenize --model $(model) $(WITH_THREADS) | bert-predict --model $(model) $(WITH_THREADS) \
	| rec-select --drop tokens,segments,offsets -o $@

$(TRIALS:%=answers/%.random.hgs): answers/%.random.hgs: edited/$$(call stem,1).random.hgs $$(system_files) | answers
	$(call step,Classifying pairs with random typos)
	$(ANSWER)

$(TRIALS:%=answers/%.worst.hgs): answers/%.worst.hgs: edited/%.worst.hgs $$(system_files) | answers
	$(call step,Classifying pairs with the worst typos)
	$(ANSWER)
