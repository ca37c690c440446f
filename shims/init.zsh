# cudaenv's integration for zsh. Loading it again is harmless.

__cudaenv_hook() {
    local last_status=$? program=@INSTALLED_HOOK@
    [[ -x $program ]] || program=@STORED_HOOK@
    if [[ -x $program ]]; then
        eval "$(PATH=${PATH-} "$program" "${__cudaenv_start:-hook}" zsh "${__cudaenv_memo-}")" || :
    fi
    # More lines of the start-up file may follow, so the start lasts until the first call from outside it.
    [[ :$ZSH_EVAL_CONTEXT: == *:file:* ]] || __cudaenv_start=
    __cudaenv_wrap conda mamba micromamba
    return $last_status
}

# No prompt comes in the middle of `conda activate env && make`.
__cudaenv_wrap() {
    local name
    for name; do
        (( ${+functions[$name]} )) && [[ ${functions[$name]} != *__cudaenv_hook* ]] || continue
        functions[__cudaenv_earlier_$name]=${functions[$name]}
        functions[$name]="__cudaenv_earlier_$name \"\$@\" || return; __cudaenv_hook"
    done
}

# zsh skips the hooks that follow one that fails.
__cudaenv_event() {
    __cudaenv_hook || :
}

cudaenv() {
    local code
    if [[ ${1-} == use ]]; then
        code=$(CUDAENV_EVAL=zsh command cudaenv "$@") || return
        eval "$code"
    elif [[ ${1-} == doctor || ${1-} == sync ]]; then
        CUDAENV_HOOK=zsh command cudaenv "$@" || return
    else
        command cudaenv "$@" || return
    fi
    __cudaenv_hook
}

_cudaenv() {
@COMPLETIONS@
}
if (( $+functions[compdef] )); then compdef _cudaenv cudaenv; fi

typeset -g __cudaenv_memo __cudaenv_start=start
typeset -ga precmd_functions chpwd_functions
# Last, so that it sees what direnv and the like have done.
precmd_functions=(${precmd_functions[@]:#__cudaenv_event} __cudaenv_event)
chpwd_functions=(${chpwd_functions[@]:#__cudaenv_event} __cudaenv_event)

__cudaenv_event

# `zsh -ic make` shows no prompt, so its first command ends the start.
if [[ -n $__cudaenv_start && -n ${ZSH_EXECUTION_STRING-}${ZSH_SCRIPT-} && ${functions[TRAPDEBUG]-} != *__cudaenv_* ]]; then
    __cudaenv_users_trap=${functions[TRAPDEBUG]-}
    functions[TRAPDEBUG]='__cudaenv_end_start'$'\n'$__cudaenv_users_trap
    __cudaenv_end_start() {
        [[ -n $__cudaenv_start && :$ZSH_EVAL_CONTEXT: != *:file:* ]] || return 0
        __cudaenv_event
        [[ -n $__cudaenv_users_trap ]] || unfunction TRAPDEBUG
    }
fi
