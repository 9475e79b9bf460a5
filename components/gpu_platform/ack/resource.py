import json
from importlib.util import find_spec

import pulumi

from gpu_platform.ack.desired import AckPlan
from gpu_platform.core.resource import Component
from gpu_platform.core.source import Mistake


def missing_extra(plan: AckPlan | None) -> Mistake | None:
    """Asked before anything is registered, so that the error leaves no half-made update."""
    if plan is None or find_spec("pulumi_alicloud"):
        return None
    fix = "pip install pulumi-alicloud, or remove ack.clusterId and turn on ARMS Prometheus in the console"
    return Mistake(plan.source, "ack.clusterId needs pulumi-alicloud, which is not installed", fix)


class AckMonitoring(Component):
    """The ARMS Prometheus add-on, and one ARMS rule for each alert. Credentials are the provider's usual ones."""

    def __init__(self, name: str, plan: AckPlan, opts: pulumi.ResourceOptions | None = None) -> None:
        if mistake := missing_extra(plan):
            raise pulumi.RunError(str(mistake))
        import pulumi_alicloud as alicloud  # An optional extra.

        super().__init__("AckMonitoring", name, None, opts)
        # A provider given to the component brings its own credentials, such as an assumed role.
        provider = self.get_provider("alicloud:index:Provider") or alicloud.Provider(
            f"{name}-alicloud", region=plan.region, opts=pulumi.ResourceOptions(parent=self)
        )
        self.addon = alicloud.cs.KubernetesAddon(
            f"{name}-addon",
            cluster_id=plan.cluster_id,
            name=plan.addon.name,
            version=plan.addon.version,
            config=json.dumps(plan.addon.config, sort_keys=True) if plan.addon.config else None,
            # Creating it adopts an installed add-on, so deleting it would take the whole cluster's monitoring away.
            opts=self.child_options(provider=provider, retain_on_delete=True),
        )
        self.children.append(self.addon)
        for alert in plan.alerts:
            rule = alicloud.arms.PrometheusAlertRule(
                f"{name}-alert-{alert.name}",
                cluster_id=plan.cluster_id,
                prometheus_alert_rule_name=alert.name,
                expression=alert.expr,
                duration=str(max(alert.duration, 1)),  # ARMS counts from one minute.
                message=alert.summary,
                labels=[{"name": "severity", "value": alert.severity}],
                annotations=[{"name": "runbook_url", "value": alert.runbook}],
                notify_type="DISPATCH_RULE" if plan.notification_policy_id else "ALERT_MANAGER",
                dispatch_rule_id=plan.notification_policy_id,
                # A new expression replaces the rule, and the replacement has the same name.
                opts=self.child_options([self.addon], provider=provider, delete_before_replace=True),
            )
            self.children.append(rule)
        self.register_outputs({"addonVersion": self.addon.version})
