#!/bin/sh
# Stands in for Slurm's programs, by the name that it is called with, so that a test can inject what
# a real cluster does only rarely. It keeps its state beside itself, where a test may put hooks:
#   sbatch.N, squeue.N  sourced before the Nth call; PROGRAM.all before each
#   before, after       sourced around a task; `after` may set $state, and $reason
home=$(dirname "$0")
name=$(basename "$0")

hook() {
    # shellcheck disable=SC1090
    [ ! -e "$home/$1" ] || . "$home/$1"
}

show() {
    echo "task|$number|$index|$state|${reason:-None}|$folder" >"$home/draft-$number-$index"
    mv "$home/draft-$number-$index" "$home/row-$number-$index"
}

task() {
    export SLURM_ARRAY_JOB_ID="$number" SLURM_ARRAY_TASK_ID="$index"
    hook before
    state=FAILED
    sh -c "$wrap" >"$folder/$index.out" 2>&1 && state=COMPLETED
    hook after
    show
}

submit() {
    for index in $(seq 0 "$last"); do
        state=RUNNING
        show
        (
            exec </dev/null >/dev/null 2>&1
            task
        ) &
    done
}

for word; do
    case $word in
    --test-only) exit 0 ;;
    --chdir=*) folder=${word#*=} ;;
    --array=*) last=${word##*-} ;;
    --wrap=*) wrap=${word#*=} ;;
    esac
done
echo "$*" >>"$home/$name.calls"
number=$(wc -l <"$home/$name.calls")
hook "$name.all"
hook "$name.$number"
case $name in
scontrol) echo "MaxArraySize            = 1001" ;;
sinfo) echo "partition|main*|infinite|8000|8" ;;
sbatch) submit ;;
squeue) cat "$home"/row-* 2>/dev/null || true ;;
esac
