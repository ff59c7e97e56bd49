name: Claimcheck
description: Fails a change to Kubernetes manifests that would lose data, and annotates storage faults.
branding: { icon: database, color: blue }

inputs:
  paths:
    description: The files or folders to check, one a line.
    default: "."
  since:
    description: The git revision that is live. By default, the base of the pull request or of the merge queue's group.
    default: ""
  allow:
    description: Claims that are approved in every run, one [NAMESPACE/]CLAIM[@CLUSTER] a line. To approve one change, use claimcheck plan --approve.
    default: ""
  fetch:
    description: Whether to download the charts, repositories and files that builds name.
    default: "true"
  check:
    description: Whether to run check too, which annotates the faults that the manifests have whatever the change. The plan needs none of it.
    default: "true"
  comment:
    description: Whether to keep the plan in a comment on the pull request. That needs the permission to write to pull requests.
    default: "true"
  fail-on:
    description: The lowest severity that fails the check, of error, warning and info. It has no effect on the plan.
    default: warning
  fail-on-skipped:
    description: Whether the check fails if anything could not be analysed.
    default: "false"

runs:
  using: composite
  steps:
    - id: build
      name: Build Claimcheck
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && node scripts/prepare.mjs

    - name: Fetch charts
      if: ${{ inputs.fetch == 'true' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/action/step.mjs" fetch
      env:
        INPUTS: ${{ toJSON(inputs) }}

    - name: Check
      if: ${{ !cancelled() && steps.build.outcome == 'success' && inputs.check == 'true' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/action/step.mjs" check
      env:
        INPUTS: ${{ toJSON(inputs) }}

    - name: Plan
      if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/action/step.mjs" plan
      env:
        COMMENT_TOKEN: ${{ github.token }}
        MATRIX: ${{ toJSON(matrix) }}
        INPUTS: ${{ toJSON(inputs) }}
