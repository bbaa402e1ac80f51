# What every pipeline shares. Include it after listing SETTINGS, the variables that a user may
# set, and the REQUIRED ones among them. The default of NAME is NAME.default; a NAME that happens to
# be in the environment is ignored. `headgate` runs make in the output folder.
#
# A setting reaches a recipe only through the environment, as "$$NAME", so neither make nor the
# shell ever reads its value as code. A rule depends on $(call settings,NAME...) for those it uses.
#
# Never use a bare .SECONDARY: it makes these stamps intermediate, and make then redoes finished work.
SHELL := bash
.SHELLFLAGS := -efuo pipefail -c
.DELETE_ON_ERROR:
.SUFFIXES:
.DEFAULT_GOAL := all
.PHONY: all check-settings FORCE

given = $(filter command,$(origin $(1)))
$(foreach name,$(SETTINGS),\
	$(eval override export $(name) := $$(value $(name)$(if $(call given,$(name)),,.default))))
$(foreach name,$(REQUIRED),$(if $($(name)),,$(error $(name)= is required)))
$(foreach name,$(filter-out $(SETTINGS),$(.VARIABLES)),\
	$(if $(call given,$(name)),$(error there is no setting $(name))))

check-settings:
	@:

settings = $(addprefix .settings/,$(1))

IMPORT = rec-import $(if $(TEXT),--text "$$TEXT" )$(if $(LABEL),--label "$$LABEL" )$$IMPORT_FLAGS
# With int16 the threads cannot change a result, so no rule depends on them.
WITH_THREADS = $(if $(THREADS),--threads "$$THREADS")
WITH_MODEL = --model "$$MODEL" $(WITH_THREADS)

# Ends a command whose output is the target. After `>$@`, a kill would leave half of one.
INTO_TARGET = >$@.part && mv $@.part $@

# Writes its input to the target, but leaves an equal file alone, and so all that depends on it.
UPDATE = { state=$$(cat); [[ -f $@ && $$state == "$$(<$@)" ]] || printf '%s\n' "$$state" >$@; }

.settings:
	@mkdir -p $@

$(call settings,$(filter-out MODEL DATA,$(SETTINGS))): FORCE | .settings
	@printf %s "$$$(@F)" | $(UPDATE)

# The data and the model count by their contents. A model is downloaded only if it is not at hand.
.settings/DATA: FORCE | .settings
	@[[ -f $$DATA && -r $$DATA ]] || { echo "headgate: DATA is no readable file: $$DATA" >&2; exit 1; }
	@state=$$(rec-import --version && cksum <"$$DATA"); $(UPDATE) <<<"$$state"

.settings/MODEL: FORCE | .settings
	@folder=$$(HF_HUB_OFFLINE=1 bert-fetch -- "$$MODEL" 2>/dev/null || bert-fetch -- "$$MODEL"); \
	state=$$(cd -- "$$folder" && find -L . -maxdepth 1 -type f \
		\( -name '*.safetensors' -o -name 'config.json' -o -name '*token*.json' \
		-o -name 'vocab.*' -o -name 'merges.txt' \) -exec cksum {} + | LC_ALL=C sort); \
	$(UPDATE) <<<"$$state"
