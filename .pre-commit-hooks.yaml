- id: ecc-git-validate
  name: Validate ecc-git records
  description: Schema, ids, confidence, duplicate keys, conflict markers, secrets and hidden Unicode.
  entry: ecc-git validate
  language: python
  files: (^|/)instincts/.+\.md$|^(global|projects/[^/]+)/|^ecc-git\.toml$
  require_serial: true
