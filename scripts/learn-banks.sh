#!/bin/sh
# Learns the shipped `ica` bank of each preset again. Run it, and rebuild, whenever
# a change to the motion model changes a preset's id.
set -eu
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/paper-channels.sh" "$work"
for preset in default paper; do
	"$root/bin/reduce" fit "$work/$preset" --out "$root/filters/learned/$preset.json"
done
