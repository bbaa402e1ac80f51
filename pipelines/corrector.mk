## corrector   build the general English corrector from data that Debian packages
##
##   OUT=           the folder for english.safetensors (default: the one in headgate's cache
##                  where scrnn-correct looks for it)
##   WORDNET=       WordNet's folder, for its definitions and examples (wordnet-base)
##   AMERICAN=, BRITISH=, NAMES=
##                  word lists (wamerican-large, wbritish-large, pocketsphinx-en-us)
##   NGRAMS=        a trigram model of everyday English (pocketsphinx-en-us)
##   MISSPELLINGS=  misspellings that people have made (codespell)
SOURCES := WORDNET AMERICAN BRITISH NAMES NGRAMS MISSPELLINGS
SETTINGS += $(SOURCES)
REQUIRED := $(SOURCES)
WORDNET.default := /usr/share/wordnet
AMERICAN.default := /usr/share/dict/american-english-large
BRITISH.default := /usr/share/dict/british-english-large
NAMES.default := /usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict
NGRAMS.default := /usr/share/pocketsphinx/model/en-us/en-us.lm.bin
MISSPELLINGS.default := /usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt
include pipelines/common.mk

all: english.safetensors

# A corrector that no longer opens counts as out of date.
.settings/contents: FORCE | .settings
	@rec-import </dev/null | scrnn-correct --corrector english.safetensors &>/dev/null || rm -f $@
	@$(foreach name,$(SOURCES),[[ -r $$$(name) ]] || { printf >&2 \
		'headgate: %s is missing: `headgate corrector --help` names its package\n' "$$$(name)"; exit 1; };)
	@state=$$(scrnn-train --version && cksum "$$WORDNET"/data.{noun,verb,adj,adv} \
		$(foreach name,$(filter-out WORDNET,$(SOURCES)),"$$$(name)")); $(UPDATE) <<<"$$state"

# Each definition and each example is a line; what follows an example is its author.
glosses.hgs: .settings/contents
	$(call step,Reading WordNet's sentences)
	cut -s -d '|' -f 2 "$$WORDNET"/data.{noun,verb,adj,adv} | tr ';' '\n' | sed 's/" *-.*//' \
	| rec-import --format text -o $@

# What only this list knows is nearly always a name, and capitals say so.
names.txt: .settings/contents
	$(call step,Reading the list of names)
	cut -d ' ' -f 1 "$$NAMES" | tr a-z A-Z $(INTO_TARGET)

english.safetensors: glosses.hgs names.txt
	$(call step,Building the English corrector)
	scrnn-train --words "$$AMERICAN" --words "$$BRITISH" --words names.txt --ngrams "$$NGRAMS" \
		--misspellings "$$MISSPELLINGS" --text-weight 0.25 -o $@ $<

.INTERMEDIATE: glosses.hgs names.txt
