## demo        the detection pipeline on the example reviews, then repair of what it flags
##
## It takes the settings of `headgate detection`, with these defaults:
##
##   MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english
##   DATA=examples/reviews.tsv  BUDGET=40  OUT=headgate-demo
##
## and CORRECTOR=, a file from scrnn-train (default: english, built on first use).
SETTINGS += CORRECTOR
CORRECTOR.default := english
MODEL.default := distilbert/distilbert-base-uncased-finetuned-sst-2-english
DATA.default := $(value HEADGATE_SHARE)/examples/reviews.tsv
BUDGET.default := 40
include pipelines/detection.mk
include pipelines/repair.mk

# rec-export writes to the terminal itself, so that control characters come out as escapes.
SHOW_FLAGGED = rec-select --where flagged --sample 6 | rec-export --format tsv --fields attack,pred_label,text

.PHONY: demo
.DEFAULT_GOAL := demo

demo: all flagged.tsv repaired.tsv repair.txt report.html
	@printf '\nSome held-out texts that the detector flagged ("none" is a false alarm):\n\n'
	@< test-scored.hgs $(SHOW_FLAGGED),original
	@printf '\nThe same texts, repaired and classified again:\n\n'
	@< repaired.hgs $(SHOW_FLAGGED)
	@printf '\nAccuracy after repair; before it, every attack had the model wrong:\n\n'
	@cat repair.txt
	@printf '\nThe report, with plots and examples, is %s/report.html\n' "$$PWD"

report.html: attacked.hgs repaired.hgs test-scored.hgs valid-scored.hgs
	rec-report --repaired repaired.hgs --scored test-scored.hgs --valid valid-scored.hgs \
		--title 'headgate demo' -o $@ < $<

flagged.tsv: test-scored.hgs
	< $< $(SHOW_FLAGGED),original -o $@

# Repair comes after detection, or it would erase the evidence.
repaired.hgs: test-scored.hgs .settings/corrector-contents $(call settings,MODEL)
	scrnn-correct --corrector "$$CORRECTOR" < $< \
	| tokenize $(WITH_MODEL) | bert-predict $(WITH_MODEL) -o $@

repaired.tsv: repaired.hgs
	< $< $(SHOW_FLAGGED) -o $@

# Texts without labels have no accuracy.
repair.txt: repaired.hgs
	if [[ $$(rec-select --head 1 < $< | rec-export --fields label) == *'"label"'* ]]; \
	then rec-eval accuracy --by attack -o $@ < $<; else echo 'The texts have no labels.' $(INTO_TARGET); fi
