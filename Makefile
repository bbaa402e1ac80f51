# headgate: `make deps` once, then `make`, `make test`, `make demo`.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
CACHE := $(or $(HEADGATE_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/headgate)
LINTERS := $(CACHE)/lint

PACKAGES := build-essential pkg-config ca-certificates bats jq python3 python3-msgpack lowdown \
	libgsl-dev libopenblas-dev libyaml-dev zlib1g-dev libmsgpack-dev libjansson-dev libdeflate-dev \
	libutf8proc-dev libxxhash-dev libcurl4-openssl-dev libssl-dev libcmocka-dev wordnet-base codespell
# What `make corrector` learns from, beside WordNet and codespell.
PACKAGES += wamerican-large wbritish-large pocketsphinx-en-us
# For lint and benchmarks.
PACKAGES += libhunspell-dev hunspell-en-us
PACKAGES += clang clang-format clang-tidy shellcheck mandoc python3-venv miller time

# Expanded on use, so that `make deps all` works where the libraries are not yet installed.
# GSL's own CBLAS is left out: OpenBLAS serves it.
MODULES := openblas yaml-0.1 zlib libdeflate jansson libutf8proc libxxhash libcurl libcrypto
HG_CPPFLAGS = -Ilib -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MODULES)))
HG_CFLAGS = -std=gnu11 -pthread -fPIC -fno-semantic-interposition -fno-math-errno -ffp-contract=off \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror) $(ISA)
HG_LIBS = -Wl,--as-needed -lgsl $(shell pkg-config --libs $(MODULES)) -lm -pthread

LIB_SOURCES := $(wildcard lib/*/*.c)
PROGRAMS := $(patsubst filters/%.c,$(BUILD)/bin/%,$(wildcard filters/*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all programs corrector install uninstall demo bert-base-sst2 deps clean
all programs: | $(filter deps,$(MAKECMDGOALS))

all:
	@$(MAKE) --no-print-directory $(PARALLEL) programs

programs: $(PROGRAMS) $(BUILD)/lib/libheadgate.so

# Makes the virtual environment $(1), unless it already holds the requirements $(2).
define python_environment
@cmp -s $(2) $(1)/requirements.txt || { \
	{ [ -x $(1)/bin/pip ] || python3 -m venv $(1); } && \
	$(1)/bin/pip install --quiet -r $(2) && cp $(2) $(1)/requirements.txt; }
endef

deps:
	@missing=$$(for p in $(PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	if [ -n "$$missing" ]; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update; \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
	fi
	$(call python_environment,$(LINTERS),.ci/requirements.txt)

# Only these files use more than the baseline instruction set, and they are chosen at run time.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
%/kernels_avx2.o %/kernels_avx2.c.ok: ISA := -mavx2 -mfma
%/kernels_avx512.o %/kernels_avx512.c.ok: ISA := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma
endif

# Plain loops over floats, left to the compiler to vectorise.
$(BUILD)/obj/lib/nn/%.o $(BUILD)/obj/lib/scrnn/%.o: HG_CFLAGS += -ftree-vectorize -fno-trapping-math

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(HG_CPPFLAGS) $(CPPFLAGS) $(HG_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/lib/libheadgate.a: $(call objects,$(LIB_SOURCES))
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/lib/libheadgate.so: $(call objects,$(LIB_SOURCES))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ $(HG_LIBS) -o $@

# Linked statically, so that each program loads only the system libraries it uses.
$(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(BUILD)/lib/libheadgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HG_LIBS) -o $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,$(UNIT_SUPPORT)) $(BUILD)/lib/libheadgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(HG_LIBS) -o $@

corrector: all
	HEADGATE_BUILD=$(abspath $(BUILD)) pipelines/headgate corrector

demo: all
	HEADGATE_BUILD=$(abspath $(BUILD)) pipelines/headgate demo OUT=$(BUILD)/demo

# The BERT-base classifier of headgate-results(7). An interrupted run resumes.
DATA_DIR ?= ../shared/data
BASE := google-bert/bert-base-uncased
sst2_tokens = rec-import --format label-text "$$DATA_DIR/sst2-sentences/$(1).txt.gz" | tokenize --model $(BASE)

bert-base-sst2: export DATA_DIR := $(DATA_DIR)
bert-base-sst2: export MODEL := $(CACHE)/models/bert-base-sst2
bert-base-sst2: export PATH := $(abspath $(BUILD))/bin:$(PATH)
bert-base-sst2: all
	[ -f "$$MODEL/config.json" ] || { bert-fetch $(BASE); $(call sst2_tokens,train) | \
		bert-train --model $(BASE) --labels negative,positive --epochs 2 --learning-rate 3e-5 \
			--valid <($(call sst2_tokens,dev)) -o "$$MODEL"; }
	$(call sst2_tokens,test) | bert-predict --model "$$MODEL" | rec-eval accuracy

# Markdown pages are man/NAME.SECTION.md.
PREFIX ?= /usr/local
PAGES := $(patsubst man/%.md,%,$(wildcard man/*.[1-8].md))
installed_page = share/man/man$(subst .,,$(suffix $(1)))/$(1)
install uninstall: export TARGET := $(DESTDIR)$(PREFIX)

install: all
	install -D -t "$$TARGET/bin" $(PROGRAMS) pipelines/headgate
	mkdir -p "$$TARGET/share/headgate" && cp -R pipelines examples "$$TARGET/share/headgate"
	@$(foreach page,$(PAGES),lowdown -s -Tman man/$(page).md | \
		install -D -m 644 /dev/stdin "$$TARGET/$(call installed_page,$(page))";)

uninstall:
	@cd "$$TARGET" && rm -rf share/headgate && rm -f bin/headgate $(PROGRAMS:$(BUILD)/%=%) \
		$(foreach page,$(PAGES),$(call installed_page,$(page)))

include tests/checks.mk

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
