# Pairs of news sentences that are paraphrases (1) or not (0). Dolan and Brockett 2005.
mrpc.title := MRPC
mrpc.train := mrpc/train.tsv.gz
mrpc.valid := mrpc/dev.tsv.gz
mrpc.test := mrpc/test.tsv.gz
mrpc.columns := --text 4,5 --label quality
