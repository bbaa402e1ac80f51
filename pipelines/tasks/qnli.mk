# Questions, each with a sentence that answers it or not. Rajpurkar et al. 2016; Wang et al. 2018.
qnli.title := QNLI
qnli.train := qnli/dev.tsv.gz
qnli.columns := --text question,sentence

# DATA_DIR has only the development file, but the download has both.
qnli.download := $(GLUE_SITE)/QNLIv2.zip
qnli.unpack = unzip -p "$$1" QNLI/$(file_name).tsv
qnli.public := $(GLUE_TABLE) $(qnli.columns)
ifeq ($(DATA_DIR),)
qnli.train := qnli/train.tsv.gz
qnli.test := qnli/dev.tsv.gz
endif
