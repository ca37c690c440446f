set __cudaenv_program = @INSTALLED_HOOK@;
if (! -x $__cudaenv_program:q) set __cudaenv_program = @STORED_HOOK@;
if (! $?__cudaenv_memo) set __cudaenv_memo = '';
set __cudaenv_occasion = start;
alias __cudaenv_hook 'if (-x $__cudaenv_program:q) eval "`"\$"__cudaenv_program:q $__cudaenv_occasion tcsh "\$"__cudaenv_memo:q`"';

if ("`alias precmd`" !~ *__cudaenv_hook*) alias __cudaenv_precmd "`alias precmd`";
if ("`alias cwdcmd`" !~ *__cudaenv_hook*) alias __cudaenv_cwdcmd "`alias cwdcmd`";
alias precmd '__cudaenv_precmd; __cudaenv_hook; set __cudaenv_occasion = hook';
alias cwdcmd '__cudaenv_cwdcmd; __cudaenv_hook';

alias __cudaenv_end_start 'if ("`filetest -L /proc/$$/fd/*`" !~ *cshrc*) eval __cudaenv_first_command >/dev/null';
alias __cudaenv_first_command '__cudaenv_hook; set __cudaenv_occasion = hook';
if (! $?prompt && "`alias postcmd`" == "") alias postcmd __cudaenv_end_start;

set __cudaenv_command = @COMMAND_FILE@;
if (-r $__cudaenv_command:q) alias cudaenv 'source $__cudaenv_command:q';
@COMPLETIONS@
eval __cudaenv_hook
