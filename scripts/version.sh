#!/bin/sh
# Prints a version that dpkg accepts: the latest tag, or 0.1.0 before there is one,
# then how many commits have followed it and which is the last.
set -eu

if ! commit=$(git rev-parse --short HEAD 2>/dev/null); then
	echo 0.1.0
elif tag=$(git describe --tags --exact-match --match 'v[0-9]*' 2>/dev/null); then
	echo "${tag#v}"
elif tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null); then
	echo "${tag#v}+$(git rev-list --count "$tag..HEAD").g$commit"
else
	echo "0.1.0+$(git rev-list --count HEAD).g$commit"
fi
