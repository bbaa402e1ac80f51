# Tests, lint and benchmarks, included by the top Makefile. Each file is a target of its own, so
# they run side by side and one failure hides no other.
#
#   make test [TESTS='tests/a.bats tests/unit/test_b.c']   needs no network and no data
#   make test-sanitized [TESTS=...]                        those of C code, under ASan and UBSan
#   make test-threads [TESTS=...]                          what has threads, under ThreadSanitizer
#   make test-real [TESTS=...]                             real models, and data from DATA_DIR
#   make test-peers                                        what needs PyTorch and pandas, from PyPI
#   make test-cluster                                      Slurm and ssh; as root, or with sudo
#   make test-package                                      installs the last commit, and its .deb
#   make fuzz [ONLY=stream,import] [FUZZ_SECONDS=600]      libFuzzer on the parsers
#   make test-aarch64                                      an Arm build under qemu-user
#   make lint [FILES='lib/base/str.c man/perturb.1.md'] [VERBOSE=1]
#   make bench [ONLY=predict,gates] [SCALE=2]              writes man/results/bench.json
#   make performance-page                                  its tables, from that file
.PHONY: test test-sanitized test-real lint peers textattack-peer bench
test test-sanitized test-real lint peers bench: | $(filter deps,$(MAKECMDGOALS))

EACH = --silent --keep-going --output-sync=target $(PARALLEL)

# Makes the virtual environment $(1), unless it already holds the requirements $(2).
define python_environment
@cmp -s $(2) $(1)/requirements.txt || { \
	{ [ -x $(1)/bin/pip ] || python3 -m venv $(1); } && \
	$(1)/bin/pip install --quiet -r $(2) && cp $(2) $(1)/requirements.txt; }
endef

# Tests

TESTS = $(wildcard tests/unit/test_*.c tests/fuzz/fuzz_*.c tests/*.bats)
REAL_MODELS := distilbert/distilbert-base-uncased-finetuned-sst-2-english FacebookAI/roberta-base
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
REAL_MODELS += sentence-transformers/all-MiniLM-L6-v2 google-bert/bert-base-uncased

# Tests start makes of their own, which must not inherit this one's flags.
TEST_ENV = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL HEADGATE_BUILD=$(abspath $(BUILD))

test:
	+@$(MAKE) $(EACH) $(TESTS:%=run/%)

# These test make and shell code, by thousands of runs of programs that have tests of their own.
SCRIPT_TESTS := $(wildcard tests/reproduce-*.bats) \
	$(patsubst %,tests/%.bats,bench checks examples harden headgate manual shards)

test-sanitized: TESTS := $(filter-out $(SCRIPT_TESTS),$(TESTS))
test-sanitized:
	@$(MAKE) --no-print-directory test TESTS='$(TESTS)' BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

# ThreadSanitizer may not cope with newer kernels' random addresses, so those are switched off where
# that is allowed.
.PHONY: test-threads
test-threads: TESTS = tests/unit/test_threads.c tests/threads.bats
test-threads: | $(filter deps,$(MAKECMDGOALS))
	@$$(setarch -R echo setarch -R 2>/dev/null) $(MAKE) --no-print-directory test TESTS='$(TESTS)' \
		BUILD=$(BUILD)/threads CFLAGS='-O2 -g -fsanitize=thread'

test-real: TESTS = $(wildcard tests/real/*.bats)
test-real: all
	@$(MAKE) $(EACH) $(BUILD)/unit/test_session $(BUILD)/unit/test_states
	for model in $(REAL_MODELS); do $(BUILD)/bin/bert-fetch $$model; done
	+@$(MAKE) $(EACH) $(TESTS:%=run/%)

.PHONY: test-peers
test-peers: all peers
	@PATH="$(CACHE)/peers/bin:$$PATH" $(TEST_ENV) bats --tap --print-output-on-failure tests/peers </dev/null

.PHONY: test-cluster
test-cluster: AS_ROOT = $$([ "$$(id -u)" = 0 ] || echo sudo)
test-cluster: all
	$(AS_ROOT) tests/cluster/install.sh
	$(AS_ROOT) $(TEST_ENV) tests/cluster/isolated.sh \
		bats --tap --print-output-on-failure tests/cluster </dev/null

# It builds a clone of its own.
.PHONY: test-package
test-package:
	@$(TEST_ENV) bats --tap --print-output-on-failure tests/package </dev/null

.PHONY: test-aarch64
test-aarch64: LIBRARIES := $(filter %-dev,$(PACKAGES))
test-aarch64:
	@$(MAKE) --no-print-directory deps PACKAGES='clang-22 lld-22 qemu-user'
	@$(TEST_ENV) JOBS=$(JOBS) tests/aarch64.sh $(BUILD)/aarch64 $(CACHE)/arm64 \
		libc6-dev libgcc-12-dev $(filter-out libhunspell-dev libclang-%,$(LIBRARIES))

run/tests/unit/%.c: $(BUILD)/unit/%
	@echo "# tests/unit/$*.c"
	@cache=$$(mktemp -d); trap 'rm -rf "$$cache"' EXIT; \
	$(TEST_ENV) HEADGATE_CACHE=$$cache CMOCKA_MESSAGE_OUTPUT=TAP $<

FITTING = $(if $(findstring -fsanitize,$(CFLAGS)),--filter-tags '!unsanitized')

run/%.bats: %.bats programs
	@echo "# $<"
	@$(TEST_ENV) bats --tap --print-output-on-failure $(FITTING) $< </dev/null

include tests/fuzz/fuzz.mk

# Lint

FILES = $(shell find .ci $(wildcard examples filters lib man packaging pipelines tests) -type f \
	\( -name '*.[ch]' -o -name '*.py' -o -name '*.bats' -o -name '*.bash' -o -name '*.sh' \
	-o -name '*.[1-8].md' -o -perm -u+x ! -name '*.*' \))
LINTED := $(BUILD)/lint
LINTERS := $(CACHE)/lint

# From PyPI, and so on first use: nothing but lint and benchmarks needs more than apt.
.PHONY: linters
linters:
	$(call python_environment,$(LINTERS),.ci/requirements.txt)

lint:
	+@$(MAKE) $(EACH) $(FILES:%=$(LINTED)/%.ok) $(if $(filter file,$(origin FILES)),lint-structure)

# The headers must compile together: a name that two of them define shows nowhere else.
.PHONY: lint-structure
lint-structure: programs
	@echo "  LINT  lib/"
	@tests/structure.sh $(BUILD)
	@printf '#include "%s"\n' $(patsubst lib/%,%,$(wildcard lib/*/*.h)) | \
		$(CC) $(HG_CPPFLAGS) $(CPPFLAGS) $(HG_CFLAGS) -fsyntax-only -x c -

