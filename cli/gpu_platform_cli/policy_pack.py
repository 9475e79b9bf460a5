"""The CrossGuard policies: one collects each resource's final inputs, and two report on the whole stack."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pulumi_policy import (
    EnforcementLevel,
    PolicyConfigSchema,
    PolicyResource,
    ReportViolation,
    ResourceValidationArgs,
    ResourceValidationPolicy,
    Secret,
    StackValidationArgs,
    StackValidationPolicy,
)
from pulumi_policy.proxy import UnknownValueError

from gpu_platform.core.rules import Finding, Severity
from gpu_platform_cli.readers.pulumi_program import UNKNOWN, Resource, judge_program

_OURS = ("kubernetes:", "gpu-platform:")
_SHORTEST_SECRET = 3  # As in Pulumi's own filter: masking shorter texts would garble every message.
_FILES = {"type": "array", "items": {"type": "string"}, "description": "A node list or a cluster.yaml, by path."}


def policies(project: Path) -> list[ResourceValidationPolicy | StackValidationPolicy]:
    """`project` is the folder that relative paths start at."""
    judge = _Judge(project)
    return [
        ResourceValidationPolicy(
            "gpu-inputs",
            "Collects each resource's inputs for the other two policies.",
            judge.collect,
            # Only a remediation is told which values are secret. This one changes nothing.
            EnforcementLevel.REMEDIATE,
            PolicyConfigSchema({"files": _FILES}),
            remediate=judge.note_secrets,
        ),
        StackValidationPolicy("gpu-errors", "This will not work.", judge.errors, EnforcementLevel.MANDATORY),
        StackValidationPolicy("gpu-warnings", "This may not work.", judge.warnings, EnforcementLevel.ADVISORY),
    ]


class _Judge:
    """A stack policy is shown outputs, and a component's outputs lack its spec. So the inputs are kept on the way."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.inputs: dict[str, Any] = {}
        self.files: Sequence[str] = ()
        self.secrets: set[str] = set()
        self.findings: list[Finding] | None = None

    def note_secrets(self, args: ResourceValidationArgs) -> None:
        if args.resource_type.startswith(_OURS):
            self.secrets.update(_secret_texts(args.props))

    def collect(self, args: ResourceValidationArgs, _: ReportViolation) -> None:
        self.files, self.findings = args.get_config().get("files", ()), None
        if args.resource_type.startswith(_OURS):
            self.inputs[args.urn] = plain_inputs(args.props)

    def errors(self, args: StackValidationArgs, report: ReportViolation) -> None:
        self._report(args, report, Severity.ERROR)

    def warnings(self, args: StackValidationArgs, report: ReportViolation) -> None:
        self._report(args, report, Severity.WARNING)

    def _report(self, args: StackValidationArgs, report: ReportViolation, severity: Severity) -> None:
        if self.findings is None:
            resources = [self._resource(one) for one in args.resources if one.resource_type.startswith(_OURS)]
            self.findings = judge_program(resources, self.project, self.files)
        for found in (found for found in self.findings if found.severity is severity):
            urn = found.at.file if found.at.file.startswith("urn:") else None
            where = urn.rpartition("::")[2] if urn else found.at
            report(f"{where}: [{found.rule}] {self._masked(found.message)}\nfix: {self._masked(found.fix)}", urn)

    def _masked(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        return text

    def _resource(self, one: PolicyResource) -> Resource:
        settings = plain_inputs(one.provider.props) if one.provider else {}
        # A setting that is not known yet comes from a cluster that this program creates.
        context, kubeconfig = (
            one.provider.urn if one.provider and settings.get(key) is UNKNOWN else settings.get(key)
            for key in ("context", "kubeconfig")
        )
        # Without collected inputs, only the outputs of a Kubernetes resource can stand in for them.
        inputs = self.inputs.get(one.urn) or (plain_inputs(one.props) if one.provider else {})
        return Resource(one.urn, one.resource_type, inputs, one.opts.protect, context, kubeconfig)


def _secret_texts(data: Any, secret: bool = False) -> Iterator[str]:
    if isinstance(data, Secret):
        yield from _secret_texts(data.value, True)
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _secret_texts(item, secret)
    elif isinstance(data, Mapping):
        # The SDK's proxy takes the marks off as it is read, and gives the data that has them under this key.
        yield from _secret_texts(data["__target"], secret)
    elif secret and isinstance(data, str) and len(data) >= _SHORTEST_SECRET:
        yield data


def plain_inputs(data: Any) -> Any:
    """The SDK's proxies as maps and lists. Reading an unknown value would otherwise turn the policy into advice."""

    def item(key: Any) -> Any:
        try:
            return plain_inputs(data[key])
        except UnknownValueError:
            return UNKNOWN

    if isinstance(data, Mapping):
        return {key: item(key) for key in data}
    if isinstance(data, Sequence) and not isinstance(data, str):
        return [item(index) for index in range(len(data))]
    return int(data) if isinstance(data, float) and data.is_integer() else data
