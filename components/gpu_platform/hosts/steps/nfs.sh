has_nfs_client() { [[ -e $root/sbin/mount.nfs || -e $root/usr/sbin/mount.nfs ]]; }

check_nfs() { has_nfs_client || need_known_system 'the NFS client'; }

apply_nfs() {
  if has_nfs_client; then return; fi
  if uses_apt; then install_packages nfs-common; else install_packages nfs-utils; fi
}
