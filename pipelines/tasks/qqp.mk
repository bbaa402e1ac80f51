# Pairs of questions that are duplicates (1) or not (0). Iyer, Dandekar and Csernai 2017.
qqp.title := QQP
qqp.train := qqp/train.tsv.gz
qqp.test := qqp/dev.tsv.gz
qqp.columns := --text question1,question2 --label is_duplicate

qqp.download := $(GLUE_SITE)/QQP-clean.zip
qqp.unpack = unzip -p "$$1" QQP/$(file_name).tsv
qqp.public := $(GLUE_TABLE) $(qqp.columns)
