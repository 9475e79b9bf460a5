readonly kubelet_arguments=/var/snap/microk8s/current/args/kubelet

check_microk8s_kubelet() {
  [[ -f $root$kubelet_arguments ]] || die "$kubelet_arguments is missing: install MicroK8s first"
}

# MicroK8s passes this file through a shell, where a bare < would redirect.
apply_microk8s_kubelet() {
  local others ours
  others=$(sed -E '/^--(eviction-hard=|system-reserved="memory=[^,]*$)/d' "$root$kubelet_arguments")
  ours=$(tr ' ' '\n' <<<"$kubelet_flags" | sed -E 's/=(.*)/="\1"/')
  edit "$kubelet_arguments" "$others"$'\n'"$ours" kubelet
}

finish_microk8s_kubelet() { if_pending kubelet restart snap.microk8s.daemon-kubelite; }
