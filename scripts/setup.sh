#!/bin/sh
# Installs the system packages that are missing for the given jobs: build, test,
# bench, lint, arm64 or dist. Where there is no apt, it names them and lets the job try.
set -eu

packages() {
	case $1 in
	build) echo g++ pkg-config libopencv-dev libavcodec-dev libavformat-dev libswscale-dev libtiff-dev libopenblas-dev ;;
	test) echo ffmpeg libtiff-tools nats-server chromium python3-pandas python3-sklearn python3-pip ;;
	bench) echo python3-opencv time ;;
	lint) echo shellcheck flake8 mypy node-typescript ;;
	arm64) echo qemu-user ;;
	dist) echo dpkg-dev ;;
	*) echo "setup: unknown job $1" >&2 && exit 2 ;;
	esac
}

# Libraries from elsewhere, such as conda-forge, will do.
can_build() {
	command -v "${CXX:-g++}" >/dev/null &&
		pkg-config --exists opencv4 libavcodec libavformat libswscale libtiff-4 openblas 2>/dev/null
}

missing=
for job in "$@"; do
	if [ "$job" = build ] && can_build; then continue; fi
	wanted=$(packages "$job")
	for package in $wanted; do
		if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
			missing="$missing $package"
		fi
	done
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
	echo "Kinesix needs your system's equivalents of these Debian packages:$missing" >&2
	case " $* " in *" build "*) can_build ;; esac
	exit
fi

as_root=
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo here. As root, run: apt-get install$missing" >&2
		exit 1
	fi
	as_root=sudo
fi
echo "Installing with apt-get${as_root:+, through sudo}:$missing" >&2
$as_root apt-get -qq update
# shellcheck disable=SC2086 # the list is meant to split into words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 \
	install --no-install-recommends $missing >/dev/null
