# Pairs of sentences with their similarity, from 0 to 5. Cer et al. 2017.
stsb.title := STS-B
stsb.train := stsb/train.tsv.gz
stsb.test := stsb/dev.tsv.gz
stsb.columns := --text sentence1,sentence2 --label score

stsb.download := $(GLUE_SITE)/STS-B.zip
stsb.unpack = unzip -p "$$1" STS-B/$(file_name).tsv
stsb.public := $(GLUE_TABLE) $(stsb.columns)
