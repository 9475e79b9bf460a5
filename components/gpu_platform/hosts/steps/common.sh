root=''
upgrade_driver=''
changes=0

die() {
  echo "error: $*" >&2
  exit 1
}

changed() {
  changes=$((changes + 1))
  echo "$*"
}

# Every program of the host runs through this, so that --root never touches the machine that it is given on.
host() {
  if [[ -n $root ]]; then chroot "$root" "$@"; else "$@"; fi
}

# Work that must follow a change is noted on disk first, so that a run which is cut short is finished by the next.
pending_folder() { echo "$root/var/lib/gpu-platform/pending"; }

later() {
  mkdir -p "$(pending_folder)"
  touch "$(pending_folder)/$1"
}

# if_pending NAME COMMAND...
if_pending() {
  local note
  note="$(pending_folder)/$1"
  if [[ -e $note ]]; then
    "${@:2}"
    rm "$note"
  fi
}

# put PATH TEXT [PENDING]: a file that exists keeps its mode and owner, and a link stays a link.
put() {
  local file=$root$1 text=${2%$'\n'}
  if [[ -f $file && $(<"$file") == "$text" ]]; then return; fi
  if [[ -n ${3:-} ]]; then later "$3"; fi
  if [[ -L $file ]]; then file=$root$(host readlink -f "$1"); fi
  mkdir -p "${file%/*}"
  if [[ -f $file ]]; then cp -p "$file" "$file.new"; fi
  printf '%s\n' "$text" >"$file.new"
  mv "$file.new" "$file"
  changed "wrote $1"
}

# edit PATH TEXT PENDING: for a file that is not ours. Its first form is kept beside it.
edit() {
  local file=$root$1
  if [[ -f $file && $(<"$file") != "$2" && ! -e $file.before-gpu-platform ]]; then
    cp -p "$file" "$file.before-gpu-platform"
  fi
  put "$@"
}

# A service that is not running reads the change when it starts.
restart() {
  local unit
  for unit in "$@"; do
    if host systemctl is-active --quiet "$unit"; then
      host systemctl restart "$unit"
      changed "restarted $unit"
    fi
  done
}

reboot_flag() { echo "$root/run/gpu-platform/reboot"; }

need_reboot() {
  mkdir -p "$root/run/gpu-platform"
  [[ -e $(reboot_flag) ]] || touch "$(reboot_flag)"
}

usage() {
  echo "usage: $0 [--root DIR] [--upgrade-driver]" >&2
  exit "$1"
}

read_arguments() {
  while (($#)); do
    case $1 in
      --root)
        [[ -d ${2:-} ]] || die '--root needs a folder that exists'
        root=$(cd "$2" && pwd)
        shift
        ;;
      --upgrade-driver) upgrade_driver=yes ;;
      -h | --help) usage 0 ;;
      *) usage 2 ;;
    esac
    shift
  done
  [[ -n $root || $EUID == 0 ]] || die 'run this as root'
  export upgrade_driver
}

# All checks come before the first change, and all restarts after the last.
main() {
  local phase step
  read_arguments "$@"
  umask 022
  for phase in check apply finish; do
    for step in "${steps[@]}"; do
      if declare -F "${phase}_$step" >/dev/null; then "${phase}_$step"; fi
    done
  done
  echo "pool $pool: $changes changes"
  if [[ -e $(reboot_flag) ]]; then echo 'Reboot this host to finish.'; fi
}
