"""What holds for any two stacks."""

from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_platform.review.impact.compare import compare
from gpu_platform.review.impact.model import EVICT, NONE, UNCLASSIFIED
from gpu_platform.review.verdict import judge
from tests.support import stack

SHARING = st.one_of(
    st.sampled_from([{"mode": mode} for mode in ("whole", "dra", "vgpu")]),
    st.fixed_dictionaries({"mode": st.sampled_from(["time-slicing", "mps"]), "replicas": st.integers(2, 8)}),
    st.sampled_from([{"1g.10gb": 7}, {"3g.40gb": 2}, {"1g.10gb": 2, "3g.40gb": 1}]).map(
        lambda profiles: {"mode": "mig", "profiles": profiles}
    ),
)
POOL = st.fixed_dictionaries(
    {
        "gpu": st.sampled_from(["A100-80GB", "H100-80GB"]),
        "gpusPerNode": st.sampled_from([1, 8]),
        "sharing": SHARING,
        "taints": st.lists(st.sampled_from(["team=a:NoSchedule", "spot:NoExecute"]), unique=True),
    }
)


@st.composite
def specs(draw):
    pools = draw(st.dictionaries(st.sampled_from("abc"), POOL, min_size=1))
    for node in ("n1", "n2", "n3"):
        if home := draw(st.sampled_from([None, *pools])):
            pools[home].setdefault("nodes", []).append(node)
    for name, pool in pools.items():
        if "nodes" not in pool:
            pool.update(count=draw(st.integers(0, 3)), selector={"group": name})
    return {"pools": pools, "versions": {"gpu-operator": draw(st.sampled_from(["v26.3.3", "v26.7.0"]))}}


def reordered(value, random):
    if isinstance(value, dict):
        return {key: reordered(value[key], random) for key in random.sample(sorted(value), len(value))}
    return random.sample(value, len(value)) if isinstance(value, list) else value


@settings(max_examples=20)
@given(specs(), st.randoms(use_true_random=False))
def test_a_stack_against_itself_or_reordered_is_none(spec, random):
    plan = stack(spec).blueprint
    for other in (plan, stack(reordered(spec, random)).blueprint):
        impact = compare(plan, other)
        assert impact.disruption is NONE
        assert impact.changes == impact.versions == impact.new_findings == impact.resolved_findings == ()
        assert all(pool.before == pool.after and not pool.moves for pool in impact.pools.values())


@settings(max_examples=25)
@given(specs(), specs())
def test_swapping_the_sides_swaps_capacities_and_findings(one, other):
    old, new = stack(one).blueprint, stack(other).blueprint
    there, back = compare(old, new), compare(new, old)

    assert {name: (pool.before, pool.after) for name, pool in there.pools.items()} == {
        name: (pool.after, pool.before) for name, pool in back.pools.items()
    }
    assert there.new_findings == back.resolved_findings
    assert {name: there.pools[name].after for name in other["pools"]} == judge(new).forecast.capacity()
    assert UNCLASSIFIED not in [change.kind for change in there.changes]
    for pool in there.pools.values():
        if any(amount > pool.after.get(resource, 0) for resource, amount in pool.before.items()):
            assert pool.disruption >= EVICT
