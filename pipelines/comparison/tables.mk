# Figures as rec-eval's JSON, and the tables that show them.
EVALUATE := rec-eval detection --score default,advnet,rde,fgws,nws,disp,freelb --format json
FOLDS := $(addprefix fold-,0 1 2 3 4)
SETS := pushed evading ias logs advglue typos yelp
METHODS := default advnet confidence rde fgws nws disp freelb

thresholds.hgs: $(FOLDS:=.valid.jsonl)
	$(call step,Joining the scores that set thresholds)
	$(RESTORE) -o $@ $^

main.json: $(FOLDS:=.test.jsonl) thresholds.hgs
	$(call step,Measuring the detectors)
	$(RESTORE) $(FOLDS:=.test.jsonl) | $(EVALUATE) --valid thresholds.hgs --by attack -o $@

# The paper's protocol: clean text that the model gets wrong is left out.
RIGHT = jq -c 'select(.adversarial == 1 or .pred == (.label | tonumber))'
right.json: $(FOLDS:=.test.jsonl) thresholds.hgs
	$(call step,Measuring them by the paper's protocol)
	$(RIGHT) $(FOLDS:=.test.jsonl) | $(RESTORE) \
	| $(EVALUATE) --valid <(rec-export thresholds.hgs | $(RIGHT) | $(RESTORE)) -o $@

unseen.json: $(foreach i,0 1 2,unseen-$(i).test.jsonl)
	$(call step,Measuring them on unseen attacks)
	$(RESTORE) $^ | $(EVALUATE) --by trained -o $@

# Each set stands against the reference texts, so the recall of an innocent set is its false alarms.
sets.json: reference.set.jsonl $(SETS:=.set.jsonl)
	$(call step,Measuring them on the further sets)
	jq -c '.attack = (input_filename | split(".")[0])' $^ \
	| jq -c '.adversarial = if .attack == "reference" then 0 else 1 end' \
	| $(RESTORE) | $(EVALUATE) --score flagged --by attack -o $@

OUTCOMES = .results | map(select(.name != "worst case")) \
	| {searches: map(.inputs - .skipped) | add, won: map(.success) | add, undecided: map(.budget + .untried) | add}
evading.json plain.json: %.json: %-search-0.hgs %-search-1.hgs %-search-2.hgs
	$(call step,Counting the attacker's successes)
	rec-cat $^ | rec-eval attack --format json | jq '$(OUTCOMES)' $(INTO_TARGET)

# One thread's CPU time on the fresh texts, less that of a run on one. The cost of the default
# detector varies from text to text, so it and the model alone run on all of them.
SAMPLE_TO_TIME = 150
default.cost.json confidence.cost.json: SAMPLE_TO_TIME = 1000000
advnet.cost.json: SAMPLE_TO_TIME = 50
ONE_THREAD = --model "$$MODEL" --threads 1
TIMED = signal-features $(ONE_THREAD) $(WITH_GUARD_MODELS) --tagger disp --hardened freelb \
	--percentile "$$(<percentile)" --signals
RUN.default = guard-predict --detector final.guard.safetensors --threads 1
RUN.confidence = tokenize $(ONE_THREAD) | bert-predict $(ONE_THREAD)
RUN.advnet = $(TIMED) subnetwork | advnet-predict --detector final.advnet.safetensors --threads 1

%.cost.json: fresh.hgs final.guard.safetensors final.advnet.safetensors
	$(call step,Timing a detector)
	TIMEFORMAT='%U %S'; for count in 1 $(SAMPLE_TO_TIME); do \
		rec-select --sample $$count < $< > $*.timed.hgs; \
		{ time { $(or $(RUN.$*),$(TIMED) $*); } < $*.timed.hgs > $*.run.hgs 2>&3; } 3>&2 2>&1; \
		rec-export $*.run.hgs | wc -l; \
	done | jq -s '{$*: (1000 * (.[3] + .[4] - .[0] - .[1]) / (.[5] - .[2]))}' $(INTO_TARGET)

STAGES := group_by(.stage) | map(length)
fresh.json: default.cost.json
	$(call step,Counting false alarms on fresh texts)
	rec-export default.run.hgs \
	| jq -s '{texts: length, flagged: map(select(.flagged)) | length, stages: $(STAGES)}' $(INTO_TARGET)

FIGURES := main right unseen sets evading plain fresh
figures.json: $(FIGURES:=.json) $(METHODS:=.cost.json)
	$(call step,Gathering the figures)
	jq -n 'reduce inputs as $$file ({}; .[input_filename | split(".")[-2]] += $$file)' $^ $(INTO_TARGET)

tables.md: figures.json FORCE
	@jq -r -f "$$HEADGATE_SHARE/pipelines/comparison/tables.jq" $< $(INTO_TARGET)

all: tables.md
	@cat $<
