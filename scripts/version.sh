#!/bin/sh
# Prints a version that dpkg accepts: the changelog's latest release and, in a clone that
# is not at that release's tag, the number of commits and the last of them.
set -eu

release=$(sed -n 's/^## \([0-9][0-9.]*\)$/\1/p' CHANGELOG.md | head -n 1)
if commit=$(git rev-parse --short HEAD 2>/dev/null) && [ -z "$(git tag --points-at HEAD "v$release")" ]; then
	echo "$release+$(git rev-list --count HEAD).g$commit"
else
	echo "$release"
fi
