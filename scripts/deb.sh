#!/bin/sh
# Packs the built programs as dist/kinesix_VERSION_ARCH.deb.
set -eu
version=$1 arch=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/kinesix
umask 022

mkdir -p dist "$tree/DEBIAN"
scripts/install.sh install "$tree" /usr
mv "$tree/usr/share/doc/kinesix/LICENSE" "$tree/usr/share/doc/kinesix/copyright"

# dpkg-shlibdeps reads the programs' own needs, but only inside a source package.
: >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 debian/kinesix/usr/bin/ingest debian/kinesix/usr/bin/gabor)

cat >"$tree/DEBIAN/control" <<CONTROL
Package: kinesix
Version: $version
Architecture: $arch
Maintainer: The Kinesix authors
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: python3 (>= 3.10), python3-numpy, python3-pandas
Section: video
Priority: optional
Description: motion features from video, published to NATS
 Kinesix draws salient points from clips and live cameras, and describes the
 motion at each with six numbers. The Python package kinesix is included.
CONTROL

# dpkg removes only what it installed, and Python compiles a package when root first imports it.
cat >"$tree/DEBIAN/prerm" <<'PRERM'
#!/bin/sh
set -e
rm -rf "$DPKG_ROOT/usr/lib/python3/dist-packages/kinesix/__pycache__"
PRERM
chmod 755 "$tree/DEBIAN/prerm"
dpkg-deb --root-owner-group --build "$tree" "dist/kinesix_${version}_$arch.deb"
