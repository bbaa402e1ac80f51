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

# A compiler that `make deps` is about to install is checked by the make that then builds.
ifneq ($(filter-out deps clean dist uninstall,$(or $(MAKECMDGOALS),all)),)
COMPILER := $(shell $(CC) -dM -E -x c /dev/null 2>/dev/null | awk '{ is[$$2] = $$3 } \
	END { if (NR) print (is["__GNUC__"] >= 16 || is["__clang_major__"] >= 22 ? "fit" : "old") }')
ifeq ($(filter fit deps,$(or $(COMPILER),$(MAKECMDGOALS))),)
$(error headgate is C23 and needs GCC 16 or clang 22, which "$(CC)" is not: name one with CC=)
endif
endif

VERSION := $(shell sed -n 's/^.define HG_VERSION "\(.*\)"/\1/p' lib/base/version.h)
# Structures are part of the interface, so it has the major and the minor version.
SONAME := libheadgate.so.$(basename $(VERSION))

# The tools and data that the pipelines and examples use, which the .deb depends on.
RUN_PACKAGES := make jq python3 ca-certificates wordnet-base codespell
# What `make corrector` learns from, beside WordNet and codespell.
RUN_PACKAGES += wamerican-large wbritish-large pocketsphinx-en-us
# For the downloads of `headgate reproduce`.
RUN_PACKAGES += curl unzip
PACKAGES := $(RUN_PACKAGES) build-essential pkg-config lowdown libgsl-dev libopenblas-dev \
	libyaml-dev zlib1g-dev libmsgpack-dev libjansson-dev libdeflate-dev libutf8proc-dev \
	libxxhash-dev libcurl4-openssl-dev libssl-dev
# For the tests.
PACKAGES += bats git python3-msgpack libcmocka-dev
# For lint, fuzzing and benchmarks.
PACKAGES += libhunspell-dev hunspell-en-us
PACKAGES += clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev llvm-22
PACKAGES += shellcheck mandoc python3-venv miller time

# Expanded on use, so that `make deps all` works where the libraries are not yet installed.
# GSL's own CBLAS is left out: OpenBLAS serves it.
MODULES := openblas yaml-0.1 zlib libdeflate jansson libutf8proc libxxhash libcurl libcrypto
HG_CPPFLAGS = -Ilib -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MODULES)))
# Debugging information would name the compiler's folder, by both of its spellings.
COMPILER_HEADERS := $(shell $(CC) -print-file-name=include 2>/dev/null)
ANONYMOUS := $(foreach path,$(COMPILER_HEADERS) $(realpath $(COMPILER_HEADERS)),-ffile-prefix-map=$(path)=include)
HG_CFLAGS = -std=gnu23 -pthread -fPIC -fno-semantic-interposition -fno-math-errno -ffp-contract=off \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wmissing-variable-declarations \
	$(if $(WERROR),-Werror) $(ANONYMOUS) $(ISA)
HG_LIBS = -Wl,--as-needed -lgsl $(shell pkg-config --libs $(MODULES)) -lm -pthread

LIB_SOURCES := $(wildcard lib/*/*.c)
PROGRAMS := $(patsubst filters/%.c,$(BUILD)/bin/%,$(wildcard filters/*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
PUBLIC_HEADERS = $(sort $(filter lib/%.h,$(shell $(CC) $(HG_CPPFLAGS) -MM lib/headgate/headgate.h)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all programs corrector demo bert-base-sst2 papers-page deps clean
all programs: | $(filter deps,$(MAKECMDGOALS))

all:
	@$(MAKE) --no-print-directory $(PARALLEL) programs

programs: $(PROGRAMS) $(BUILD)/lib/libheadgate.so
	@:

deps:
	@command -v apt-get >/dev/null || { echo "Without apt, install the likes of: $(PACKAGES)" >&2; exit 1; }
	@missing=$$(for p in $(PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	if [ -n "$$missing" ]; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update; \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
	fi

# Only these files use more than the baseline instruction set, and they are chosen at run time.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
%/kernels_avx2.o %/kernels_avx2.c.ok: ISA := -mavx2 -mfma
%/kernels_avx512.o %/kernels_avx512.c.ok: ISA := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma
endif

# Plain loops over floats, of lengths and with comparisons that -O2 alone would not vectorise.
$(BUILD)/obj/lib/nn/%.o $(BUILD)/obj/lib/scrnn/%.o $(BUILD)/obj/lib/compute/blas.%: HG_CFLAGS += -ftree-vectorize -fno-trapping-math

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(HG_CPPFLAGS) $(CPPFLAGS) $(HG_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/lib/libheadgate.a: $(call objects,$(LIB_SOURCES))
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) qcs $@ $^

# The symbols that the public headers declare.
$(BUILD)/lib/exports: $(BUILD)/lib/libheadgate.a
	@$(CC) $(HG_CPPFLAGS) -E -P lib/headgate/headgate.h | grep -ow 'hg_\w*' | \
		grep -xFf <(nm --extern-only --defined-only $< | cut -s -d ' ' -f 3) | sort -u >$@

$(BUILD)/lib/libheadgate.so: $(BUILD)/lib/libheadgate.a $(BUILD)/lib/exports
	@echo "{ global: $$(sed 's/$$/;/' $(@D)/exports) local: *; };" >$(@D)/exports.map
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script,$(@D)/exports.map \
		$$(sed 's/^/-u /' $(@D)/exports) $< $(HG_LIBS) -o $@

# Linked statically, so that each program loads only the system libraries it uses.
$(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(BUILD)/obj/lib/compute/blas_start.o $(BUILD)/lib/libheadgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HG_LIBS) -o $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,$(UNIT_SUPPORT)) $(BUILD)/lib/libheadgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(HG_LIBS) -o $@

HEADGATE = HEADGATE_BUILD=$(abspath $(BUILD)) pipelines/headgate $@ V=$(filter 1,$(V)) \
	$(if $(findstring s,$(firstword -$(MAKEFLAGS))),-s)

corrector: all
	@$(HEADGATE)

demo: all
	@$(HEADGATE) OUT=$(BUILD)/demo

papers-page:
	man/results/page.sh manual >man/page.part && mv man/page.part man/headgate-papers.7.md
	man/results/page.sh tables >man/page.part && mv man/page.part man/results/papers.md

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

include packaging/install.mk
include tests/checks.mk

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
