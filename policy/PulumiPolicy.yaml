description: The GPU rules of gpu-platform, on a program's final resources
version: 0.1.0
runtime:
  name: python
  options:
    # The project's own environment, so that the pack and the program have the same rules.
    virtualenv: ../.venv
