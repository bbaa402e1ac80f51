# Questions, each with a sentence that answers it or not. Rajpurkar et al. 2016; Wang et al. 2018.
qnli.title := QNLI
qnli.train := qnli/dev.tsv.gz
qnli.columns := --text question,sentence
