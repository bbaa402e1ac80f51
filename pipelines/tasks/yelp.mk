# Reviews of businesses, negative (0) or positive (1). Zhang et al. 2015.
yelp.title := Yelp
yelp.train := yelp/train.tsv.gz
yelp.test := yelp/test.txt.gz
yelp.test.columns := --format label-text
yelp.tidy := gsub("\\\\n"; " ") | gsub("\\\\?\""; "")
