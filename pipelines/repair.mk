# For pipelines with a CORRECTOR setting: a stamp of that corrector's contents. The default one is
# built on first use.
.settings/corrector-contents: FORCE | .settings
	@probe() { rec-import --format text </dev/null | scrnn-correct --corrector "$$CORRECTOR" \
		| rec-export --provenance | sed 's/.*"derived"//'; }; \
	[[ $$CORRECTOR != english ]] || probe &>/dev/null \
		|| PATH=$$PATH:$$HEADGATE_SHARE/pipelines headgate corrector V=$(VERBOSE) $(SILENT:%=-%); \
	state=$$(probe); $(UPDATE) <<<"$$state"

# A guard's file says where its model and its corrector are, so it is made again when they move.
.settings/places: FORCE | .settings
	@for part in "$$MODEL" "$$CORRECTOR"; do realpath -qe -- "$$part" || echo "$$part"; done | $(UPDATE)
