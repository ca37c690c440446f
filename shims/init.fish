# cudaenv's integration for fish. Loading it again is harmless.

function __cudaenv_hook --on-event fish_prompt --on-variable PWD
    set -l last_status $status
    set -l program @INSTALLED_HOOK@
    test -x $program; or set program @STORED_HOOK@
    if test -x $program
        $program hook fish "$__cudaenv_memo" | source
    end
    return $last_status
end

function cudaenv
    if test "$argv[1]" = use
        set -l code (CUDAENV_EVAL=fish command cudaenv $argv); or return
        printf '%s\n' $code | source
    else if test "$argv[1]" = doctor
        CUDAENV_HOOK=fish command cudaenv $argv; or return
    else
        command cudaenv $argv; or return
    end
    __cudaenv_hook
    return 0
end

@COMPLETIONS@
__cudaenv_hook
true
