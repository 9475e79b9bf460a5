found_driver() { host modinfo --field version nvidia 2>/dev/null || true; }

# With no version in the stack file any driver will do. A branch, such as 580, stands for all its releases.
driver_suits() { [[ -n $1 && (-z $driver_required || $1. == "$driver_required".*) ]]; }

check_driver() {
  local found
  found=$(found_driver)
  if driver_suits "$found"; then return; fi
  [[ -z $found || -n $upgrade_driver ]] ||
    die "this host has driver $found and the stack says $driver_required: correct driver.version, or drain the node and pass --upgrade-driver"
  need_known_system "driver $driver_version"
}

cuda_repository() {
  local release machine
  release=$(os_field VERSION_ID)
  machine=$(host uname -m)
  case $(os_field ID) in
    ubuntu | debian | amzn) release=$(os_field ID)${release//./} ;;
    *) release=rhel${release%%.*} ;;
  esac
  echo "https://developer.download.nvidia.com/compute/cuda/repos/$release/${machine/aarch64/sbsa}"
}

# On a board with NVSwitch, CUDA does not start without the fabric manager.
has_nvswitch() {
  local device
  for device in "$root"/sys/bus/pci/devices/*; do
    if grep -qs 0x10de "$device/vendor" && grep -qs 0x0680 "$device/class"; then return 0; fi
  done
  return 1
}

install_driver_with_apt() {
  if ! installed cuda-keyring; then
    download "$(cuda_repository)/cuda-keyring_1.1-1_all.deb" /var/lib/gpu-platform/cuda-keyring.deb
    install_packages /var/lib/gpu-platform/cuda-keyring.deb
  fi
  # apt reads a pin when it starts, so the pin needs a run of its own.
  install_packages "nvidia-driver-pinning-$driver_version"
  install_packages "linux-headers-$(host uname -r)" "$@"
}

install_driver_with_dnf() {
  local repository stream=${driver_version%%.*}-${driver_modules/proprietary/dkms}
  repository=$(cuda_repository)
  repository=${repository%/*}
  download "$(cuda_repository)/cuda-${repository##*/}.repo" /etc/yum.repos.d/cuda.repo
  if [[ $(os_field VERSION_ID) != 10* ]]; then
    host dnf module reset --assumeyes nvidia-driver
    host dnf module enable --assumeyes "nvidia-driver:$stream"
  fi
  install_packages "kernel-devel-$(host uname -r)" "${@/%/-$driver_version*}"
}

apply_driver() {
  local packages=(nvidia-open)
  if driver_suits "$(found_driver)"; then return; fi
  if [[ $driver_modules == proprietary ]]; then packages=(cuda-drivers); fi
  if has_nvswitch; then
    packages+=(nvidia-fabricmanager)
    later fabric-manager
  fi
  need_reboot
  if uses_apt; then install_driver_with_apt "${packages[@]}"; else install_driver_with_dnf "${packages[@]}"; fi
  driver_suits "$(found_driver)" || die "the packages did not build driver $driver_version for this kernel: see dkms status"
}

finish_driver() { if_pending fabric-manager host systemctl enable nvidia-fabricmanager; }
