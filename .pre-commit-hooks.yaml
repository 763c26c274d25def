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
- id: ecc-git-audit
  name: Audit instruction files
  description: Stale references, duplicates, contradictions and broken imports in CLAUDE.md, AGENTS.md and their like.
  entry: ecc-git audit --check
  language: python
  pass_filenames: false
  always_run: true # renaming any file can make a rule stale
