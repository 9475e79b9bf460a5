# k3s and RKE2 write containerd's config anew at every start, and find NVIDIA's runtime by themselves.
apply_rancher_runtime() {
  put "/etc/rancher/$rancher/config.yaml.d/50-gpu-platform-runtime.yaml" 'default-runtime: nvidia' rancher
}

finish_rancher_runtime() { if_pending rancher restart "$rancher" "$rancher-server" "$rancher-agent"; }
