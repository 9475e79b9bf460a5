"""What each pool's hosts must do themselves, as steps with their settings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gpu_platform.core.pools import Mig, PoolSpec
from gpu_platform.core.site import Site
from gpu_platform.core.versions import DRIVERS
from gpu_platform.core.yaml_io import dump
from gpu_platform.hosts.eviction import SIGNALS
from gpu_platform.hosts.spec import HostsSpec

_RANCHER = ("k3s", "rke2")
_FIRST_WITH_OPEN_MODULES = (7, 5)


class Step(NamedTuple):
    name: str  # Its script is steps/<name>.sh.
    summary: str
    settings: Mapping[str, str] = {}  # Shell variables.


def runtime_class(spec: HostsSpec, site: Site) -> str | None:
    """The class for platform pods that need NVIDIA's libraries. None where only the default runtime gives them."""
    owner = site.owners["toolkit"]
    no_such_handler = owner == "host" and (spec.runtime == "docker" or site.distribution == "microk8s")
    return None if owner == "cloud" or no_such_handler or not site.nvidia_pools() else "nvidia"


def plan_hosts(spec: HostsSpec, site: Site, *, nfs: bool = False, mig_manager: bool = False) -> dict[str, list[Step]]:
    """By pool. `mig_manager` says that something in the cluster cuts the cards."""
    plans = {}
    for name, pool in site.pools.items():
        steps = []
        if pool.card.vendor == "nvidia":
            steps += [*_driver(site, pool), *_toolkit(spec, site), *(() if mig_manager else _mig(pool))]
        if nfs:
            steps.append(Step("nfs", "the NFS client"))
        # On ACK the kubelet's settings belong to the node pool.
        if spec.eviction.enabled and site.distribution != "ack":
            steps.append(_kubelet(spec, site, pool))
        plans[name] = steps
    return plans


def _driver(site: Site, pool: PoolSpec) -> Iterator[Step]:
    owner, card = site.owners["driver"], pool.card
    if owner == "cloud" or card.unified_memory:
        return  # The cloud and DGX OS each bring a driver.
    yield Step("nouveau", "nouveau blocked")
    if owner == "host":
        # The last of DRIVERS is the long-term branch, which runs on every card of the catalogue.
        declared = site.spec.driver.version
        version = (declared or DRIVERS[-1]).removeprefix("v")
        is_old = card.compute is not None and card.compute < _FIRST_WITH_OPEN_MODULES
        settings = {
            "driver_version": version,
            "driver_required": version if declared else "",
            "driver_modules": "proprietary" if is_old else "open",
        }
        yield Step("driver", f"driver {version}" if declared else f"driver {version}, unless there is one", settings)


def _toolkit(spec: HostsSpec, site: Site) -> Iterator[Step]:
    if site.owners["toolkit"] != "host":
        return
    version, distribution = spec.toolkit_version.removeprefix("v"), site.distribution
    yield Step("toolkit", f"container toolkit {version}", {"toolkit_version": version})
    if spec.runtime == "docker":
        yield Step("docker", "nvidia as Docker's default runtime")
    elif distribution in _RANCHER:
        yield Step("rancher_runtime", f"nvidia as the default runtime of {distribution}", {"rancher": distribution})
    elif distribution == "microk8s":
        yield Step("microk8s_runtime", "nvidia as the default runtime of MicroK8s")
    else:
        yield Step("containerd", "nvidia as containerd's default runtime")


def _mig(pool: PoolSpec) -> Iterator[Step]:
    if isinstance(pool.sharing, Mig):
        # Large instances have the fewest places on a card, so they are made first.
        counts = sorted(pool.sharing.profiles.items(), key=lambda entry: _size(entry[0]), reverse=True)
        layout = ",".join(profile for profile, count in counts for _ in range(min(count, 8)))
        yield Step("mig", f"each card cut into {layout} at every boot", {"mig_layout": layout})
    elif pool.card.mig:
        yield Step("whole_cards", "cards made whole, if an earlier script cut them")


def _size(profile: str) -> tuple[int, int, str]:
    slices, _, rest = profile.partition("g.")
    return int(slices), int(rest.partition("gb")[0]), profile


def _kubelet(spec: HostsSpec, site: Site, pool: PoolSpec) -> Step:
    """Setting one signal turns the others off, so all five are always written."""
    unified, distribution = pool.card.unified_memory, site.distribution
    disks = ("5%", "5%") if distribution in _RANCHER else ("10%", "15%")
    usual = dict(zip(SIGNALS, ("2Gi" if unified else "500Mi", *disks, "5%", "5%"), strict=True))
    flags = ["eviction-hard=" + ",".join(f"{key}<{limit}" for key, limit in (usual | spec.eviction.hard).items())]
    summary = "eviction thresholds"
    if unified and pool.host_reserve_gib:
        flags.append(f"system-reserved=memory={pool.host_reserve_gib}Gi")
        summary += f", and {pool.host_reserve_gib} GiB kept for the host"
    if distribution in _RANCHER:
        # The plus adds to the list that other files set.
        return Step(
            "rancher_kubelet", summary, {"rancher": distribution, "kubelet_file": dump({"kubelet-arg+": flags})}
        )
    name = "microk8s_kubelet" if distribution == "microk8s" else "kubelet"
    return Step(name, summary, {"kubelet_flags": " ".join(f"--{flag}" for flag in flags)})
