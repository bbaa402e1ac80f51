# What the runs over a whole corpus share. Include it after listing the run's own settings.
SETTINGS += DATA TEXT LABEL IMPORT_FLAGS THREADS
REQUIRED += DATA
FAMILY := corpus
include pipelines/sharded.mk
include pipelines/common.mk

texts.hgs: $(call settings,DATA TEXT LABEL IMPORT_FLAGS)
	$(call step,Reading the texts)
	$(IMPORT) -o $@ "$$DATA"
