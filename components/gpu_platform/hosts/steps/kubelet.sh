# kubeadm rewrites the kubelet's config file on upgrade, and leaves this one to the user.
kubelet_environment() {
  if [[ -f $root/etc/sysconfig/kubelet || -f $root/etc/redhat-release ]]; then
    echo /etc/sysconfig/kubelet
  else
    echo /etc/default/kubelet
  fi
}

check_kubelet() {
  if grep -qsE '^\s*KUBELET_EXTRA_ARGS=(.*\\|"[^"]*)\s*$' "$root$(kubelet_environment)"; then
    die "KUBELET_EXTRA_ARGS in $(kubelet_environment) spans several lines: join them, then run this again"
  fi
}

apply_kubelet() {
  local file others='' flags='' variable='^\s*KUBELET_EXTRA_ARGS='
  file=$(kubelet_environment)
  if [[ -f $root$file ]]; then
    others=$(sed -E "/$variable/d" "$root$file")
    flags=$(sed -nE "s/$variable//p" "$root$file" | tail -n 1 | sed -E "s/\s+$//; s/^([\"'])(.*)\1$/\2/")
    flags=$(sed -E 's/ *--eviction-hard=\S*//g; s/ *--system-reserved=memory=[^, ]*( |$)/\1/g; s/^ +//' <<<"$flags")
  fi
  edit "$file" "${others:+$others$'\n'}KUBELET_EXTRA_ARGS=\"${flags:+$flags }$kubelet_flags\"" kubelet
}

finish_kubelet() { if_pending kubelet restart kubelet; }
