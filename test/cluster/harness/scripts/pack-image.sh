#!/usr/bin/env bash
# usage: pack-image.sh coredns|traefik|busybox
# Packs one program as an image archive, with the user and entry point of its upstream image.
source "$(dirname "$0")/common.sh"

kind=$1 archive=$TOOLS/images/$1.tar
[ ! -f "$archive" ] || exit 0
mkdir -p "$TOOLS/images"
work=$(mktemp -d "$TOOLS/images/packing.XXXXXX")
trap 'rm -rf "$work"' EXIT
umask 022
mkdir -p "$work"/root/{bin,etc,tmp}

add_busybox() {
  cp /bin/busybox "$work/root/bin/"
  for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "$work/root/bin/$applet"; done
}

case $kind in
  coredns)
    cp "$TOOLS/addons/bin/coredns" "$work/root/"
    setcap cap_net_bind_service=+ep "$work/root/coredns"
    config='{"User":"65532:65532","Entrypoint":["/coredns"]}' ;;
  traefik)
    add_busybox
    cp "$TOOLS/addons/bin/traefik" "$work/root/bin/"
    cp -L --parents /lib64/ld-linux-x86-64.so.2 "$work/root"
    config='{"Entrypoint":["/bin/traefik"]}' ;;
  busybox)
    add_busybox
    config='{"Cmd":["sleep","inf"]}' ;;
  *) die "no image of kind $kind" ;;
esac

tar -C "$work/root" --xattrs --xattrs-include=security.capability -cf "$work/layer.tar" .
jq -n --argjson config "$config" --arg layer "sha256:$(sha256sum <"$work/layer.tar" | cut -d' ' -f1)" \
  '{architecture: "amd64", os: "linux", config: ($config + {Env: ["PATH=/bin"]}), rootfs: {type: "layers", diff_ids: [$layer]}}' \
  >"$work/config.json"
jq -n --arg tag "local.test/$kind:1" '[{Config: "config.json", RepoTags: [$tag], Layers: ["layer.tar"]}]' >"$work/manifest.json"
tar -C "$work" -cf "$work/image.tar" manifest.json config.json layer.tar
mv "$work/image.tar" "$archive"
