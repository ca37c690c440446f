# Completes cudaenv's commands, flags and registered versions, by asking cudaenv.
function __cudaenv_complete
    set -l current (commandline -ct)
    set -l earlier (commandline -opc)
    set -e earlier[1]
    set -l offers (command cudaenv internal-complete -- "=$current" $earlier 2>/dev/null)
    switch "$offers[1]"
        case :files
            __fish_complete_path "$current"
        case :folders
            __fish_complete_directories "$current"
        case :programs
            complete -C "$current"
        case '*'
            string join \n -- $offers
    end
end

complete -c cudaenv -e
complete -c cudaenv -f -a '(__cudaenv_complete)'
