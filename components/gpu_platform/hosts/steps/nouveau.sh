apply_nouveau() {
  put /etc/modprobe.d/gpu-platform-nouveau.conf $'blacklist nouveau\noptions nouveau modeset=0' initramfs
  if [[ -d $root/sys/module/nouveau ]]; then need_reboot; fi
}

rebuild_initramfs() {
  if [[ -d $root/etc/initramfs-tools ]]; then
    host update-initramfs -u
  elif [[ -d $root/etc/dracut.conf.d ]]; then
    host dracut --force
  fi
}

finish_nouveau() { if_pending initramfs rebuild_initramfs; }
