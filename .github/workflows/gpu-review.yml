# Says what a pull request does to the GPUs. The offline part needs no credentials, so it also runs for forks.
# The real preview runs once the repository variable PULUMI_BACKEND_URL is set, with the secrets named below.
name: GPU review

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]

permissions: {}

concurrency:
  group: gpu-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  BASE: origin/${{ github.base_ref }}

jobs:
  offline:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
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
        id: install
        run: |
          python -m venv .venv
          .venv/bin/pip install --quiet -r requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Diff
        env:
          # The label is how a reviewer lets a change through that is meant to delete something.
          FAIL_ON: ${{ !contains(github.event.pull_request.labels.*.name, 'disruption-accepted') && 'data-loss' || '' }}
        run: gpu-platform diff --base "$BASE" ${FAIL_ON:+--fail-on "$FAIL_ON"} --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Check
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          gpu-platform check --format github || true
          printf '\n### gpu-platform check\n\n' >> "$GITHUB_STEP_SUMMARY"
          # Indented, it is a code block that nothing in a stack file can close.
          gpu-platform check 2>&1 | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"

  preview:
    # A preview runs the branch's Python with credentials. Forks and Dependabot are given none.
    if: >-
      vars.PULUMI_BACKEND_URL != ''
      && github.event.pull_request.head.repo.full_name == github.repository
      && github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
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
      - name: Preview
        env:
          KUBECONFIG_TEXT: ${{ secrets.PREVIEW_KUBECONFIG }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          # Plain --json leaves out policy violations.
          PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true"
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$KUBECONFIG")
          previews=()
          for stack in $(gpu-platform diff --base "$BASE" --list); do
            events="$RUNNER_TEMP/$stack.jsonl"
            pulumi preview --stack "$stack" --refresh --policy-pack policy --json --non-interactive > "$events" 2>&1 \
              || echo "error: pulumi preview exited with status $?" >> "$events"
            previews+=(--preview "$events")
          done
          gpu-platform diff --base "$BASE" "${previews[@]}" --format markdown \
            | tee -a "$GITHUB_STEP_SUMMARY" "$RUNNER_TEMP/review.md"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpu-review
          path: ${{ runner.temp }}/review.md
          retention-days: 1
          overwrite: true

  comment:
    # The only job that can write, and it runs none of the project's code.
    needs: preview
    if: ${{ !cancelled() && needs.preview.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: gpu-review
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          MARKER: <!-- gpu-platform review -->
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ ! -s review.md ]; then
            log="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
            printf '### ❌ The GPU review failed\n\nSee [the log](%s).\n\n%s\n' "$log" "$MARKER" > review.md
          fi
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARKER))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments?per_page=100" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@review.md
          elif ! grep -q '^### .*(no stack file changes)$' review.md; then
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@review.md
          fi
