## demo        the detection pipeline on the example reviews, with some flagged texts
##
## It takes the settings of `headgate detection`, with these defaults:
##
##   MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english
##   DATA=examples/reviews.tsv  BUDGET=40  OUT=headgate-demo
MODEL.default := distilbert/distilbert-base-uncased-finetuned-sst-2-english
DATA.default := $(value HEADGATE_SHARE)/examples/reviews.tsv
BUDGET.default := 40
include pipelines/detection.mk

.PHONY: demo
.DEFAULT_GOAL := demo

demo: all flagged.tsv
	@printf '\nSome held-out texts that the detector flagged ("none" is a false alarm):\n\n'
	@cat flagged.tsv

flagged.tsv: test-scored.hgs
	rec-select --where flagged --sample 6 < $< \
	| rec-export --format tsv --fields attack,pred_label,text,original -o $@
