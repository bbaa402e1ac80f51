# News items: world (1), sports (2), business (3), science (4). Gulli; Zhang et al. 2015.
agnews.title := AG News
agnews.train := agnews/train.csv.gz
agnews.test := agnews/test.csv.gz
agnews.columns := --text 2+3 --label 1
agnews.tidy := gsub("\\\\"; " ")
