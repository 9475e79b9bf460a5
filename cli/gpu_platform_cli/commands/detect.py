"""gpu-platform detect: write a stack file for a cluster that already runs."""

import sys
from pathlib import Path

import click

from gpu_platform.core.source import Source, unusable
from gpu_platform.core.text_files import read_stream, read_text
from gpu_platform.core.yaml_io import parse_documents
from gpu_platform.kubeconfig import ClusterError, current_context
from gpu_platform_cli.detection.stack import detect
from gpu_platform_cli.output_folder import write_new_files
from gpu_platform_cli.readers.live import Refusal, connected, observe
from gpu_platform_cli.readers.manifests import objects_in
from gpu_platform_cli.running.observation import Observation


@click.command()
@click.argument("nodes", metavar="[NODE_LIST]", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--context", metavar="NAME", help="The kubeconfig context to read. The default is the current one.")
@click.option("--out", type=click.Path(path_type=Path), help="Write this file, if it does not exist, and not stdout.")
def command(nodes: str | None, context: str | None, out: Path | None) -> None:
    """Write a stack file from a running cluster. It only reads.

    With NODE_LIST, the output of `kubectl get nodes -o yaml` (or - for standard input), no cluster is contacted.
    Whatever cannot be known is marked with TODO.
    """
    exists = unusable(Source(str(out)), "exists, and is never overwritten", "choose another name, or remove it")
    if out and out.exists():
        raise exists
    if nodes:
        seen = _saved(nodes)
    else:
        context = context or _current_context()
        click.echo(f"Reading the cluster of context {context!r}", err=True)
        with connected(context) as cluster:
            seen = observe(cluster)
    draft = detect(seen, context)
    if out is None:
        click.echo(draft.text(), nl=False)
    elif write_new_files(out.parent, {out.name: draft.text()}):
        raise exists
    todos = sum(map(len, draft.notes.values()))
    settle = f"settle the {todos} marked TODO, then " if todos else ""
    click.echo(f"{f'Wrote {out}. ' if out else ''}Next: {settle}run `gpu-platform check` and `adopt`.", err=True)


def _current_context() -> str:
    try:
        return current_context()
    except ClusterError as error:
        raise Refusal(str(error)) from None


def _saved(path: str) -> Observation:
    name = "<stdin>" if path == "-" else path
    text = read_stream(sys.stdin.buffer, name) if path == "-" else read_text(Path(path))
    seen = Observation(objects=tuple(objects_in(parse_documents(text, name))))
    if not seen.nodes:
        raise unusable(Source(name), "holds no Node", "save the list with `kubectl get nodes -o yaml`")
    return seen
