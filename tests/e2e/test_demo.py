import pytest

from tests.support import ROOT


@pytest.mark.stacks("dgx-spark-dra", "ack", "standalone")
def test_the_demo_fills_a_pool_and_says_why_one_pod_waits(deployed):
    shown = deployed.box.run("python", str(ROOT / "tools/demo.py"), deployed.stack).stdout
    deployed.box.run("kubectl", "delete", "pods", "--selector", "app=demo", "--force")

    if deployed.stack == "dgx-spark-dra":
        assert "allocated,reserved" in shown
        assert "cannot allocate all claims" in shown
    else:
        assert "Insufficient " in shown
