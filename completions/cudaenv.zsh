#compdef cudaenv
# Completes cudaenv's commands, flags and registered versions, by asking cudaenv.
local -a offers
offers=(${(f)"$(command cudaenv internal-complete -- "=$PREFIX" "${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
case ${offers[1]-} in
    :files) _files ;;
    :folders) _files -/ ;;
    :programs) _command_names -e ;;
    *)
        offers=(${${offers%$'\t'}/$'\t'/:})
        _describe cudaenv offers
        ;;
esac
