- id: linkclash
  name: linkclash
  description: Audit the project's environment when its dependencies change
  entry: linkclash scan
  language: python
  # The hook runs in an environment of its own, so the one to audit must be named.
  args: [.venv]
  files: &dependency-files (^|/)(pyproject\.toml|linkclash\.toml|setup\.(py|cfg)|environment\.ya?ml|requirements[^/]*\.(txt|in)|pylock[^/]*\.toml|[^/]*\.lock)$
  pass_filenames: false

- id: linkclash-system
  name: linkclash
  description: The same with the linkclash on PATH, and by default on the active environment
  entry: linkclash scan
  language: system
  files: *dependency-files
  pass_filenames: false

- id: linkclash-manifests
  name: linkclash
  description: Audit what each changed requirements or lock file would install
  entry: linkclash scan
  language: python
  additional_dependencies: [uv]
  files: (^|/)(environment\.ya?ml|requirements[^/]*\.txt|pylock[^/]*\.toml|(uv|poetry|pixi)\.lock)$
  require_serial: true
