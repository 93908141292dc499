# Completion of cusweep for bash. The program itself knows its commands, options and cells.
# shellcheck shell=bash

_cusweep() {
    local answer
    mapfile -t answer < <("${1/#\~\//$HOME/}" __complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    COMPREPLY=("${answer[@]:1}")
    case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
}

complete -F _cusweep cusweep
