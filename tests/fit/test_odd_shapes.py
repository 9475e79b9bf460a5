"""No shape of any field of a workload or claim makes a rule crash."""

import copy
import random
from dataclasses import replace

from gpu_platform.core.blueprint import KubeObject
from gpu_platform.core.source import Source
from gpu_platform.review.fit.rules import RULES
from gpu_platform.review.forecast import predict
from tests.rules.cases_fit import CASES
from tests.support import blueprint

ODD = (None, True, -1, 0, 1.5, "", "9e99", [], [None], ["a"], {}, {"a": None})


def slots(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from slots(value)


def test_odd_shapes_give_findings_with_a_fix():
    chance, seen = random.Random(7), []
    for case in (case for case in CASES if "work.yaml" in case.bad):
        plan = blueprint({"Pulumi.test.yaml": case.bad["Pulumi.test.yaml"]})
        for _ in range(25):
            bodies = copy.deepcopy(case.bad["work.yaml"])
            holder, key = chance.choice([slot for body in bodies for slot in slots(body)])
            holder[key] = chance.choice(ODD)
            forecast = predict(
                replace(plan, objects=(*plan.objects, *(KubeObject(one, Source("w", 1)) for one in bodies)))
            )
            seen += [found for rule in RULES for found in rule.findings(forecast)]
    assert seen
    assert [found for found in seen if not found.fix] == []
