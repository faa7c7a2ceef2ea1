# Installs, uninstalls, and builds the Debian package. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
LDCONFIG ?= /sbin/ldconfig

VERSION := $(shell sed -n 's/.*PMUSHIM_VERSION "\(.*\)"/\1/p' include/version.h)

# The man pages and the completions come from the tool's --help and from docs/.
MANUAL := $(BUILD)/manual
COMPLETIONS := $(addprefix $(MANUAL)/completion.,bash zsh fish)

$(MANUAL)/commands.tsv: $(TOOL) mk/install/commands.awk
	@mkdir -p $(@D)
	awk -v tool=$(TOOL) -f mk/install/commands.awk >$@.new && mv $@.new $@

$(MANUAL)/completion.%: $(MANUAL)/commands.tsv mk/install/completion.awk mk/install/completion.bash
	awk -v shell=$* -f mk/install/completion.awk $< >$@.new && mv $@.new $@

$(MANUAL)/man/man1/pmushim.1: $(MANUAL)/commands.tsv README.md $(wildcard docs/*.md) \
		mk/install/manual.sh mk/install/manual.awk
	mk/install/manual.sh $< $(VERSION) $(MANUAL)/man

.PHONY: manual install uninstall deb
manual: $(MANUAL)/man/man1/pmushim.1 $(COMPLETIONS)

FILES = $(foreach name,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR ZSH_COMPLETIONS LDCONFIG \
	BUILD VERSION,$(name)='$($(name))') mk/install/files.sh

install: all manual
	@$(FILES) install

uninstall:
	@$(FILES) uninstall

deb:
	+@$(SUBMAKE) -s all manual
	@MAKE='$(MAKE) -s BUILD=$(BUILD)' mk/install/deb.sh $(BUILD) $(VERSION)
