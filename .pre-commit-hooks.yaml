- id: ecc-git-validate
  name: Validate ecc-git records
  description: Schema, ids, confidence, duplicate keys, conflict markers, secrets and hidden Unicode.
  entry: ecc-git validate
  language: python
  files: (^|/)instincts/.+\.md$|^(global|projects/[^/]+)/|^ecc-git\.toml$
  require_serial: true
- id: ecc-git-skills
  name: Validate skills
  description: The Agent Skills limits and team skills. Warns of dead links and of missing or shared triggers.
  entry: ecc-git validate
  language: python
  files: (^|/)(SKILL\.md|workflow\.md|bind\.md|dependencies\.yaml|roles/[^/]+\.md)$
  require_serial: true
  verbose: true # pre-commit would hide the warnings of a hook that passes
- id: ecc-git-study
  name: Validate study ledgers
  description: A study's LOG, QA and document, against each other and against the lines that they cite.
  entry: ecc-git study check
  language: python
  files: (^|/)PROJECT_STUDY_(LOG|QA|DOCUMENT)\.md$
  require_serial: true
