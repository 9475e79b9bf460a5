"""Rules on the driver: its version against the cards, and whether its image can exist."""

import re
from collections.abc import Iterator

from gpu_platform.core.blueprint import group_by
from gpu_platform.core.daemons import Daemon, Program
from gpu_platform.core.forecast import Forecast
from gpu_platform.core.nodes import Node
from gpu_platform.core.rules import Problem, Severity, rule
from gpu_platform.core.settings import Setting
from gpu_platform.core.tree import YamlFloat
from gpu_platform.core.versions import DRIVERS, at_least, older
from gpu_platform.gpu_operator.drivers import driver_suits
from gpu_platform.gpu_operator.effect import operators

_OS_SUFFIX = re.compile(r"-(ubuntu|rhel|rhcos|rocky|centos|debian|sles|amzn|flatcar|fedora)[-0-9.a-z]*$")
_HAS_IMAGES = re.compile(r"ubuntu(1[68]|2[0246])\.04|(rhel|rhcos|rocky|centos[78]|amzn2023).*")
_NEVER_HAD_IMAGES = re.compile(
    r"(debian|talos|cos|bottlerocket|arch|nixos|almalinux|alinux|alibaba|ol|openeuler|ubuntu)[-0-9.]*", re.I
)


# For a system, the drivers that were current while it was supported: from the first, and before the second.
_BRANCHES = {"ubuntu18.04": ("0", "590"), "ubuntu20.04": ("0", "590"), "ubuntu24.04": ("550.127", "9999")}


def _driver_sections(plan: Forecast) -> list[Setting]:
    """The chart's `driver`, and each NVIDIADriver object, whose spec has the same keys."""
    objects = [found.get("spec") for found in plan.objects_of("NVIDIADriver", "nvidia.com")]
    return [daemon.settings for daemon in plan.daemons_of(Program.DRIVER)] + objects


def _is_stock(driver: Setting) -> bool:
    """Any other image may be one that the user built; a digest gets no suffix."""
    reference = f"{driver['repository'].text.rstrip('/')}/{driver['image'].text}"
    return reference == "nvcr.io/nvidia/driver" and not driver["version"].text.startswith("sha256:")


def _container_nodes(plan: Forecast) -> Iterator[tuple[Node, Daemon]]:
    """With NVIDIADriver objects each group of nodes has a driver of its own, which we do not follow."""
    per_group = plan.objects_of("NVIDIADriver", "nvidia.com")
    return iter(()) if per_group else plan.placed(Program.DRIVER)


@rule("driver-card-unsupported", Severity.ERROR)
def driver_sees_the_cards(plan: Forecast) -> Iterator[Problem]:
    """A driver branch sees only cards of its time: Volta and older end at 580, Blackwell starts at 570, GB10 at 580.

    Fix: Pin a driver that every card supports.
    """
    drivers = {node: driver.version for node, driver in _container_nodes(plan)}
    if host := plan.cluster.driver_version:
        declared = Setting.fixed(host, "driver.version", plan.cluster.locate(("driver", "version")))
        drivers = {node: declared for node in plan.nodes if node.has_nvidia_gpu} | drivers
    cards = [node.card for node in drivers if node.card]
    for node, version in drivers.items():
        if node.card and not driver_suits(version.text, node.card):
            suiting = next((one for one in DRIVERS if all(driver_suits(one, card) for card in cards)), None)
            ends = f"ends at branch {node.card.last_driver}" if node.card.last_driver else None
            yield Problem(
                at=version.at,
                message=f"driver {version.text} does not see the {node.card.name} of {node.title}, whose support"
                f" {ends or f'starts at branch {node.card.first_driver}'}",
                fix=f'set driver.version: "{suiting}"'
                if suiting
                else "no one driver suits every card: use host drivers",
                node=node,
            )


