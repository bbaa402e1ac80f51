# What the runs over a whole corpus share. Include it after listing the run's own settings.
SETTINGS += DATA TEXT LABEL IMPORT_FLAGS THREADS
REQUIRED += DATA
include pipelines/sharded.mk
include pipelines/common.mk

WITH_THREADS = $(if $(THREADS),--threads "$$THREADS")
WITH_MODEL = --model "$$MODEL" $(WITH_THREADS)

texts.hgs: $(call settings,DATA TEXT LABEL IMPORT_FLAGS)
	rec-import $(if $(TEXT),--text "$$TEXT" )$(if $(LABEL),--label "$$LABEL" )$$IMPORT_FLAGS -o $@ "$$DATA"
