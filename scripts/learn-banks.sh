#!/bin/sh
# Learns the shipped `ica` bank of the named presets again. Run it, and rebuild, whenever
# a change to a motion model changes its channels. Users' features change with the bank,
# so leave the other preset's alone.
set -eu
: "${1:?usage: learn-banks.sh default|paper ...}"
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/paper-channels.sh" "$work"
for preset in "$@"; do
	"$root/bin/reduce" fit "$work/$preset" --out "$root/filters/learned/$preset.json"
done
