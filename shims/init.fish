# cudaenv's integration for fish. Loading it again is harmless.

function __cudaenv_hook --on-event fish_prompt --on-variable PWD
    set -l last_status $status
    set -l program @INSTALLED_HOOK@
    test -x $program; or set program @STORED_HOOK@
    if test -x $program
        $program $__cudaenv_occasion fish "$__cudaenv_memo" | source
    end
    # More lines of the start-up file may follow, so the start lasts until the first call from outside it.
    if test $__cudaenv_occasion = start; and not status stack-trace | string match -qr 'config\.fish|conf\.d/'
        set -g __cudaenv_occasion hook
    end
    __cudaenv_wrap conda mamba micromamba
    return $last_status
end

# No prompt comes in the middle of `conda activate env; and make`.
function __cudaenv_wrap
    for name in $argv
        if functions -q $name; and not functions $name | string match -q '*__cudaenv_hook*'
            functions -e __cudaenv_earlier_$name
            functions -c $name __cudaenv_earlier_$name
            function $name -V name
                __cudaenv_earlier_$name $argv; or return
                __cudaenv_hook
            end
        end
    end
end

function cudaenv
    if test "$argv[1]" = use
        set -l code (CUDAENV_EVAL=fish command cudaenv $argv); or return
        printf '%s\n' $code | source
    else if contains -- "$argv[1]" doctor sync
        CUDAENV_HOOK=fish command cudaenv $argv; or return
    else
        command cudaenv $argv; or return
    end
    __cudaenv_hook
    return 0
end

# `fish -ic make` shows no prompt, so there the lines below cudaenv's are answered as they come.
if not status is-interactive; or string match -qr -- '^(-[a-zA-Z]*c|--command)' (string split0 </proc/$fish_pid/cmdline)
    function __cudaenv_answer -v PATH -v LD_LIBRARY_PATH -v LIBRARY_PATH -v CPATH -v CUDA_HOME -v CUDA_PATH -v CUDACXX
        set -l trace (status stack-trace)
        if string match -qr 'config\.fish|conf\.d/' -- $trace; and not string match -q '*__cudaenv_hook*' -- $trace
            __cudaenv_hook
        end
    end
end

@COMPLETIONS@
set -g __cudaenv_occasion start
__cudaenv_hook
true
