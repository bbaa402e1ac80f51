# Film reviews, negative (0) or positive (1). Maas et al. 2011.
imdb.title := IMDb
imdb.train := imdb/train.tsv.gz
imdb.test := imdb/dev.tsv.gz
imdb.tidy := gsub("<br />"; " ")

# Each review is a file of one line, such as aclImdb/train/pos/17_9.txt. In the order of those
# numbers, the two classes take turns.
imdb.download := http://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
imdb.unpack = ( folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; export LC_ALL=C; \
	tar -xzf - -C "$$folder" --no-same-owner --strip-components=2 --wildcards \
		'aclImdb/$(file_part)/'{neg,pos}'/*.txt' < "$$1"; \
	cd "$$folder"; grep -ar '' neg pos | sort -t / -k 2,2n -k 1,1 \
	| sed 's/^neg[^:]*:/0 /; s/^pos[^:]*:/1 /' )
imdb.public := --format label-text
