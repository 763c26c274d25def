# For those who run pre-commit. `ecc-git init` installs the same checks as plain git hooks.
repos:
  - repo: local
    hooks:
      - id: ecc-git-validate
        name: Validate ecc-git records
        entry: ecc-git validate --staged
        language: system
        pass_filenames: false
        always_run: true
