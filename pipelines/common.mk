# What every pipeline shares. Include it after listing SETTINGS, the variables that a user may
# set, and the REQUIRED ones among them. The default of NAME is NAME.default; a NAME that happens to
# be in the environment is ignored. `headgate` runs make in the output folder.
#
# A setting reaches a recipe only through the environment, as "$$NAME", so neither make nor the
# shell ever reads its value as code. A rule depends on $(call settings,NAME...) for those it uses.
# Other files that its programs read need no mention: see files.sh. List in ALSO_WRITES the files
# and folders that recipes write beside their targets. Pipelines of one FAMILY may share a folder.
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
$(foreach name,$(filter-out $(SETTINGS) V,$(.VARIABLES)),\
	$(if $(call given,$(name)),$(error there is no setting $(name))))

check-settings:
	@:

# A recipe starts with $(call step,WORDS), which tells the user what it does. WORDS hold no comma.
# The commands show only under V=1, and under -s nothing does.
VERBOSE := $(if $(call given,V),$(filter 1,$(value V)))
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(SILENT),,@printf '* %-48s %s\n' "$(1)" $(@:/config.json=) >&2)
ifeq ($(VERBOSE),)
.SILENT:
endif

settings = $(addprefix .settings/,$(1))

IMPORT = rec-import $(if $(TEXT),--text "$$TEXT" )$(if $(LABEL),--label "$$LABEL" )$$IMPORT_FLAGS
# With int16 the threads cannot change a result, so no rule depends on them.
WITH_THREADS = $(if $(THREADS),--threads "$$THREADS")
WITH_MODEL = --model "$$MODEL" $(WITH_THREADS)

# Ends a command whose output is the target. After `>$@`, a kill would leave half of one.
INTO_TARGET = >$@.part && mv $@.part $@

export HEADGATE_READS = $(if $(filter-out .settings%,$@),$(CURDIR)/.settings/reads/$(subst /,+,$@).log)

# Writes a digest of its input to the target, but leaves an equal file alone, and so all that
# depends on it. A digest, since a setting may hold a key.
UPDATE = { digest=$$(sha256sum); [[ -f $@ && $$digest == "$$(<$@)" ]] || printf '%s\n' "$$digest" >$@; }

.settings:
	@mkdir -p $@

$(call settings,$(filter-out MODEL DATA TEST,$(SETTINGS))): FORCE | .settings
	@printf %s "$$$(@F)" | $(UPDATE)

# Data and the model count by their contents, wherever they are. An extension chooses a format.
$(call settings,DATA TEST): FORCE | .settings
	@file=$$$(@F); name=$${file##*/}; name=$${name%.gz}; \
	[[ -f $$file && -r $$file ]] || { echo "headgate: $(@F) is no readable file: $$file" >&2; exit 1; }; \
	printf '%s\0' "$$file" >>.settings/reads/.watched; \
	state=$$(rec-import --version && cksum <"$$file" && echo "$${name#"$${name%.*}"}"); $(UPDATE) <<<"$$state"

# $(call fetched,NAME) is the folder of the model in that setting, downloaded if it is not at hand.
fetched = $$(HF_HUB_OFFLINE=1 bert-fetch -- "$$$(1)" 2>/dev/null || bert-fetch -- "$$$(1)")
MODEL_FILES := -maxdepth 1 -type f \( -name '*model*.safetensors' -o -name '*config.json' \
	-o -name '*token*.json' -o -name 'vocab.*' -o -name 'merges.txt' \)

.settings/MODEL: FORCE | .settings
	@folder=$(call fetched,MODEL); \
	find -L "$$folder" $(MODEL_FILES) -print0 >>.settings/reads/.watched; \
	state=$$(cd -- "$$folder" && find -L . $(MODEL_FILES) -exec cksum {} + | LC_ALL=C sort); \
	$(UPDATE) <<<"$$state"