define lint_with
@echo "  LINT  $<"
@$(1)
@mkdir -p $(@D) && touch $@
endef

CHECK_FORMAT = clang-format-22 --dry-run -Werror $<
TIDY = clang-tidy-22 --quiet $< -- $(HG_CPPFLAGS) $(CPPFLAGS) $(HG_CFLAGS) -fno-caret-diagnostics \
	$(if $(VERBOSE),,| sed -n '/error: /,+2p')
RUFF = $(LINTERS)/bin/ruff format --quiet --diff $< && $(LINTERS)/bin/ruff check --quiet $<

$(LINTED)/%.c.ok: %.c $(wildcard lib/*/*.h tests/unit/*.h) .clang-format .clang-tidy
	$(call lint_with,$(CHECK_FORMAT); $(TIDY))

$(LINTED)/%.h.ok: %.h .clang-format
	$(call lint_with,$(CHECK_FORMAT))

$(LINTED)/tests/%.py.ok: tests/%.py .ruff.toml | linters
	$(call lint_with,$(RUFF))

$(LINTED)/%.py.ok: %.py .ruff.toml .mypy.ini | linters
	$(call lint_with,$(RUFF) && $(LINTERS)/bin/mypy --no-error-summary $<)

$(LINTED)/%.md.ok: %.md
	$(call lint_with,lowdown -s -Tman $< | mandoc -Tlint -Werror)

# Tests quote scripts for `bash -c`, each is a subshell, and `run` sets variables unseen.
$(LINTED)/%.bats.ok: %.bats .shellcheckrc
	$(call lint_with,shellcheck -e SC2016 -e SC2030 -e SC2031 -e SC2154 $<)

$(LINTED)/%.ok: % .shellcheckrc
	$(call lint_with,shellcheck $<)

# Benchmarks

peers:
	$(call python_environment,$(CACHE)/peers,tests/bench/requirements.txt)

# TextAttack's word lists are in conda-forge's nltk_data. Without micromamba or NLTK_DATA, its
# benchmark is left out. NLTK reads no file that is hard-linked or that others can write, as
# conda's are, so the three corpora are copied.
TEXTATTACK := $(CACHE)/textattack
NLTK_DATA ?= $(CACHE)/nltk_data
SITE = $$($(1)/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

$(CACHE)/nltk_data:
	@command -v micromamba >/dev/null || exit 0; umask 022; rm -rf $@.new; \
	micromamba create -q -y -p $@.new/conda -c conda-forge --no-deps nltk_data; \
	mkdir $@.new/corpora; cp -r --no-preserve=mode \
		$@.new/conda/lib/nltk_data/corpora/{stopwords,wordnet,omw-1.4} $@.new/corpora; \
	rm -rf $@.new/conda; mv $@.new $@

textattack-peer: peers $(NLTK_DATA)
	@[ -x $(TEXTATTACK)/bin/pip ] || python3 -m venv $(TEXTATTACK)
	@echo "$(call SITE,$(CACHE)/peers)" >"$(call SITE,$(TEXTATTACK))/peers.pth"
	$(call python_environment,$(TEXTATTACK),tests/bench/textattack.txt)

$(BUILD)/bench/peak: $(BUILD)/obj/tests/bench/peak.o $(BUILD)/lib/libheadgate.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HG_LIBS) -o $@

bench: all peers $(if $(findstring attacks,$(or $(ONLY),attacks)),textattack-peer)
	@$(MAKE) $(EACH) $(BUILD)/bench/peak
	@$(TEST_ENV) NLTK_DATA=$(abspath $(NLTK_DATA)) TEXTATTACK_PYTHON=$(TEXTATTACK)/bin/python \
		PEERS_CACHE=$(CACHE)/peers $(CACHE)/peers/bin/python $(CURDIR)/tests/bench \
		$(if $(ONLY),--only $(ONLY)) $(if $(SCALE),--scale $(SCALE))

.PHONY: performance-page
performance-page: PAGE = man/headgate-performance.7.md
performance-page:
	@page=$$(python3 tests/bench/page.py man/results/bench.json $(PAGE)); printf '%s\n' "$$page" >$(PAGE)
