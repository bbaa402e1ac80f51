# Makes data/TASK.train.hgs, .valid.hgs and .test.hgs for each task file in pipelines/tasks, and
# data/neighbours.json.gz, from DATA_DIR or else from the public downloads: see headgate-tasks(5).
#
# A task file gives TASK.title, and the files TASK.train, .valid and .test under DATA_DIR. A part
# that has no file is cut from the training file by source. The rest is optional:
#
#   TASK.columns   rec-import's options for those files; or TASK.PART.columns for one
#   TASK.tidy      a jq filter for each text
#   TASK.select    rec-select's options
#   TASK.download  the addresses that a part needs; each is in tasks/downloads.sha256
#   TASK.unpack    a command that prints the part, given those files as $1 and $2
#   TASK.public    rec-import's options for what it prints
SETTINGS += MIRROR
include pipelines/common.mk

GITHUB := https://raw.githubusercontent.com
GLUE_SITE := https://dl.fbaipublicfiles.com/glue/data
# Quotes are text. Like the published loaders, this leaves out a row that lacks cells.
GLUE_TABLE := --format tsv --quotes text --keep-going
KNOWN_TASKS := sst2 yelp agnews mrpc imdb snli rte mnli qqp qnli scitail cola stsb ptb
include $(KNOWN_TASKS:%=pipelines/tasks/%.mk)

# The counter-fitted neighbours of each word (Mrkšić et al. 2016), as listed by Jia et al. (2019).
neighbours.json := counterfitted/counterfitted_neighbors.json.gz
neighbours.download := \
	$(GITHUB)/robinjia/certified-word-sub/4fa78a459a3fdcecf544b7d10ffd2b9494d74a2b/data/counterfitted_neighbors.json

task = $(basename $*)
part = $(subst .,,$(suffix $*))
file_part = $(if $($*),$(part),train)
file_name = $(basename $(basename $(notdir $($(task).$(file_part)))))
cut_parts = $(if $($(task).test),$(if $($(task).valid),,train=90$(,)valid=10),train=70$(,)valid=5$(,)test=25)
cut = $(if $(and $(filter train,$(file_part)),$(cut_parts)),--parts $(cut_parts) --split $(part) )

ifneq ($(DATA_DIR),)
FIND_FILES = set -- "$$DATA_DIR/$($(task).$(file_part))"; [[ -e $$1 || ! -e $${1%.gz} ]] || set -- "$${1%.gz}"
DESCRIBE_FILES = $(FIND_FILES); [[ -f $$1 && -r $$1 ]] || \
	{ echo "headgate: DATA_DIR has no readable file $$1: see headgate-tasks(5)" >&2; exit 1; }; \
	cksum < "$$1"
READ_PART = rec-import $(or $($(task).$(file_part).columns),$($(task).columns)) "$$1"
else
FIND_FILES = set --; for address in $($(task).download); do \
	file=$$(bash "$$HEADGATE_SHARE/pipelines/tasks/download" $$address); set -- "$$@" "$$file"; done
DESCRIBE_FILES = echo $($(task).download)
READ_PART = $(or $($(task).unpack),cat "$$1") | rec-import $($(task).public) \
	| rec-select --where error= --fields id,seq,source,text,text2,label
endif

PARTS := $(foreach task,$(KNOWN_TASKS),$(task).train $(task).valid $(task).test)

# A local file counts by its contents.
$(patsubst %,.settings/%.file,$(PARTS) neighbours.json): .settings/%.file: FORCE | .settings
	@state=$$($(DESCRIBE_FILES)); $(UPDATE) <<<"$$state"

$(PARTS:%=data/%.hgs): data/%.hgs: .settings/%.file $(call settings,DATA_DIR)
	$(call step,Reading $($(task).title))
	@mkdir -p data
	$(FIND_FILES); $(READ_PART) \
	| $(if $($(task).tidy),$(call edit,'.text |= ($($(task).tidy))') | )rec-select $($(task).select) $(cut)-o $@

data/neighbours.json.gz: data/%.gz: .settings/%.file $(call settings,DATA_DIR)
	$(call step,Reading each word's neighbours)
	@mkdir -p data
	$(FIND_FILES); zcat -f < "$$1" | gzip $(INTO_TARGET)
