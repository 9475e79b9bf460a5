"""The baseline for `pulumi preview`: the resources of an exported state, declared with Pulumi's own classes alone."""

import json
import re
from importlib import import_module
from pathlib import Path
from typing import Any

import pulumi
import pulumi_kubernetes as kubernetes

_RELEASE_INPUTS = ("name", "namespace", "chart", "version", "values", "maxHistory", "timeout")


def declare(token: str, name: str, inputs: dict[str, Any], options: pulumi.ResourceOptions) -> pulumi.Resource:
    if token == "pulumi:providers:kubernetes":
        return pulumi.ProviderResource("kubernetes", name, inputs, options)
    package, api, kind = token.split(":")
    if package != "kubernetes":
        return pulumi.ComponentResource(token, name, inputs, options)
    group, _, version = api.partition("/")
    if not hasattr(kubernetes, module := group.partition(".")[0]) or group.endswith("volcano.sh"):
        return pulumi.CustomResource(token, name, inputs, options)
    wanted = _RELEASE_INPUTS if kind == "Release" else inputs
    arguments = {re.sub("([A-Z])", r"_\1", key).lower(): inputs[key] for key in wanted if key in inputs}
    resource: pulumi.Resource = getattr(import_module(f"pulumi_kubernetes.{module}.{version}"), kind)(
        name, opts=options, **arguments
    )
    return resource


def main() -> None:
    declared: dict[str, Any] = {}
    for state in json.loads(Path("state.json").read_text())["deployment"]["resources"][1:]:
        options = pulumi.ResourceOptions(
            parent=declared.get(state.get("parent")),
            provider=declared.get(state.get("provider", "").rpartition("::")[0]),
            depends_on=[declared[urn] for urn in state.get("dependencies", ())],
            protect=state.get("protect"),
        )
        name = state["urn"].rpartition("::")[2]
        declared[state["urn"]] = declare(state["type"], name, state.get("inputs", {}), options)


if __name__ == "__main__":
    main()
