# Prints daemon.json with nvidia as the default runtime and all else kept, or nothing when it is so already.
merged_docker_config() {
  { cat "$root/etc/docker/daemon.json" 2>/dev/null || true; } | host python3 -c '
import json, sys

try:
    config = json.loads(sys.stdin.buffer.read().strip() or "{}")
    runtimes = config.setdefault("runtimes", {})
    if "nvidia" not in runtimes or config.get("default-runtime") != "nvidia":
        runtimes.setdefault("nvidia", {"path": "nvidia-container-runtime", "runtimeArgs": []})
        config["default-runtime"] = "nvidia"
        print(json.dumps(config, indent=2))
except (ValueError, AttributeError, TypeError) as error:
    sys.exit(str(error))
'
}

check_docker() {
  merged_docker_config >/dev/null || die '/etc/docker/daemon.json is not a JSON object, or python3 is missing'
}

apply_docker() {
  local text
  text=$(merged_docker_config)
  if [[ -n $text ]]; then edit /etc/docker/daemon.json "$text" docker; fi
}

finish_docker() { if_pending docker restart docker; }
