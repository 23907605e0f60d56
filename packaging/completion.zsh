#compdef ingest reduce gabor
# Each program answers for itself when COMP_LINE is set; file names come from zsh.
local line="${words[1,CURRENT]}"
compadd -- ${(f)"$(COMP_LINE=$line COMP_POINT=${#line} $words[1])"} || _files
