"""The objects that the GPU Operator makes from a ClusterPolicy.

Each pod template holds the parts of the policy that reach the real one, so that the two roll at the same changes.
"""

import hashlib
import json
from dataclasses import dataclass

from gpu_platform_sandbox.data import Obj, dig
from gpu_platform_sandbox.simulation import kinds
from gpu_platform_sandbox.simulation.api import Kind

DEPLOY = "nvidia.com/gpu.deploy"

_EXPORTER = "nvidia-dcgm-exporter"
_OFF_BY_DEFAULT = ("dcgm", "nodeStatusExporter")
# Keys of a component's section that do not shape its pod, or that shape it in a way that is written out below.
_NOT_DIGESTED = {
    *("enabled", "upgradePolicy", "service", "serviceMonitor", "config", "mps"),
    *("repository", "image", "version", "env", "resources", "imagePullSecrets"),
}


def enabled(spec: Obj, component: str) -> bool:
    return bool(dig(spec, component, "enabled", default=component not in _OFF_BY_DEFAULT))


def _image(section: Obj, suffix: str = "") -> str:
    version = str(section.get("version", ""))
    reference = f"@{version}" if version.startswith("sha256:") else f":{version}{suffix}"
    return f"{section.get('repository')}/{section.get('image')}{reference}"


def _env(values: Obj) -> list[Obj]:
    return [{"name": name, "value": str(value)} for name, value in values.items()]


def _own_env(section: Obj) -> Obj:
    return {item["name"]: item.get("value", "") for item in section.get("env") or ()}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(_without_empty(value), sort_keys=True).encode()).hexdigest()[:10]


def _without_empty(value: object) -> object:
    """The operator reads an empty list or map as an absent one."""
    if isinstance(value, list):
        return [_without_empty(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _without_empty(item)) not in ([], {})}


def _pod(daemons: Obj) -> Obj:
    spec: Obj = daemons["spec"]["template"]["spec"]
    return spec


def _mount(daemons: Obj, config_map: str, volume: str, path: str, key: str = "") -> None:
    source = {"name": config_map} | ({"items": [{"key": key, "path": key}]} if key else {})
    _pod(daemons)["volumes"] = [{"name": volume, "configMap": source}]
    for container in _pod(daemons)["containers"]:
        container["volumeMounts"] = [{"name": volume, "mountPath": path} | ({"subPath": key} if key else {})]


