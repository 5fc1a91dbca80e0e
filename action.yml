name: Spandrel
description: Put Spandrel's rules in front of tofu, terraform and pulumi, or check plans against the base branch's rules.
branding:
  icon: shield
  color: gray-dark

inputs:
  plans:
    description: >-
      Plans to check: files, folders of plans or globs, one a line. Without any, the action puts the shims on PATH, so
      that every later tofu, terraform and pulumi of the job has the rules of its folder.
  working-directory:
    description: The folder of the checkout that `plans` start from, and whose stacks a folder of plans mirrors.
    default: .
  workspace:
    description: What conditions see as `workspace`.
  applied-through-exec:
    description: The plans are made and applied through `spandrel exec` or the shims, so `forget` holds.
    default: "false"
  title:
    description: The heading of the comment. A pull request gets one comment for each title.
    default: Spandrel check
  token:
    description: Reads the base branch, and writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Build Spandrel
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -f dist/action.js ] || node scripts/prepare.mjs
    - name: Run Spandrel
      shell: bash
      run: node "$GITHUB_ACTION_PATH/dist/action.js"
      # GitHub gives a composite action's inputs to no step by itself.
      env:
        INPUT_PLANS: ${{ inputs.plans }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_APPLIED_THROUGH_EXEC: ${{ inputs.applied-through-exec }}
        INPUT_TITLE: ${{ inputs.title }}
        INPUT_TOKEN: ${{ inputs.token }}
