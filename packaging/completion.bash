# Each program answers for itself when COMP_LINE is set; file names come from bash.
complete -o default -C ingest ingest
complete -o default -C reduce reduce
complete -o default -C gabor gabor
