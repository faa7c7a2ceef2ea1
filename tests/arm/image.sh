#!/bin/bash
# Usage: image.sh FOLDER
# Packs FOLDER/root and the programs that were built in FOLDER as the guest's only file system.
set -euo pipefail

init=$(realpath "$(dirname "$0")/init.sh")
cd "$1"
rm -rf image
mkdir -p image/{dev,etc,opt,proc,sys,tmp,usr}
cp -al root/{bin,lib} image
cp -al root/usr/{bin,sbin,lib} image/usr
find image -name '*.a' -delete
rm -rf image/usr/lib/aarch64-linux-gnu/{gconv,perl*}
install -m 755 "$init" image/init
install -m 755 libpmushim.so pmushim tests/{hosts,programs,unit,arm}/* image/opt
cp -r pmushim-lib image/opt
chmod -R a+rX image
(cd image && find . | cpio --quiet -o -H newc -R 0:0) >initrd
rm -rf image
