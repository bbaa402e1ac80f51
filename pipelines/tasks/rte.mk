# Passages, each with a hypothesis that follows or not. Dagan et al. 2006; Wang et al. 2018.
rte.title := RTE
rte.train := rte/train.tsv.gz
rte.test := rte/dev.tsv.gz
rte.columns := --text sentence1,sentence2

rte.download := $(GLUE_SITE)/RTE.zip
rte.unpack = unzip -p "$$1" RTE/$(file_name).tsv
rte.public := $(GLUE_TABLE) $(rte.columns)
