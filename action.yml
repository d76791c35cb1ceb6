name: rbacheck
description: Finds a Kubernetes controller's permission errors and stuck uninstalls
branding:
  icon: shield
  color: blue

inputs:
  dir:
    description: The repository's folder, relative to the workspace.
    default: "."
  base:
    description: A git ref. If given, only what the change adds since that ref is reported and can fail the job.
    default: ""
  fail-on:
    description: The least severity that fails the job (error, warning, note or never).
    default: error
  sarif-file:
    description: Where to write the findings as SARIF too.
    default: ""
  markdown-file:
    description: Where to write the report as Markdown too, for a pull request comment.
    default: ""
  args:
    description: More arguments, one on each line, such as --install=charts/operator.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v7
      with:
        node-version: 26
        package-manager-cache: false
    - name: Build rbacheck
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build
    - name: Run rbacheck
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        DIR: ${{ inputs.dir }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        MARKDOWN_FILE: ${{ inputs.markdown-file }}
        ARGS: ${{ inputs.args }}
      run: |
        options=(--format=github "--fail-on=$FAIL_ON" "--write=markdown=$GITHUB_STEP_SUMMARY")
        if [[ -n "$SARIF_FILE" ]]; then options+=("--write=sarif=$SARIF_FILE"); fi
        if [[ -n "$MARKDOWN_FILE" ]]; then options+=("--write=markdown=$MARKDOWN_FILE"); fi
        while read -r argument; do
          if [[ -n "$argument" ]]; then options+=("$argument"); fi
        done <<< "$ARGS"
        if [[ -n "$BASE" ]]; then
          node "$GITHUB_ACTION_PATH/dist/cli.cjs" diff "${options[@]}" -- "$BASE" "$DIR"
        else
          node "$GITHUB_ACTION_PATH/dist/cli.cjs" check "${options[@]}" -- "$DIR"
        fi
