# Passages, each with a hypothesis that follows or not. Dagan et al. 2006; Wang et al. 2018.
rte.title := RTE
rte.train := rte/train.tsv.gz
rte.test := rte/dev.tsv.gz
rte.columns := --text sentence1,sentence2
