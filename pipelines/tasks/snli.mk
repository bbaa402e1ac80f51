# Captions, each with a hypothesis that follows, is neutral or contradicts. Bowman et al. 2015.
snli.title := SNLI
snli.train := snli/train.tsv.gz
snli.valid := snli/dev.tsv.gz
snli.test := snli/test.tsv.gz
snli.columns := --text sentence1,sentence2 --label gold_label
# A dash is for a pair on which the annotators did not agree.
snli.select := --where 'label!=-'

snli.download := https://nlp.stanford.edu/projects/snli/snli_1.0.zip
snli.unpack = unzip -p "$$1" snli_1.0/snli_1.0_$(file_name).txt | cut -f 1,6,7
snli.public := $(GLUE_TABLE) $(snli.columns)
