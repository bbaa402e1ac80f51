# Science statements that a web sentence entails or not. Khot et al. 2018.
scitail.title := SciTail
scitail.train := scitail/train.tsv.gz
scitail.valid := scitail/dev.tsv.gz
scitail.test := scitail/test.tsv.gz
scitail.columns := --text 1,2 --label 3
