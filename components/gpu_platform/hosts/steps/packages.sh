os_field() { sed -n "s/^$1=//p" "$root/etc/os-release" | tr -d "\"'"; }

uses_apt() { [[ " $(os_field ID) $(os_field ID_LIKE) " =~ \ (debian|ubuntu)\  ]]; }

need_known_system() {
  [[ -f $root/etc/os-release ]] || die "$root/etc/os-release is missing, so the package manager is not known"
  uses_apt || [[ " $(os_field ID) $(os_field ID_LIKE) " =~ \ (rhel|centos|fedora)\  ]] ||
    die "packages are installed with apt or dnf, and $(os_field ID) has neither: install $1 yourself, then run this again"
}

installed() {
  if uses_apt; then
    [[ $(host dpkg-query --show --showformat "\${db:Status-Status}" "$1" 2>/dev/null) == installed ]]
  else
    host rpm --query --quiet "$1"
  fi
}

install_packages() {
  if uses_apt; then
    host apt-get update
    # On first boot unattended upgrades often hold the lock.
    DEBIAN_FRONTEND=noninteractive host apt-get install --yes --allow-downgrades -o DPkg::Lock::Timeout=600 "$@"
  else
    host dnf install --assumeyes "$@"
  fi
  changed "installed $*"
}

# download URL PATH
download() {
  host curl --version >/dev/null 2>&1 || install_packages curl ca-certificates
  mkdir -p "$root${2%/*}"
  host curl --fail --silent --show-error --location --retry 3 --output "$2.new" "$1"
  mv "$root$2.new" "$root$2"
}
