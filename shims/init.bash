# shellcheck shell=bash
# cudaenv's integration for bash. Loading it again is harmless.

__cudaenv_hook() {
    local status=$? program=@INSTALLED_HOOK@
    __cudaenv_place=$PWD:${CONDA_PREFIX-}:${VIRTUAL_ENV-}
    [[ -x $program ]] || program=@STORED_HOOK@
    if [[ -x $program ]]; then
        eval "$(PATH=${PATH-} "$program" "${__cudaenv_start:-hook}" bash "${__cudaenv_memo-}")" || :
    fi
    if [[ -n ${__cudaenv_start-} ]]; then
        # zoxide calls `builtin cd` from that last function.
        __cudaenv_wrap cd pushd popd __zoxide_cd
        # More lines of the start-up file may follow, so the start lasts until the first call from outside it.
        [[ " ${FUNCNAME[*]} " == *" source "* ]] || __cudaenv_start=
    fi
    return "$status"
}

cudaenv() {
    local code
    if [[ ${1-} == use ]]; then
        code=$(CUDAENV_EVAL=bash command cudaenv "$@") || return
        eval "$code"
    elif [[ ${1-} == doctor || ${1-} == sync ]]; then
        CUDAENV_HOOK=bash command cudaenv "$@" || return
    else
        command cudaenv "$@" || return
    fi
    __cudaenv_hook
}

# bash has no hook for a change of folder, so wrap the commands, and any function that already wraps them.
# A wrapper needs no other function, since it may be exported to a bash that has not loaded cudaenv.
__cudaenv_wrap() {
    local name definition inner
    for name; do
        inner="builtin $name"
        if declare -F "$name" >/dev/null; then
            definition=$(declare -f "$name")
            [[ $definition == *__cudaenv_hook* ]] && continue
            inner="function __cudaenv_earlier_$name ${definition#"$name"}; __cudaenv_earlier_$name"
        elif [[ $name == __* ]]; then
            continue
        fi
        eval "function $name {
            $inner \"\$@\" || return
            if declare -F __cudaenv_hook >/dev/null; then __cudaenv_hook; fi
        }"
    done
}

# Last, so that it sees what direnv and the like have done at this prompt.
if [[ ${PROMPT_COMMAND[*]-} != *__cudaenv_hook* ]]; then
    if [[ -n ${PROMPT_COMMAND[1]+set} ]]; then
        PROMPT_COMMAND+=(__cudaenv_hook)
    else
        PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]:+${PROMPT_COMMAND[0]}$'\n'}__cudaenv_hook
    fi
fi

@COMPLETIONS@
__cudaenv_start=start
__cudaenv_hook

# No prompt comes between the start-up file and `bash -ic make`, or after `builtin cd` or `conda activate` in the same
# line. So a trap looks before each command, and starts no program unless one of these has happened.
__cudaenv_is_settled() {
    if [[ -n ${__cudaenv_start-} ]]; then
        [[ ${BASH_SOURCE[1]:-$0} != "$0" ]]
    else
        [[ ${__cudaenv_place-} == "$PWD:${CONDA_PREFIX-}:${VIRTUAL_ENV-}" ]]
    fi
}

__cudaenv_settle() {
    __cudaenv_hook || :
    if [[ -n ${__cudaenv_traces-} && -z $__cudaenv_start ]]; then
        __cudaenv_traces=
        set +T
    fi
}

# It takes the words that `trap -p` prints, and keeps that trap. Passing "$_" leaves it as it was.
__cudaenv_add_trap() {
    # shellcheck disable=SC2016 # the trap expands it
    local check='__cudaenv_is_settled "$_"' settle='__cudaenv_settle "$_"'
    [[ ${3-} != *__cudaenv_* ]] || return 0
    # In a script, `set -x` must not show it. Tools for the prompt expect a function's name first.
    [[ $- == *i* ]] || check="{ $check; } 2>&-"
    # shellcheck disable=SC2064
    trap "${3:+$3$'\n'}$check || $settle" DEBUG
}
declare -ft __cudaenv_add_trap
eval "__cudaenv_add_trap $(trap -p DEBUG)"

# The first command may be a subshell, which runs the trap only under -T.
if [[ -n $__cudaenv_start && $- != *T* && ($- != *i* || -n ${BASH_EXECUTION_STRING-}) ]]; then
    __cudaenv_traces=on
    set -T
fi
