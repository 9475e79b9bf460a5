"""Today's code, previewed against the state and stack file of each released version."""

import json

from tests.compatibility.test_released import RELEASES


def test_nothing_would_be_replaced_or_deleted(deployed, tmp_path):
    current, text = deployed.pulumi("stack", "export").stdout, deployed.stack_file.read_text()

    def load(state):
        (tmp_path / "state.json").write_text(state)
        deployed.pulumi("stack", "import", "--file", str(tmp_path / "state.json"))

    try:
        for release in RELEASES:
            state = json.loads(current)
            resources = [*map(json.loads, (release / f"{deployed.stack}.state.jsonl").read_text().splitlines())]
            state["deployment"]["resources"] = resources
            load(json.dumps(state))
            deployed.stack_file.write_text((release / deployed.stack_file.name).read_text())

            steps = json.loads(deployed.pulumi("preview", "--json", "--show-sames").stdout)["steps"]

            assert [(step["op"], step["urn"]) for step in steps if step["op"] not in ("same", "update", "create")] == []
            assert len([step for step in steps if step["op"] != "create"]) == len(resources)
    finally:
        load(current)
        deployed.stack_file.write_text(text)
