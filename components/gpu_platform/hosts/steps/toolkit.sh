toolkit_is_new_enough() {
  local found
  found=$(host nvidia-ctk --version 2>/dev/null | sed -n 's/.* version \([0-9.]*\).*/\1/p') || true
  [[ -n $found ]] && printf '%s\n' "${toolkit_version%%-*}" "$found" | sort --version-sort --check=quiet
}

check_toolkit() { toolkit_is_new_enough || need_known_system "nvidia-container-toolkit $toolkit_version"; }

apply_toolkit() {
  local site=https://nvidia.github.io/libnvidia-container key=/etc/apt/keyrings/nvidia-container-toolkit.asc
  local packages=(nvidia-container-toolkit nvidia-container-toolkit-base libnvidia-container-tools libnvidia-container1)
  local release=$toolkit_version
  if toolkit_is_new_enough; then return; fi
  if [[ $release != *-* ]]; then release+=-1; fi
  if uses_apt; then
    # apt refuses a repository that is listed twice with different keys.
    if ! grep -rqs "^[^#]*$site/stable/deb" "$root/etc/apt/sources.list.d"; then
      download "$site/gpgkey" "$key"
      put /etc/apt/sources.list.d/nvidia-container-toolkit.list "deb [signed-by=$key] $site/stable/deb/\$(ARCH) /"
    fi
    install_packages "${packages[@]/%/=$release}"
  else
    download "$site/stable/rpm/nvidia-container-toolkit.repo" /etc/yum.repos.d/nvidia-container-toolkit.repo
    install_packages "${packages[@]/%/-$release}"
  fi
}
