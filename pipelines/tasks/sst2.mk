# Sentences from film reviews, negative (0) or positive (1). Socher et al. 2013.
sst2.title := SST-2
sst2.train := sst2-sentences/train.txt.gz
sst2.valid := sst2-sentences/dev.txt.gz
sst2.test := sst2-sentences/test.txt.gz
sst2.columns := --format label-text