@dataclass(frozen=True)
class Operands:
    spec: Obj
    namespace: str
    os: str

    def objects(self, monitors_served: bool) -> list[tuple[Kind, Obj]]:
        builders = {
            "driver": [self._driver],
            "toolkit": [self._toolkit],
            "validator": [self._validator],
            "devicePlugin": [self._device_plugin, self._mps_daemon],
            "gfd": [self._feature_discovery],
            "migManager": [self._mig_manager],
            "dcgm": [lambda: self._operand("nvidia-dcgm", "dcgm", "dcgm", "nvidia-dcgm-ctr")],
            "dcgmExporter": [self._exporter],
        }
        objects = [] if self._nri else [(kinds.RUNTIME_CLASS, kinds.RUNTIME_CLASS.new(self._runtime, handler="nvidia"))]
        for component, builds in builders.items():
            objects += [(kinds.DAEMON_SET, build()) for build in builds if enabled(self.spec, component)]
        if enabled(self.spec, "dcgmExporter"):
            objects.append((kinds.SERVICE, self._exporter_service()))
            if monitors_served and dig(self.spec, "dcgmExporter", "serviceMonitor", "enabled"):
                objects.append((kinds.SERVICE_MONITOR, self._exporter_monitor()))
        return objects

    @property
    def _cdi(self) -> bool:
        return bool(dig(self.spec, "cdi", "enabled"))

    @property
    def _nri(self) -> bool:
        return bool(dig(self.spec, "cdi", "nriPluginEnabled"))

    @property
    def _runtime(self) -> str:
        return str(dig(self.spec, "operator", "runtimeClass", default="nvidia"))

    def _section(self, *path: str) -> Obj:
        section: Obj = dig(self.spec, *path, default={})
        return section

    def _daemon_set(self, name: str, label: str, component: str, program: str, env: Obj | None = None) -> Obj:
        section, common = self._section(component), self._section("daemonsets")
        rest = {key: value for key, value in section.items() if key not in _NOT_DIGESTED}
        container = {
            "name": program,
            "image": _image(section),
            "env": _env(
                {"SETTINGS_DIGEST": _digest([rest, self._section("hostPaths")])} | (env or {}) | _own_env(section)
            ),
            "resources": section.get("resources") or {},
            "securityContext": {"privileged": True},
        }
        pod = {
            "nodeSelector": {f"{DEPLOY}.{label}": "true"},
            "tolerations": common.get("tolerations") or [{"key": "nvidia.com/gpu", "operator": "Exists"}],
            "priorityClassName": common.get("priorityClassName") or "system-node-critical",
            "imagePullSecrets": [{"name": secret} for secret in section.get("imagePullSecrets") or ()],
            "containers": [container],
        }
        labels = self._section("daemonsets", "labels") | {"app": name}
        metadata = {"labels": labels, "annotations": dict(self._section("daemonsets", "annotations"))}
        spec = {
            "selector": {"matchLabels": {"app": name}},
            "updateStrategy": self._update_strategy(),
            "template": {"metadata": metadata, "spec": pod},
        }
        return kinds.DAEMON_SET.new(name, self.namespace, {"labels": labels}, spec=spec)

    def _update_strategy(self) -> Obj:
        if dig(self.spec, "daemonsets", "updateStrategy") == "OnDelete":
            return {"type": "OnDelete"}
        limit = str(dig(self.spec, "daemonsets", "rollingUpdate", "maxUnavailable", default="1"))
        return {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": int(limit) if limit.isdigit() else limit}}

    def _operand(self, name: str, label: str, component: str, program: str, env: Obj | None = None) -> Obj:
        """A DaemonSet that starts once the driver and the toolkit are in place."""
        daemons = self._daemon_set(name, label, component, program, env)
        _pod(daemons)["initContainers"] = [{"name": "toolkit-validation", "image": _image(self._section("validator"))}]
        if self._nri:
            annotations = daemons["spec"]["template"]["metadata"]["annotations"]
            annotations[f"nvidia.cdi.k8s.io/container.{program}"] = "management.nvidia.com/gpu=all"
        else:
            _pod(daemons)["runtimeClassName"] = self._runtime
        return daemons

    def _driver(self) -> Obj:
        extras = {"EXTRAS_DIGEST": _digest([self._section("gds"), self._section("gdrcopy")])}
        daemons = self._daemon_set("nvidia-driver-daemonset", "driver", "driver", "nvidia-driver-ctr", extras)
        manager = self._section("driver", "manager")
        _pod(daemons)["containers"][0]["image"] = _image(self._section("driver"), f"-{self.os}")
        _pod(daemons)["initContainers"] = [
            {"name": "k8s-driver-manager", "image": _image(manager), "env": manager.get("env") or []}
        ]
        # The real DaemonSet is always OnDelete, and an upgrade controller does the rolling.
        automatic = dig(self.spec, "driver", "upgradePolicy", "autoUpgrade")
        daemons["spec"]["updateStrategy"] = {"type": "RollingUpdate" if automatic else "OnDelete"}
        return daemons

    def _toolkit(self) -> Obj:
        env = {"CDI_ENABLED": self._cdi, "NVIDIA_RUNTIME_SET_AS_DEFAULT": not self._cdi, "ENABLE_NRI_PLUGIN": self._nri}
        env_text = {name: str(value).lower() for name, value in env.items()} | {"NVIDIA_RUNTIME_NAME": self._runtime}
        name = "nvidia-container-toolkit"
        daemons = self._daemon_set(f"{name}-daemonset", "container-toolkit", "toolkit", f"{name}-ctr", env_text)
        _pod(daemons)["initContainers"] = [{"name": "driver-validation", "image": _image(self._section("validator"))}]
        return daemons

    def _validator(self) -> Obj:
        name = "nvidia-operator-validator"
        daemons = self._operand(name, "operator-validator", "validator", name)
        if enabled(self.spec, "devicePlugin"):
            env = {"COMPONENT": "plugin"} | self._mig_env() | _own_env(self._section("validator", "plugin"))
            step = {"name": "plugin-validation", "image": _image(self._section("validator")), "env": _env(env)}
            _pod(daemons)["initContainers"].append(step)
        return daemons

    def _mig_env(self) -> Obj:
        return {"MIG_STRATEGY": dig(self.spec, "mig", "strategy", default="")}

    def _configured(self, daemons: Obj, command: str) -> Obj:
        """Adds the sharing config, and the sidecar that picks one of its keys."""
        pod, config = _pod(daemons), self._section("devicePlugin", "config")
        pod["containers"][0]["command"] = [command]
        if config.get("name"):
            env = _env({"DEFAULT_CONFIG": config.get("default") or "", "FALLBACK_STRATEGIES": "empty"})
            image = _image(self._section("devicePlugin"))
            pod["containers"].append(
                {"name": "config-manager", "image": image, "command": ["config-manager"], "env": env}
            )
            _mount(daemons, config["name"], config["name"][:63].rstrip("-."), "/available-configs")
        return daemons

    def _mps_env(self) -> Obj:
        return self._mig_env() | {"MPS_ROOT": dig(self.spec, "devicePlugin", "mps", "root", default="/run/nvidia/mps")}

    def _device_plugin(self) -> Obj:
        name = "nvidia-device-plugin"
        env = self._mps_env() | {"CDI_ENABLED": str(self._cdi).lower()}
        return self._configured(self._operand(f"{name}-daemonset", "device-plugin", "devicePlugin", name, env), name)

    def _mps_daemon(self) -> Obj:
        name = "nvidia-device-plugin-mps-control-daemon"
        daemons = self._operand(name, "device-plugin", "devicePlugin", "mps-control-daemon-ctr")
        _pod(daemons)["containers"][0]["env"] = _env(self._mps_env())
        _pod(daemons)["nodeSelector"]["nvidia.com/mps.capable"] = "true"
        return self._configured(daemons, "mps-control-daemon")

    def _feature_discovery(self) -> Obj:
        name = "gpu-feature-discovery"
        return self._configured(self._operand(name, name, "gfd", name, self._mig_env()), name)

    def _mig_manager(self) -> Obj:
        env = {"CONFIG_FILE": "/mig-parted-config/config.yaml", "CDI_ENABLED": str(self._cdi).lower()}
        daemons = self._operand("nvidia-mig-manager", "mig-manager", "migManager", "nvidia-mig-manager", env)
        if (name := dig(self.spec, "migManager", "config", "name")) not in (None, "", "default-mig-parted-config"):
            _mount(daemons, name, "mig-parted-config", "/mig-parted-config")
        return daemons

    def _exporter(self) -> Obj:
        name = dig(self.spec, "dcgmExporter", "config", "name")
        path = f"/etc/dcgm-exporter/{'dcgm-metrics' if name else 'dcp-metrics-included'}.csv"
        env = {"DCGM_EXPORTER_KUBERNETES": "true", "DCGM_EXPORTER_COLLECTORS": path}
        if enabled(self.spec, "dcgm"):
            env["DCGM_REMOTE_HOSTENGINE_INFO"] = "nvidia-dcgm:5555"
        daemons = self._operand(_EXPORTER, "dcgm-exporter", "dcgmExporter", _EXPORTER, env)
        _pod(daemons)["containers"][0]["ports"] = [{"name": "metrics", "containerPort": 9400}]
        if name:
            _mount(daemons, name, "metrics-config", path, "dcgm-metrics.csv")
        return daemons

    def _exporter_service(self) -> Obj:
        metadata = {"labels": {"app": _EXPORTER}, "annotations": {"prometheus.io/scrape": "true"}}
        ports = [{"name": "gpu-metrics", "port": 9400, "targetPort": 9400, "protocol": "TCP"}]
        spec = {"selector": {"app": _EXPORTER}, "ports": ports, **self._section("dcgmExporter", "service")}
        return kinds.SERVICE.new(_EXPORTER, self.namespace, metadata, spec=spec)

    def _exporter_monitor(self) -> Obj:
        monitor = self._section("dcgmExporter", "serviceMonitor")
        settings: Obj = {
            key: monitor[key] for key in ("interval", "scrapeTimeout", "honorLabels", "relabelings") if key in monitor
        }
        spec = {
            "jobLabel": "app",
            "selector": {"matchLabels": {"app": _EXPORTER}},
            "namespaceSelector": {"matchNames": [self.namespace]},
            "endpoints": [{"port": "gpu-metrics", "path": "/metrics", **settings}],
        }
        labels = {"app": _EXPORTER} | self._section("dcgmExporter", "serviceMonitor", "additionalLabels")
        return kinds.SERVICE_MONITOR.new(_EXPORTER, self.namespace, {"labels": labels}, spec=spec)
