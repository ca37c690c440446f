# shellcheck shell=bash
# Completes cudaenv's commands, flags and registered versions, by asking cudaenv.
_cudaenv() {
    local current=${COMP_WORDS[COMP_CWORD]-} offers
    mapfile -t offers < <(command cudaenv internal-complete -- "=$current" "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
    COMPREPLY=()
    case ${offers[0]-} in
        '') ;;
        :files) compopt -o default ;;
        :folders) compopt -o dirnames ;;
        :programs) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
        *) COMPREPLY=("${offers[@]%%$'\t'*}") ;;
    esac
}
complete -F _cudaenv cudaenv
