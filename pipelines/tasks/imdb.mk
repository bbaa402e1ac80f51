# Film reviews, negative (0) or positive (1). Maas et al. 2011.
imdb.title := IMDb
imdb.train := imdb/train.tsv.gz
imdb.test := imdb/dev.tsv.gz
imdb.tidy := gsub("<br />"; " ")
