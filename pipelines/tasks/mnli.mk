# Inference as in SNLI, over many genres. Williams et al. 2018.
mnli.title := MNLI
mnli.train := mnli/train.tsv.gz
mnli.test := mnli/dev_matched.tsv.gz
mnli.columns := --text sentence1,sentence2 --label gold_label

mnli.download := $(GLUE_SITE)/MNLI.zip
mnli.unpack = unzip -p "$$1" MNLI/$(file_name).tsv
mnli.public := $(GLUE_TABLE) $(mnli.columns)
