# What make cannot know about the files of a run. `headgate` sources this, and calls it inside OUT.
# shellcheck shell=bash

declare -A targets=() folders=([.settings]=1)
patterns=()

# learn_targets <DATABASE: the files that the pipeline writes, from make --print-data-base.
learn_targets() {
    local kind name
    while read -r kind name; do
        case $kind:$name in
        *:.*) ;;
        *%*) patterns+=("${name/\%/*}") ;;
        also:*) targets[$name]=1 folders[$name]=1 ;;
        */config.json) targets[$name]=1 folders[${name%/*}]=1 ;;
        *) targets[$name]=1 ;;
        esac
    done < <(awk '
        /^ALSO_WRITES :?= / { for (i = 3; i <= NF; i++) print "also", $i }
        /^# Implicit Rules/ { rules = 1 }
        /^# Not a target|^#  Phony target/ { skip = 1 }
        rules && !name && /^[a-z0-9%][^ ]*:( |$)/ { name = substr($1, 1, length($1) - 1) }
        !NF { if (name && !skip) print "target", name; name = skip = "" }')
}

is_target() {
    local pattern
    [[ ! ${targets[$1]:-} ]] || return 0
    for pattern in "${patterns[@]}"; do
        # shellcheck disable=SC2053
        [[ $1 != $pattern || $1 == */* ]] || return 0
    done
    return 1
}

# is_ours PATH: whether the pipeline may write or remove that file, or a folder that holds it.
is_ours() {
    local name=${1#"${PWD%/}/"}
    [[ $name && $name != /* ]] || return 1
    ! is_target "$name" || return 0
    while [[ ! ${folders[$name]:-} ]]; do
        if [[ $name =~ ^(.+)\.(part|log|shards|training)$ ]]; then
            ! is_target "${BASH_REMATCH[1]}" && [[ ! ${folders[${BASH_REMATCH[1]}]:-} ]] || return 0
        fi
        [[ $name == */* ]] || return 1
        name=${name%/*}
    done
}

# names_of SETTING PATH: the names by which that input can be lost. A model's files may be links to
# others, and a detector's parts lie beside it.
names_of() {
    local parts=(-type l)
    [[ $1 == MODEL || ! -f $2/guard.safetensors ]] || parts=(-name '*.safetensors')
    realpath -z --no-symlinks -- "$2"
    realpath -z -- "$2"
    find "$(realpath -- "$2")" -maxdepth 1 "${parts[@]}" -xtype f -exec realpath -z -- {} +
}

# refuse_to_overwrite SETTING PATH
refuse_to_overwrite() {
    local path target
    [[ -f $2 || -d $2 ]] || return 0
    while IFS= read -rd '' path; do
        for target in "${!targets[@]}"; do
            [[ ! $path -ef $target ]] || path=$target
        done
        ! is_ours "$path" || fail 2 "$1= reads $2, which this run would write over: give it another OUT="
    done < <(names_of "$1" "$2")
}

# refuse_to_overwrite_operands SETTING OPTIONS: any word there, or in a --config file, may be a path.
refuse_to_overwrite_operands() {
    local word words value before=''
    read -rd '' -a words <<<"${2//--config=/--config }" || :
    for word in "${words[@]}"; do
        value=${word#--*=}
        [[ $value != *[./]* ]] || refuse_to_overwrite "$1" "$value"
        if [[ $before == --config && -f $word ]]; then
            while read -r value; do
                [[ $value != *[./]* ]] || refuse_to_overwrite "$1" "$value"
            done < <(sed -E 's/ #.*//; s/^ *([a-z_-]+:|-) //' -- "$word" | tr "[],'\"" '\n')
        fi
        before=$word
    done
}

# claim_folder NAME: pipelines may share a folder unless they write files of the same name there.
claim_folder() {
    local list name clash used
    for list in .settings/*.writes; do
        [[ -f $list && $list != ".settings/$1.writes" ]] || continue
        clash='' used=''
        while read -r name; do
            [[ ! -f $name ]] || used=1
            ! is_target "$name" || clash=$name
        done <"$list"
        name=$(basename "$list" .writes)
        [[ ! $used || ! $clash ]] ||
            fail 2 "$PWD holds the work of another pipeline ($name), and both write $clash: give this one another OUT="
        [[ $used ]] || rm -- "$list"
    done
    mkdir -p .settings/reads
    printf '%s\n' "${!targets[@]}" | sort >".settings/$1.writes"
}

# The programs of a step log each file that they open in .settings/reads/TARGET.log. After the run that
# becomes .settings/reads/TARGET.sums, with a checksum for each file that make does not watch by itself.
declare -A sums=()

# Sets `sum`, reading each file once.
checksum() {
    [[ ${sums[$1]:-} ]] || sums[$1]=$(cksum 2>/dev/null <"$1" || echo missing)
    sum=${sums[$1]// /-}
}

is_watched() {
    local file
    [[ $1 != /dev/* && $1 != "${cache:?}"/packed/* ]] || return 0
    ! is_ours "$1" || return 0
    for file in "${watched[@]}"; do [[ ! $1 -ef $file ]] || return 0; done
    return 1
}

record_reads() {
    local log entry path sum watched=()
    sums=()
    [[ ! -f .settings/reads/.watched ]] || mapfile -td '' watched <.settings/reads/.watched
    for log in .settings/reads/*.log; do
        [[ -f $log ]] || continue
        while IFS= read -rd '' entry; do
            path=${entry#* * }
            ! is_watched "$path" || continue
            path=${path#"${PWD%/}/"}
            checksum "$path"
            [[ $entry == "$(stat -Lc '%s %.9Y' -- "$path" 2>/dev/null) "* ]] || sum=changed-since
            printf '%s %s\0' "$sum" "$path"
        done < <(sort -zu "$log") >"${log%.log}.sums"
        rm -- "$log"
    done
    rm -f .settings/reads/.watched
}

# A target whose step read a file that has changed becomes older than its prerequisites.
expire_targets() {
    local record entry target sum
    for record in .settings/reads/*.sums; do
        [[ -f $record ]] || continue
        while IFS= read -rd '' entry; do
            checksum "${entry#* }"
            [[ $sum != "${entry%% *}" ]] || continue
            target=${record#.settings/reads/} target=${target%.sums} target=${target//+//}
            touch --no-create --date=1980-01-01 -- "$target"
            rm -rf -- "$target.shards"
            [[ $target != */config.json ]] || rm -rf -- "${target%/*}.training"
            break
        done <"$record"
    done
}
