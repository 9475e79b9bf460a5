import json

import click

from gpu_platform.desired import plan_stack
from gpu_platform.review.images import images_of
from gpu_platform.stack_file import load_stack, stack_path
from gpu_platform_cli.options import stack_option


@click.command()
@stack_option()
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", help="How to print it.")
def command(stack_name: str, output: str) -> None:
    """List every image that a stack will pull, as SOURCE TARGET pairs.

    The target is under mirror.registry. With no mirror the two are the same.
    """
    stack = load_stack(stack_path(stack_name))
    registry = stack.spec.mirror.registry
    unmirrored = stack.spec.model_copy(update={"mirror": stack.spec.mirror.model_copy(update={"registry": None})})
    targets, caveats = images_of(stack.blueprint)
    pairs = sorted(set(zip(images_of(plan_stack(unmirrored).blueprint).images, targets, strict=True)))
    if registry:
        outside = [target for _, target in pairs if not target.startswith(f"{registry}/")]
        caveats += [f"{image} is named in the stack file, so it is not pulled from the mirror" for image in outside]
    else:
        caveats.append("mirror.registry is not set, so each target is its source")
    for caveat in caveats:
        click.echo(f"note: {caveat}", err=True)
    if output == "json":
        click.echo(json.dumps({"images": [{"source": source, "target": target} for source, target in pairs]}, indent=2))
    else:
        click.echo("".join(f"{source} {target}\n" for source, target in pairs), nl=False)
