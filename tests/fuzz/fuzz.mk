# libFuzzer on the parsers, included by tests/checks.mk.
#
# Each corpus grows under build/fuzz/corpus, and an input that fails is left in build/fuzz/failed.
# Once its fault is mended, copy it into tests/fuzz/found/NAME/.
# `make test` replays those and the seeds.
.PHONY: fuzz
fuzz: | $(filter deps,$(MAKECMDGOALS))

HARNESSES := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_SECONDS ?= 600
comma := ,
FUZZED = $(or $(subst $(comma), ,$(ONLY)),$(HARNESSES:tests/fuzz/fuzz_%.c=%))
FUZZ_SUPPORT = $(BUILD)/obj/tests/fuzz/fuzz.o $(BUILD)/lib/libheadgate.a
FUZZ_LIBS = -Wl,--wrap=hg_file_map,--wrap=hg_file_unmap,--wrap=hg_arena_alloc $(HG_LIBS)
kept_inputs = $(wildcard tests/fuzz/seeds/$(1) tests/fuzz/found/$(1))

fuzz:
	+@$(MAKE) $(EACH) $(FUZZED:%=fuzz/%) CC=clang-22 BUILD=$(BUILD)/fuzz \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

# These parse nothing, and clang takes many minutes to instrument their unrolled loops.
ifneq ($(findstring fuzzer-no-link,$(CFLAGS)),)
$(BUILD)/obj/lib/compute/kernels_%.o: override CFLAGS = -O2
endif

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(FUZZ_SUPPORT)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(FUZZ_LIBS) -o $@

# Inputs are small, so a large allocation or a long run is one that a declared size has caused.
# The harnesses write and sync files, which is far quicker in memory.
fuzz/%: export TMPDIR := $(or $(wildcard /dev/shm),$(TMPDIR))
fuzz/%: $(BUILD)/fuzzers/%
	mkdir -p $(BUILD)/corpus/$* $(BUILD)/failed
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -malloc_limit_mb=256 -close_fd_mask=2 \
		-dict=tests/fuzz/words/$*.dict -artifact_prefix=$(BUILD)/failed/$*- \
		$(BUILD)/corpus/$* $(call kept_inputs,$*) >$(BUILD)/$*.log 2>&1 || \
		{ tail -n 100 $(BUILD)/$*.log; exit 1; }
	echo "ok 1 $*: $$(grep DONE $(BUILD)/$*.log)"

$(BUILD)/replay/%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_SUPPORT)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(FUZZ_LIBS) -o $@

run/tests/fuzz/fuzz_%.c: $(BUILD)/replay/%
	@echo "# tests/fuzz/fuzz_$*.c"
	@$< $(wildcard $(addsuffix /*,$(call kept_inputs,$*))) 2>$<.log || { tail -n 100 $<.log; exit 1; }
