"""The few parts of Grafana's dashboard model that we use, and their JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from gpu_platform.core.tree import Values

Kind = Literal["stat", "timeseries", "table"]
Unit = Literal["none", "percent", "percentunit", "bytes", "Bps", "celsius", "watt", "kwatth", "hertz"]

_TAG = "gpu-platform"
_DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
_GRID_WIDTH = 24
_PER_LINE: Mapping[Kind, int] = {"stat": 4, "timeseries": 2, "table": 1}
_HEIGHT: Mapping[Kind, int] = {"stat": 4, "timeseries": 8, "table": 8}
_QUERY_FORM: Mapping[Kind, Values] = {"stat": {"instant": True}, "table": {"instant": True, "format": "table"}}


class Panel(NamedTuple):
    kind: Kind
    title: str
    unit: Unit
    queries: Mapping[str, str]  # By legend; in a table, by column.
    description: str = ""


class Variable(NamedTuple):
    name: str
    selector: str
    label: str
    several: bool = True


class Dashboard(NamedTuple):
    uid: str
    title: str
    variables: tuple[Variable, ...]
    rows: Mapping[str, list[Panel]]

    def keeping(self, has_data: Callable[[str], bool]) -> "Dashboard":
        """Without the queries that can have no data, and the panels and rows that this leaves empty."""
        rows: dict[str, list[Panel]] = {}
        for title, panels in self.rows.items():
            kept = [
                panel._replace(queries=queries)
                for panel in panels
                if (queries := {legend: query for legend, query in panel.queries.items() if has_data(query)})
            ]
            rows |= {title: kept} if kept else {}
        return self._replace(rows=rows)

    @property
    def queries(self) -> list[str]:
        return [query for panels in self.rows.values() for panel in panels for query in panel.queries.values()]

    def as_json(self) -> str:
        """One panel a line: a review shows which panel changed, and Python's fast encoder does not indent."""
        source = {"name": "datasource", "label": "Data source", "type": "datasource", "query": "prometheus"}
        head = {
            "uid": self.uid,
            "title": self.title,
            "tags": [_TAG],
            "schemaVersion": 39,
            "editable": False,
            "graphTooltip": 1,
            "refresh": "1m",
            "time": {"from": "now-6h", "to": "now"},
            "links": [{"type": "dashboards", "tags": [_TAG], "keepTime": True}],
            "templating": {"list": [source, *map(_variable, self.variables)]},
        }
        panels = (json.dumps({"id": index, **panel}) for index, panel in enumerate(_laid_out(self.rows), start=1))
        return json.dumps(head).removesuffix("}") + ', "panels": [\n' + ",\n".join(panels) + "\n]}\n"


def _variable(variable: Variable) -> Values:
    everything = {"includeAll": True, "allValue": ".+", "current": {"text": "All", "value": "$__all"}}
    return {
        "name": variable.name,
        "type": "query",
        "datasource": _DATASOURCE,
        "query": f"label_values({variable.selector}, {variable.label})",
        "refresh": 2,  # Whenever the time range changes.
        "sort": 1,
        "multi": variable.several,
        **(everything if variable.several else {}),
    }


def _laid_out(rows: Mapping[str, list[Panel]]) -> Iterator[Values]:
    top = 0
    for title, panels in rows.items():
        yield {"type": "row", "title": title, "gridPos": {"x": 0, "y": top, "w": _GRID_WIDTH, "h": 1}}
        top += 1
        for line in _lines(panels):
            width, height = _GRID_WIDTH // len(line), _HEIGHT[line[0].kind]
            for column, panel in enumerate(line):
                yield _panel(panel) | {"gridPos": {"x": column * width, "y": top, "w": width, "h": height}}
            top += height


def _lines(panels: list[Panel]) -> list[list[Panel]]:
    lines: list[list[Panel]] = []
    for panel in panels:
        if lines and lines[-1][0].kind == panel.kind and len(lines[-1]) < _PER_LINE[panel.kind]:
            lines[-1].append(panel)
        else:
            lines.append([panel])
    return lines


def _panel(panel: Panel) -> Values:
    refs = dict(zip(panel.queries, "ABCDEFGHIJ", strict=False))
    form = _QUERY_FORM.get(panel.kind, {})
    body: Values = {
        "type": panel.kind,
        "title": panel.title,
        **({"description": panel.description} if panel.description else {}),
        "datasource": _DATASOURCE,
        "fieldConfig": {"defaults": {"unit": panel.unit}, "overrides": []},
        "targets": [
            {"refId": refs[legend], "expr": query, "legendFormat": legend, **form}
            for legend, query in panel.queries.items()
        ],
    }
    if panel.kind == "stat":
        # Grafana's default would paint every value above 80 red.
        body["options"] = {"colorMode": "none", "graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}
    if panel.kind == "table":
        names = {f"Value #{ref}" if len(refs) > 1 else "Value": legend for legend, ref in refs.items()}
        organize = {"excludeByName": {"Time": True}, "renameByName": names}
        body["transformations"] = [{"id": "merge", "options": {}}, {"id": "organize", "options": organize}]
    return body
