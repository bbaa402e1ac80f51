# $(call edit,'FILTER') edits a stream's records with jq(1). Write a comma in FILTER as $(,).
RESTORE := rec-import --format jsonl --restore
edit = rec-export | jq -c $(1) | $(RESTORE)
, := ,
