# Pairs of news sentences that are paraphrases (1) or not (0). Dolan and Brockett 2005.
mrpc.title := MRPC
mrpc.train := mrpc/train.tsv.gz
mrpc.valid := mrpc/dev.tsv.gz
mrpc.test := mrpc/test.tsv.gz
mrpc.columns := --text 4,5 --label quality

# GLUE's development pairs are those of the training file whose two ids it lists.
mrpc.download = https://dl.fbaipublicfiles.com/senteval/senteval_data/msr_paraphrase_$(if \
	$(filter test,$(part)),test.txt,train.txt $(GLUE_SITE)/mrpc_dev_ids.tsv)
mrpc.unpack = $(if $(filter test,$(part)),cat "$$1",awk -F '[\t\r]' \
	'NR == FNR { listed[$$1, $$2]; next } FNR == 1 || $(if $(filter train,$(part)),!)(($$2, $$3) in listed)' \
	"$$2" "$$1")
mrpc.public := $(GLUE_TABLE) $(mrpc.columns)
