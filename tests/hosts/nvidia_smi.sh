#!/bin/bash
# Two cards for the MIG program, kept as files in the current folder. Destroying an instance fails on a busy card.
case "$*" in
  --query-gpu=index*) printf '0\n1\n' ;;
  -i\ ?\ --query-gpu=mig.mode.current*) cat "mode-$2" 2>/dev/null || echo Disabled ;;
  -i\ ?\ -mig\ 1) echo Enabled >"mode-$2" ;;
  -i\ ?\ -mig\ 0) echo Disabled >"mode-$2" ;;
  mig*-lgi) [[ -s instances-$3 ]] && sed "s/.*/|   $3  MIG &          19        7          0:1     |/" "instances-$3" ;;
  mig*-dci) ;;
  mig*-dgi) [[ ! -e busy ]] && rm "instances-$3" ;;
  mig*-cgi*-C) grep -q Enabled "mode-$3" && tr , '\n' <<<"$5" >>"instances-$3" ;;
  *) exit 127 ;;
esac
