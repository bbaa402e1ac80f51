# Makes data/TASK.train.hgs, .valid.hgs and .test.hgs for each task file in pipelines/tasks.
#
# A task file gives TASK.title; the files TASK.train, .valid and .test under DATA_DIR; rec-import's
# options as TASK.columns or TASK.PART.columns; and, as TASK.tidy, a jq filter for each text.
# A part that has no file is cut from the training file by source.
include pipelines/common.mk
.SECONDARY:
KNOWN_TASKS := sst2 yelp agnews mrpc imdb snli rte mnli qqp qnli scitail cola stsb ptb
include $(KNOWN_TASKS:%=pipelines/tasks/%.mk)

task = $(basename $*)
part = $(subst .,,$(suffix $*))
file_part = $(if $($*),$(part),train)
cut_parts = $(if $($(task).test),$(if $($(task).valid),,train=90$(,)valid=10),train=70$(,)valid=5$(,)test=25)

data/%.hgs: $(call settings,DATA_DIR)
	@mkdir -p data
	rec-import $(or $($(task).$(file_part).columns),$($(task).columns)) "$$DATA_DIR/$($(task).$(file_part))" \
	| $(if $($(task).tidy),$(call edit,'.text |= ($($(task).tidy))') | )rec-select \
		$(if $(and $(filter train,$(file_part)),$(cut_parts)),--parts $(cut_parts) --split $(part) )-o $@

data/neighbours.json.gz: $(call settings,DATA_DIR)
	@mkdir -p data
	cat "$$DATA_DIR/counterfitted/counterfitted_neighbors.json.gz" $(INTO_TARGET)
