# News items: world (1), sports (2), business (3), science (4). Gulli; Zhang et al. 2015.
agnews.title := AG News
agnews.train := agnews/train.csv.gz
agnews.test := agnews/test.csv.gz
agnews.columns := --text 2+3 --label 1
agnews.tidy := gsub("\\\\"; " ")

agnews.download = $(GITHUB)/mhjabreel/CharCnn_Keras/master/data/ag_news_csv/$(file_name).csv
agnews.public := --format csv $(agnews.columns)
