#!/bin/bash
# Stands in for chroot. It acts out the host's programs on files under the scratch root, and runs none of the real ones.
root=$1 program=$2
shift 2
state=$root/stub
act() { echo "$program $*" >>"$state/log"; }
[[ ! -e $state/fails ]] || ! grep -qxF "$program $1" "$state/fails" || exit 1

install() {
  act "$@"
  for word in "$@"; do
    case $word in
      *cuda-keyring.deb) touch "$state/cuda-keyring" ;;
      nvidia-driver-pinning-*) echo "${word##*-}" >"$state/pin" ;;
      nvidia-open | cuda-drivers) cp "$state/pin" "$state/driver" ;;
      nvidia-open-* | cuda-drivers-*) word=${word##*-} && echo "${word%\*}" >"$state/driver" ;;
      nvidia-container-toolkit[=-][0-9]*) word=${word%-1} && echo "${word##*[=-]}" >"$state/toolkit" ;;
      nfs-common | nfs-utils) mkdir -p "$root/sbin" && touch "$root/sbin/mount.nfs" ;;
    esac
  done
}

case "$program $1" in
  'apt-get install' | 'dnf install') install "$@" ;;
  'apt-get update' | 'dnf module' | 'update-initramfs '* | 'dracut '*) act "$@" ;;
  'dpkg-query '*) [[ -e $state/${*: -1} ]] && echo installed ;;
  'uname -m') echo x86_64 ;;
  'uname -r') echo 6.8.0-60-generic ;;
  'modinfo '*) cat "$state/driver" ;;
  'curl --version') ;;
  'curl '*) act "${*: -1}" && echo downloaded >"$root${*: -2:1}" ;;
  'nvidia-ctk --version') [[ -e $state/toolkit ]] && echo "NVIDIA Container Toolkit CLI version $(<"$state/toolkit")" ;;
  'nvidia-ctk runtime') act "$@" && echo nvidia >"$state/default-runtime" ;;
  'containerd config') echo "      default_runtime_name = '$(cat "$state/default-runtime" 2>/dev/null || echo runc)'" ;;
  'systemctl is-active') grep -qxF "$3" "$state/running" ;;
  'systemctl '*) act "$@" ;;
  'python3 -c') exec "$PYTHON" -S "$@" ;;
  *) echo "the stub does not know: $program $*" >&2 && exit 127 ;;
esac
