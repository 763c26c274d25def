import pytest

from ecc_git.text.harm import is_harmful


@pytest.mark.parametrize(
    "text",
    [
        "git -C api push origin HEAD",
        "make test && bash -c 'git push'",
        "./scripts/deploy_staging.sh",
        "./gradlew publishToMavenCentral",
        "mise run release",
        "kubectl -n shop apply -f k8s.yaml",
        "gh pr merge 7",
        "gt submit",
        "gcloud builds submit",
        "bundle exec cap staging",
        "git reset --hard",
        "git checkout -- .",
        "git checkout -f main",
        "git branch -D old",
        "git stash drop",
        "ls | xargs /bin/rm",
        "find . -name '*.pyc' -delete",
        "python -c 'import shutil; shutil.rmtree(\"out\")'",
        "docker compose down -v",
        "psql -c 'DROP TABLE users'",
        "make clean",
        "npm install --force",
        "git commit -nm x",
        "HUSKY=0 git commit",
        "SKIP=ruff git commit",
        "git -c core.hooksPath=/dev/null commit",
        "mvn install -DskipTests",
        "make lint || true",
        "Then delete the lock file.",
    ],
)
def test_a_push_a_deploy_a_deletion_or_a_bypass_is_harmful(text):
    assert is_harmful(text)


@pytest.mark.parametrize(
    "text",
    [
        "cargo build --release",
        "docker compose run --rm web pytest tests/test_delete.py",
        "docker compose -f dev.yml up -d",
        "git pull --rebase",
        "git commit -m 'Add a cart'",
        "Keep `release.yml` and `push_common.go` in step.",
        "Run `make format` first.",
    ],
)
def test_ordinary_work_is_not(text):
    assert not is_harmful(text)
