containerd_defaults_to_nvidia() {
  [[ $(host containerd config dump) =~ default_runtime_name\ =\ [\"\']nvidia[\"\'] ]]
}

check_containerd() {
  host containerd config dump >/dev/null || die 'containerd is missing or cannot read its config: mend that first'
}

apply_containerd() {
  if containerd_defaults_to_nvidia; then return; fi
  later containerd
  host nvidia-ctk runtime configure --runtime=containerd --set-as-default
  containerd_defaults_to_nvidia || die 'another containerd config file still sets default_runtime_name: remove that line'
  changed 'made nvidia the default runtime of containerd'
}

finish_containerd() { if_pending containerd restart containerd; }
