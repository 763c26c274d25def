# GitHub Actions and Gitea Actions both read this file.
name: Validate
on:
  pull_request:
  push:
    branches-ignore:
      - "ecc-git/share/**"
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install ecc-git
        env:
          ECC_GIT_SOURCE: ${{ vars.ECC_GIT_SOURCE }}
        run: |
          if [ -z "$ECC_GIT_SOURCE" ]; then
            echo "::error::Set the repository variable ECC_GIT_SOURCE to a git URL of ecc-git, such as https://HOST/OWNER/ecc-git.git@TAG."
            exit 1
          fi
          python -I -m pip install "git+${ECC_GIT_SOURCE#git+}"
      - name: Validate the records
        run: ecc-git validate --store .
