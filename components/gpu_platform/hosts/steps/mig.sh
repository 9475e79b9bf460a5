# A card forgets its instances when it is reset, so a unit makes them at every boot, before the kubelet starts.
mig_unit() {
  cat <<'UNIT'
[Unit]
Description=Cut the GPUs into MIG instances
After=nvidia-persistenced.service nvidia-fabricmanager.service
Before=kubelet.service k3s.service k3s-agent.service rke2-server.service rke2-agent.service snap.microk8s.daemon-kubelite.service

[Service]
Type=oneshot
RemainAfterExit=yes
EnvironmentFile=/etc/gpu-platform/mig.conf
ExecStart=/bin/bash /etc/gpu-platform/mig.sh

[Install]
WantedBy=multi-user.target
UNIT
}

mig_program() {
  cat <<'PROGRAM'
#!/usr/bin/env bash
# Gives each card the instances in MIG_LAYOUT. With an empty layout it makes the cards whole.
set -euo pipefail

mode_of() { nvidia-smi -i "$1" --query-gpu=mig.mode.current --format=csv,noheader; }
instances_of() { { nvidia-smi mig -i "$1" -lgi || true; } | sed -nE 's/.*MIG +([0-9]g\.\S+).*/\1/p' | sort; }

wanted=$(tr ',' '\n' <<<"$MIG_LAYOUT" | sort)
if [[ -n $wanted ]]; then mode=Enabled switch=1; else mode=Disabled switch=0; fi
cards=$(nvidia-smi --query-gpu=index --format=csv,noheader)
for card in $cards; do
  found=$(instances_of "$card")
  if [[ $found == "$wanted" && $(mode_of "$card") == "$mode" ]]; then continue; fi
  if [[ -n $found ]]; then
    nvidia-smi mig -i "$card" -dci || true
    nvidia-smi mig -i "$card" -dgi # Fails while a pod uses the card.
  fi
  nvidia-smi -i "$card" -mig "$switch"
  if [[ $(mode_of "$card") != "$mode" ]]; then nvidia-smi -i "$card" --gpu-reset; fi
  if [[ -n $wanted ]]; then nvidia-smi mig -i "$card" -cgi "$MIG_LAYOUT" -C; fi
done
PROGRAM
}

apply_mig() {
  put /etc/gpu-platform/mig.conf "MIG_LAYOUT=$mig_layout" mig
  put /etc/gpu-platform/mig.sh "$(mig_program)" mig
  put /etc/systemd/system/gpu-platform-mig.service "$(mig_unit)" mig
}

start_mig() {
  host systemctl daemon-reload
  host systemctl enable gpu-platform-mig
  if [[ -e $(reboot_flag) ]]; then return; fi
  host systemctl restart gpu-platform-mig ||
    die 'the cards could not be cut: drain the node and run this again, or reboot; see journalctl -u gpu-platform-mig'
}

finish_mig() { if_pending mig start_mig; }
