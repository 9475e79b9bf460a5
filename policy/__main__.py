"""The policy pack: `pulumi preview --policy-pack policy`. Add policies of your own to the list."""

from pathlib import Path

from pulumi_policy import PolicyPack

from gpu_platform_cli.policy_pack import policies

PolicyPack("gpu-platform", [*policies(project=Path(__file__).resolve().parent.parent)])
