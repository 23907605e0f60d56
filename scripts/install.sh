#!/bin/sh
# install.sh install|uninstall DESTDIR PREFIX
set -eu
action=$1 prefix=$3 root=$2$3

# place SOURCE MODE TARGET
place() {
	if [ "$action" = uninstall ]; then
		rm -f "$root/$3"
		return
	fi
	mkdir -p "$(dirname "$root/$3")"
	install -m "$2" "$1" "$root/$3"
}

# Prints the folder below the prefix in which Python looks for packages, if there is one.
python_folder() {
	[ "$prefix" != /usr ] || { echo lib/python3/dist-packages && return; }
	for python in python3 /usr/bin/python3; do
		"$python" -c 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\n")' 2>/dev/null || true
	done | while read -r folder; do
		case $folder in "${prefix%/}"/lib*/python*) echo "${folder#"${prefix%/}"/}" && break ;; esac
	done
}

scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT
umask 022

for program in ingest reduce gabor; do
	place "bin/$program" 755 "bin/$program"
	place packaging/completion.bash 644 "share/bash-completion/completions/$program"
	place packaging/completion.fish 644 "share/fish/vendor_completions.d/$program.fish"
done
# Debian's zsh looks in one folder under /usr and in another under /usr/local.
case $prefix in /usr) zsh=vendor-completions ;; *) zsh=site-functions ;; esac
place packaging/completion.zsh 644 "share/zsh/$zsh/_kinesix"

awk -v bin="$prefix/bin" '{ sub(/@BIN@/, bin); print }' packaging/kinesix.service >"$scratch"
place "$scratch" 644 lib/systemd/system/kinesix.service

packages=$(python_folder)
if [ -z "$packages" ]; then
	packages=lib/python3/dist-packages
	[ "$action" = uninstall ] || echo "For import kinesix, add $prefix/$packages to PYTHONPATH." >&2
fi
for module in python/kinesix/*.py python/kinesix/py.typed; do
	place "$module" 644 "$packages/${module#python/}"
done
# Python would still import the folder, with its compiled files.
[ "$action" != uninstall ] || rm -rf "$root/$packages/kinesix"

for page in README.md CHANGELOG.md LICENSE docs/*; do
	place "$page" 644 "share/doc/kinesix/$page"
done
