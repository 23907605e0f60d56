#!/bin/sh
# Saves the motion and colour channels of the clips that the shipped banks are
# learned from, as OUT/default/*.parquet and OUT/paper/*.parquet.
# It needs `make build`, Debian's opencv-doc and python3-imageio, and a folder of
# real clips in $KINESIX_DATA/clips.
set -eu
out=${1:?usage: paper-channels.sh OUT}
root=$(dirname "$0")/..
data=${KINESIX_DATA:-$root/../shared/data}
opencv=/usr/share/doc/opencv-doc

mkdir -p "$out"
for clip in box cup; do
	gzip -dc "$opencv/opencv4/html/$clip.mp4.gz" >"$out/$clip.mp4"
done
for preset in default paper; do
	"$root/bin/ingest" --config $preset --samples 11 --channels --colour --format parquet --out "$out/$preset/" \
		"$data/clips" "$out/box.mp4" "$out/cup.mp4" \
		"$opencv/examples/data/vtest.avi" "$opencv/examples/data/tree.avi" "$opencv/examples/data/Megamind.avi" \
		/usr/lib/python3/dist-packages/imageio/resources/images/cockatoo.mp4
done
