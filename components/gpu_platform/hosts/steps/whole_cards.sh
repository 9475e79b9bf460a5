# Only cards that an earlier script cut are touched.
apply_whole_cards() {
  if [[ -f $root/etc/gpu-platform/mig.conf ]]; then put /etc/gpu-platform/mig.conf 'MIG_LAYOUT=' mig; fi
}

join_cards() {
  host systemctl restart gpu-platform-mig ||
    die 'the cards could not be made whole: drain the node and run this again, or reboot'
  host systemctl disable gpu-platform-mig
}

finish_whole_cards() { if_pending mig join_cards; }
