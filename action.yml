name: pytest-cachecheck
description: Fail a pull request whose requests to Claude lose the prompt cache, with an annotation at the line.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: check, conform, replay or run.
    default: check
  paths:
    description: Cassettes, logs or folders, one on each line. Without any, the `cassettes` setting applies.
    default: ""
  args:
    description: More arguments, quoted as in a shell but never expanded, such as `--strict` or `-- go test ./...`.
    default: ""
  sarif-file:
    description: Also write the report to this file as SARIF.
    default: ""
  python:
    description: A Python of 3.11 or later, to install the kit with unless the job has installed it.
    default: python3

runs:
  using: composite
  steps:
    - shell: bash
      # Inputs travel in the environment, so that a branch or file name can never become shell code.
      env:
        CACHECHECK_COMMAND: ${{ inputs.command }}
        CACHECHECK_PATHS: ${{ inputs.paths }}
        CACHECHECK_ARGS: ${{ inputs.args }}
        CACHECHECK_SARIF_FILE: ${{ inputs.sarif-file }}
        CACHECHECK_PYTHON: ${{ inputs.python }}
      run: |
        exec "$CACHECHECK_PYTHON" "$GITHUB_ACTION_PATH/scripts/action.py"
