# For pipelines with a CORRECTOR setting: a stamp of that corrector's contents. The default one is
# built on first use.
.settings/corrector-contents: FORCE | .settings
	@probe() { rec-import --format text </dev/null | scrnn-correct --corrector "$$CORRECTOR" \
		| rec-export --provenance | sed 's/.*"derived"//'; }; \
	[[ $$CORRECTOR != english ]] || probe &>/dev/null \
		|| PATH=$$PATH:$$HEADGATE_SHARE/pipelines headgate corrector -s; \
	state=$$(probe); $(UPDATE) <<<"$$state"
