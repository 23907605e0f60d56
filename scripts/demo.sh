#!/bin/sh
# Publishes a clip to the embedded broker, and shows what comes back from it.
set -eu
unset NATS_URL

clip=${1:-bin/demo.mp4}
case $clip in "~"/*) clip=$HOME/${clip#??} ;; esac
if [ -z "${1:-}" ]; then
	echo "Rendering $clip"
	go run -tags "$TAGS" ./internal/testkit/democlip "$clip"
fi

began=$(date -u +%Y-%m-%dT%H:%M:%SZ)
printf '\n$ bin/ingest %s\n' "$clip"
bin/ingest run -- "$clip"
printf '\n$ bin/reduce tail --since %s --no-follow --limit 4\n' "$began"
bin/reduce tail --since "$began" --no-follow --limit 4 --format text
printf '\nTo see the points on the picture:\n  bin/ingest %s --preview bin/preview.mp4\n' "$clip"
