# Installation and releases, included by the top Makefile.
#
#   make install, make uninstall [PREFIX=/usr/local] [LIBDIR=PREFIX/lib] [DESTDIR=]
#   make dist                    build/headgate-VERSION.tar.gz, from the last commit
#   make deb [MAINTAINER=...]    build/headgate_VERSION-1_ARCHITECTURE.deb
.PHONY: install uninstall dist deb
install dist deb: | $(filter deps,$(MAKECMDGOALS))

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
MAINTAINER ?= The headgate project <headgate@example.invalid>
# The last commit's time, which every file of the tarball has too.
SOURCE_DATE_EPOCH ?= $(shell [ -e .git ] && git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)

# What the scripts find in their environment.
SCRIPT_SETTINGS = BUILD VERSION SONAME PREFIX LIBDIR DESTDIR MAINTAINER SOURCE_DATE_EPOCH \
	PROGRAM_NAMES PUBLIC_HEADERS PRIVATE_LIBS RUN_PACKAGES
PROGRAM_NAMES = $(notdir $(PROGRAMS))
PRIVATE_LIBS = $(filter-out -Wl%,$(HG_LIBS))
quoted = '$(subst ','\'',$(1))'
with = env $(foreach name,$(1),$(name)=$(call quoted,$($(name))))

install: all
	@$(call with,$(SCRIPT_SETTINGS)) packaging/install.sh install

uninstall:
	@$(call with,PREFIX LIBDIR DESTDIR) packaging/install.sh uninstall

dist:
	@[ -e .git ] || { echo 'make dist packs the last commit, so it needs a git checkout.' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'Changes that are not committed are left out.' >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=headgate-$(VERSION)/ -o $(BUILD)/headgate-$(VERSION).tar.gz HEAD

deb: all
	@stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	$(call with,$(SCRIPT_SETTINGS)) DESTDIR="$$stage/debian/headgate" PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) packaging/install.sh install >/dev/null; \
	$(call with,$(SCRIPT_SETTINGS)) packaging/deb.sh "$$stage"
