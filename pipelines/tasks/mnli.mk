# Inference as in SNLI, over many genres. Williams et al. 2018.
mnli.title := MNLI
mnli.train := mnli/train.tsv.gz
mnli.test := mnli/dev_matched.tsv.gz
mnli.columns := --text sentence1,sentence2 --label gold_label
