# Captions, each with a hypothesis that follows, is neutral or contradicts. Bowman et al. 2015.
snli.title := SNLI
snli.train := snli/train.tsv.gz
snli.valid := snli/dev.tsv.gz
snli.test := snli/test.tsv.gz
snli.columns := --text sentence1,sentence2 --label gold_label
