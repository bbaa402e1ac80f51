# Science statements that a web sentence entails or not. Khot et al. 2018.
scitail.title := SciTail
scitail.train := scitail/train.tsv.gz
scitail.valid := scitail/dev.tsv.gz
scitail.test := scitail/test.tsv.gz
scitail.columns := --text 1,2 --label 3

scitail.download := http://data.allenai.org.s3.amazonaws.com/downloads/SciTailV1.1.zip
scitail.unpack = unzip -p "$$1" SciTailV1.1/tsv_format/scitail_1.0_$(file_name).tsv
scitail.public := $(GLUE_TABLE) --no-header $(scitail.columns)
