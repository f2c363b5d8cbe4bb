#!/usr/bin/env bash
# Make qgdiscovery-base:local, a stand-in for python:3.12-slim where no image registry can be
# reached: a minimal Debian, with conda-forge's Python 3.12 and pip under /usr/local.
# Needs root, docker, debootstrap and micromamba. Does nothing if the image exists.
set -euo pipefail

image=qgdiscovery-base:local
certificates=/etc/ssl/certs/ca-certificates.crt

fail() {
    echo "cannot make $image: $1" >&2
    exit 1
}

docker image inspect "$image" >/dev/null 2>&1 && exit 0
docker version >/dev/null 2>&1 || fail "no Docker engine answers"
[ "$(id -u)" = 0 ] || fail "debootstrap needs root"
for program in debootstrap micromamba; do
    command -v "$program" >/dev/null || fail "$program is not installed"
done

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root

echo "Making $image; this takes a minute or two." >&2
debootstrap --variant=minbase bookworm "$root" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" \
    >"$work/log" 2>&1 || fail "debootstrap failed: $(tail -n 5 "$work/log")"
rm -rf "$root/usr/local"
micromamba create --yes --quiet --always-copy --no-pyc --override-channels --channel conda-forge \
    --prefix "$root/usr/local" --relocate-prefix /usr/local python=3.12 pip

# The host's trust store, so that pip works in builds wherever it works on the host.
install -D -m 644 "$certificates" "$root$certificates"
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* \
    "$root"/usr/{,local/}share/{doc,info,locale,man}

tar --create --numeric-owner --directory "$root" . | docker import \
    --change 'ENV PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin' \
    --change "ENV LANG=C.UTF-8 SSL_CERT_FILE=$certificates PIP_CERT=$certificates" \
    --change 'CMD ["python3"]' - "$image"
