#!/usr/bin/env bash
# The step of action.yml that installs linkclash and runs it. Inputs arrive as variables, and are never run as code.
set -euo pipefail

# An environment of its own, so that the one under audit stays as it is.
home=$RUNNER_TEMP/linkclash
if [[ ! -x $home/bin/linkclash ]]; then
  python3 -m venv "$home"
  if [[ -n ${INPUT_PACKAGE:-} ]]; then
    "$home/bin/pip" install --quiet "$INPUT_PACKAGE"
  else
    wheels=$RUNNER_TEMP/linkclash-wheel
    compgen -G "$wheels/*.whl" >/dev/null || "$home/bin/pip" wheel --no-deps --wheel-dir "$wheels" "$GITHUB_ACTION_PATH"
    "$home/bin/pip" install --quiet "$wheels"/*.whl
  fi
fi

[[ -z ${INPUT_MANIFESTS:-} ]] || command -v uv >/dev/null || "$home/bin/pip" install --quiet uv

command=("$home/bin/linkclash" scan --format github)
[[ -z ${GITHUB_STEP_SUMMARY:-} ]] || command+=(--output "markdown=$GITHUB_STEP_SUMMARY")
[[ -z ${INPUT_SARIF:-} ]] || command+=(--output "sarif=$INPUT_SARIF")
set -f
# shellcheck disable=SC2206  # Splitting at spaces is what this input asks for.
command+=(${INPUT_ARGS:-} --)
while read -r target; do
  [[ -z $target ]] || command+=("$target")
done <<<"${INPUT_TARGETS:-}"$'\n'"${INPUT_MANIFESTS:-}"
exec "${command[@]}"
