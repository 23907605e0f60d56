# Each program answers for itself when COMP_LINE is set; file names come from fish.
set -l program (basename (status filename) .fish)
complete -c $program -a "(COMP_LINE=(commandline -cp) COMP_POINT=(commandline -cp | string length) $program)"
