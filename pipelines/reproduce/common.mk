# What the two papers' pipelines share. Include it first, then set the defaults of the paper's own
# SETTINGS from $(profile), then include data.mk.
PROFILES := small base full smoke
profile := $(if $(filter command,$(origin PROFILE)),$(value PROFILE),small)
$(if $(filter-out 1,$(words $(profile)))$(filter-out $(PROFILES),$(profile)),\
	$(error PROFILE is none of: $(PROFILES)))

# The word of a list that stands where the profile does in PROFILES.
by_profile = $(patsubst $(profile)=%,%,$(filter $(profile)=%,$(join $(addsuffix =,$(PROFILES)),$(1))))

SETTINGS += PROFILE ENCODER DATA_DIR THREADS
REQUIRED += ENCODER
PROFILE.default := small
MINILM := sentence-transformers/all-MiniLM-L6-v2
ENCODER.default := $(if $(filter base full,$(profile)),google-bert/bert-base-uncased,$(MINILM))

SCRIPTS = $$HEADGATE_SHARE/pipelines/reproduce
include pipelines/edit.mk
