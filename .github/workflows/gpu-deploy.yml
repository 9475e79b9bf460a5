# Runs `pulumi up` for each stack that a merge changed, once the repository variable PULUMI_BACKEND_URL is set.
# Give each stack a GitHub environment of its own name, with required reviewers and the secret DEPLOY_KUBECONFIG.
name: GPU deploy

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      stack:
        description: The stack to deploy, such as one whose last deployment failed or was turned down
        required: true

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  changes:
    if: vars.PULUMI_BACKEND_URL != ''
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      stacks: ${{ steps.list.outputs.stacks }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: |
          python -m venv .venv
          .venv/bin/pip install --quiet -r requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: List
        id: list
        env:
          BASE: ${{ github.event.before }}
          STACK: ${{ inputs.stack }}
        run: |
          names=${STACK:-$(gpu-platform diff --base "$BASE" --list)}
          stacks=$(printf '%s' "$names" | jq --raw-input --null-input --compact-output '[inputs]')
          echo "stacks=$stacks" >> "$GITHUB_OUTPUT"
          if [ -z "$STACK" ]; then
            # For whoever approves. A stack with an error is stopped by its own `up`, and holds back no other.
            gpu-platform diff --base "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          fi

  up:
    needs: changes
    if: needs.changes.outputs.stacks != '[]'
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.changes.outputs.stacks) }}
    environment: ${{ matrix.stack }}
    # A cancelled `up` leaves a lock and a half-upgraded release.
    concurrency:
      group: gpu-deploy-${{ matrix.stack }}
      cancel-in-progress: false
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - uses: pulumi/actions@v6 # With no command, it only installs the CLI.
      - name: Install
        run: |
          python -m venv .venv
          .venv/bin/pip install --quiet -r requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Up
        env:
          KUBECONFIG_TEXT: ${{ secrets.DEPLOY_KUBECONFIG }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          STACK: ${{ matrix.stack }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG")
          # Without --refresh, removing a node that has left the cluster brings back an empty Node.
          pulumi up --stack "$STACK" --refresh --policy-pack policy --yes --non-interactive
