name: linkclash
description: Find native libraries that will clash in one process
branding:
  icon: link
  color: red
inputs:
  targets:
    description: What to audit, one to a line. By default, the environment of the job's Python.
    default: ""
  manifests:
    description: Requirements and lock files to audit, one to a line. uv is installed for them.
    default: ""
  args:
    description: More arguments for `linkclash scan`, separated by spaces.
    default: ""
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  package:
    description: The linkclash wheel or requirement for pip to install. By default, this action's own source is built.
    default: ""
runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      if: inputs.package == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: python3 tools/source_digest.py >>"$GITHUB_OUTPUT"
    - name: Restore the wheel
      if: inputs.package == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/linkclash-wheel
        key: linkclash-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - name: Audit
      shell: bash
      env:
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/tools/action.sh"'