@rule("driver-image-malformed", Severity.ERROR)
def driver_image_can_exist(plan: Forecast) -> Iterator[Problem]:
    """The operator pulls `<repository>/<image>:<version>-<the node's OS>`. A part that holds more than its share, or
    a version of the wrong form, names an image that does not exist.

    Fix: Give each key its bare part: a full version for the usual images, a branch for precompiled ones.
    """
    for driver in _driver_sections(plan):
        if fault := _version_fault(driver):
            yield Problem(
                driver["version"].at, f"{driver['version'].key} is {driver['version'].text}{fault[0]}", fault[1]
            )
        image, repository = driver["image"], driver["repository"]
        whole_reference = not (repository or driver["version"])
        if not whole_reference and (":" in image.text or "." in image.text.rpartition("/")[0].partition("/")[0]):
            message = (
                f"{image.key} is {image.text}, and the operator puts the repository before it and the version after"
            )
            yield Problem(
                image.at, message, f"give the bare name, `driver`, and the rest in {repository.key} and version"
            )
        elif (
            "://" in repository.text
            or repository.text.endswith("/")
            or repository.text == f"nvcr.io/nvidia/{image.text}"
        ):
            message = f"{repository.key} is {repository.text}, to which the operator appends /{image.text}"
            yield Problem(repository.at, message, "give the registry and path alone, such as nvcr.io/nvidia")


def _version_fault(driver: Setting) -> tuple[str, str] | None:
    version = driver["version"].text
    if suffix := _OS_SUFFIX.search(version):
        bare = version.partition("-")[0]
        return f", and the operator appends the OS itself: the tag would end in {suffix[0]} twice", f'use "{bare}"'
    if isinstance(driver["version"].value, YamlFloat) and str(float(version)) != version:
        return f", which YAML reads as the number {float(version)}", "quote it"
    if not version or not _is_stock(driver):
        return None
    if driver["usePrecompiled"]:
        branch = version.removeprefix("v").partition(".")[0]
        fault = ", and precompiled images are tagged by branch and kernel", f'with usePrecompiled, use "{branch}"'
        return None if version.isdigit() else fault
    if not re.fullmatch(r"[0-9]{3}\.[0-9]+(\.[0-9]+)?(-grid)?", version):
        return ", and driver images are tagged by full version", f'use one such as "{DRIVERS[-1]}"'
    return None


@rule("driver-image-missing", Severity.ERROR)
def driver_image_exists_for_the_os(plan: Forecast) -> Iterator[Problem]:
    """NVIDIA builds driver images for Ubuntu LTS and the Red Hat family only. On another system the driver pod stays
    in ImagePullBackOff.

    Fix: Install the driver on the host and set `driver.enabled: false`, or build the image yourself.
    """
    for node, driver in _container_nodes(plan):
        if not node.os or not _is_stock(driver.settings):
            continue
        first, last = _BRANCHES.get(node.os, ("0", "9999"))
        other_era = older(driver.version.text, first) or at_least(driver.version.text, last)
        if other_era or not _HAS_IMAGES.fullmatch(node.os):
            yield Problem(
                at=driver.settings["enabled"].at,
                message=f"{node.title} runs {node.os}, for which NVIDIA is not known to publish the driver image"
                f" {driver.version.text}-{node.os}",
                fix="install the driver on the host and set driver.enabled: false (driver.owner: host in a stack)",
                node=node,
                severity=None if _NEVER_HAD_IMAGES.fullmatch(node.os) and not other_era else Severity.WARNING,
            )


@rule("driver-mixed-systems", Severity.WARNING)
def one_system_per_driver(plan: Forecast) -> Iterator[Problem]:
    """A ClusterPolicy has one driver DaemonSet, whose image is built for one operating system.

    Fix: Use one system on all GPU nodes, or NVIDIADriver objects, which make a DaemonSet for each.
    """
    systems = group_by((pair for pair in _container_nodes(plan) if pair[0].os), lambda pair: pair[0].os or "")
    if len(systems) > 1 and not any(one.settings["driver.nvidiaDriverCRD.enabled"] for one in operators(plan)):
        driver = next(iter(systems.values()))[0][1]
        message = f"the GPU nodes run {' and '.join(sorted(systems))}, and one driver image suits only one of them"
        yield Problem(driver.at, message, "set driver.nvidiaDriverCRD.enabled: true, or use one system")


RULES = (driver_sees_the_cards, driver_image_can_exist, driver_image_exists_for_the_os, one_system_per_driver)
