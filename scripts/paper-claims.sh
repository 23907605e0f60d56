#!/bin/sh
# Measures the figures of docs/motion-paper.md, and leaves a report for each preset in OUT.
set -eu
out=${1:?usage: paper-claims.sh OUT}
root=$(dirname "$0")/..
reduce=$root/bin/reduce

"$root/scripts/paper-channels.sh" "$out" 2>/dev/null
for preset in paper default; do
	echo "== $preset"
	"$reduce" fit "$out/$preset" --out /dev/null
	"$reduce" fit "$out/$preset" --colour --out /dev/null
	"$reduce" report "$out/$preset" --out "$out/$preset.html"
	# The report's first two tables, as text.
	sed -n '/id="section2"/q; /<tr>/{s/<\/t[hd]>/ | /g; s/<[^>]*>//g; p}' "$out/$preset.html"
	for bank in orthonormal laguerre; do
		"$reduce" apply "$out/$preset" --bank $bank --out "$out/$bank.npy"
	done
	/usr/bin/python3 "$root/scripts/correlate.py" "$out/orthonormal.npy" "$out/laguerre.npy"
done

echo "== fixed banks"
"$reduce" derive --out /dev/null
for bank in orthonormal laguerre; do
	"$reduce" recover --pairs --bank $bank | sed 1d | cut -d, -f5 | sort | uniq -c | xargs echo "$bank pairs:"
done
