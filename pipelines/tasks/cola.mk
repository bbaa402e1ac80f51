# Sentences that are acceptable (1) or not (0). Warstadt et al. 2019.
cola.title := CoLA
cola.train := cola/train.tsv.gz
cola.test := cola/dev.tsv.gz
cola.columns := --text 4 --label 2

cola.download := $(GLUE_SITE)/CoLA.zip
cola.unpack = unzip -p "$$1" CoLA/$(file_name).tsv
cola.public := $(GLUE_TABLE) $(cola.columns)
