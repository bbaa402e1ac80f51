#!/usr/bin/env bash
# make deb: packaging/install.mk sets the variables, and has installed into STAGE/debian/headgate.
#
#   deb.sh STAGE
set -euo pipefail
umask 022
source=$PWD out=$(realpath -- "$BUILD") package_version=$VERSION-1
root=debian/headgate doc=debian/headgate/usr/share/doc/headgate
cd -- "$1"

mapfile -t binaries < <(find $root/usr/{bin,lib} -type f ! -name headgate ! -name '*.a' ! -name '*.pc')
strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
strip --strip-debug --enable-deterministic-archives --remove-section=.comment $root/usr/lib/*/*.a
gzip -9nr $root/usr/share/man
rm $root/usr/share/headgate/manifest # dpkg keeps its own

mkdir -p $doc $root/DEBIAN
cp --no-preserve=mode "$source"/{README.md,packaging/copyright} $doc
gzip -9n <"$source/CHANGELOG.md" >$doc/changelog.gz
gzip -9n >$doc/changelog.Debian.gz <<END
headgate ($package_version) unstable; urgency=medium

  * Built by "make deb". The changes are in changelog.gz.

 -- $MAINTAINER  $(date -uRd "@$SOURCE_DATE_EPOCH")
END

echo "libheadgate ${SONAME#*.so.} headgate (>= $VERSION)" >$root/DEBIAN/shlibs
echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
: >debian/control # dpkg-shlibdeps insists on one
libraries=$(dpkg-shlibdeps -O "${binaries[@]}")
cat >$root/DEBIAN/control <<END
Package: headgate
Version: $package_version
Architecture: $(dpkg --print-architecture)
Maintainer: $MAINTAINER
Installed-Size: $(du -sk --apparent-size $root/usr | cut -f 1)
Depends: ${libraries#*=}, ${RUN_PACKAGES// /, }
Suggests: bash-completion, libjansson-dev, man-db, parallel, pkg-config, slurm-client
Section: science
Priority: optional
Description: attack, guard and repair BERT-family text classifiers
 Small Unix filters that attack a Hugging Face text classifier, detect such
 attacks and repair misspelt input, on corpora of any size. The package has
 the programs, the pipelines that compose them, and the C library.
END
(cd $root && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -z 3 --build $root "$out"
