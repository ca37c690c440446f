# shellcheck shell=bash
# cudaenv's integration for bash. Loading it again is harmless.

__cudaenv_hook() {
    local status=$? program=@INSTALLED_HOOK@
    [[ -x $program ]] || program=@STORED_HOOK@
    if [[ -x $program ]]; then
        eval "$(PATH=${PATH-} "$program" hook bash "${__cudaenv_memo-}")" || :
    fi
    return "$status"
}

cudaenv() {
    local code
    if [[ ${1-} == use ]]; then
        code=$(CUDAENV_EVAL=bash command cudaenv "$@") || return
        eval "$code"
    elif [[ ${1-} == doctor ]]; then
        CUDAENV_HOOK=bash command cudaenv "$@" || return
    else
        command cudaenv "$@" || return
    fi
    __cudaenv_hook
}

# bash has no hook for a change of folder, so wrap the commands, and any function that already wraps them.
__cudaenv_wrap() {
    local definition inner="builtin $1"
    if declare -F "$1" >/dev/null; then
        definition=$(declare -f "$1")
        [[ $definition == *__cudaenv_hook* ]] && return 0
        inner=__cudaenv_earlier_$1_$((++__cudaenv_wrapped))
        eval "function $inner ${definition#"$1"}"
    fi
    eval "function $1 { $inner \"\$@\" || return; __cudaenv_hook; }"
}
: "${__cudaenv_wrapped:=0}"
__cudaenv_wrap cd
__cudaenv_wrap pushd
__cudaenv_wrap popd
unset -f __cudaenv_wrap

# Last, so that it sees what direnv and the like have done at this prompt.
if [[ ${PROMPT_COMMAND[*]-} != *__cudaenv_hook* ]]; then
    if [[ -n ${PROMPT_COMMAND[1]+set} ]]; then
        PROMPT_COMMAND+=(__cudaenv_hook)
    else
        PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]:+${PROMPT_COMMAND[0]}$'\n'}__cudaenv_hook
    fi
fi

@COMPLETIONS@
__cudaenv_hook
