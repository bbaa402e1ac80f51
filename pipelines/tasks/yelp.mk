# Reviews of businesses, negative (0) or positive (1). Zhang et al. 2015.
yelp.title := Yelp
yelp.train := yelp/train.tsv.gz
yelp.test := yelp/test.txt.gz
yelp.test.columns := --format label-text
yelp.tidy := gsub("\\\\n"; " ") | gsub("\\\\?\""; "")

# The download's classes are 1 and 2.
yelp.download := https://s3.amazonaws.com/fast-ai-nlp/yelp_review_polarity_csv.tgz
yelp.unpack = tar -xzOf - yelp_review_polarity_csv/$(file_name).csv < "$$1" | sed 's/^"1"/"0"/; s/^"2"/"1"/'
yelp.public := --format csv --text 2 --label 1
