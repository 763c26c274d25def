import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.sessions.tool_calls import Touched

WRITES = """\
echo x > vendor/a
echo x>>vendor/a 2>&1
make &> vendor/log
echo x >| vendor/a
> "vendor/a b"
cat <<E > vendor/a
echo x | sudo tee -a b vendor/a
sed -i s/a/b/ vendor/a
sed -Ei.bak -e s/a/b/ vendor/a
sed -i '' s/a/b/ vendor/a
perl -pi -e s/a/b/ vendor/a
cp a vendor
cp -t vendor a b
cp -rt vendor src
git -C vendor rm a
rm -rf "$(pwd)/vendor"
find vendor -name a -exec sed -i s/a/b/ {} +
for f in b vendor/a; do sed -i s/a/b/ "$f"; done
cp -r ../vendor .
mv vendor/a b
git mv a vendor/
rm -rf -- vendor/
rm -r ven*
rm {a,vendor/b}
touch $PWD/vendor/$name
install -m 644 a vendor/a
dd if=a of=vendor/a
find vendor -name a -delete
cd vendor && echo x > a
cd src; rm ../vendor/a
(cd /) && rm vendor/a
bash -c 'cd vendor; rm a'
rm -r src
mv src old""".splitlines()
OTHERS = """\
cat vendor/a > b
sort < vendor/a
sed s/i/b/ vendor/a
sed -n -e p vendor/a
sed -i s/vendor/b/ a
perl -Mstrict -e 1 vendor/a
cp vendor/a b
cp -t docs vendor/a
find vendor -exec cp {} docs ;
find src -name "*.pyc" -exec rm {} +
for f in vendor/a; do cp $f docs; done
ln -s vendor/a b
touch -r vendor/a b
dd if=vendor/a of=b
git rm --cached vendor/a
echo 'x > vendor/a; rm vendor/a'
cd vendor && cat a >&2 2>/dev/null
cd vendor && [[ a > b ]]
(cd vendor && ls) > a
x=$(cd vendor; ls); rm a
cd vendor; cd -; rm a
pushd vendor; popd; rm a
cd $OTHER && rm vendor/a
cd /tmp && rm -r vendor
cp a src
rm src/a""".splitlines()


def test_a_path_guard_sees_shell_writes_and_nothing_else(tmp_path):
    for name in ("vendor", "src/gen"):
        (tmp_path / name).mkdir(parents=True)
    root = str(tmp_path.resolve())
    calls = [Touched("Bash", script, "", root, root) for script in WRITES + OTHERS]
    assert [call.script for call in calls if call.matches([], ["vendor/**", "src/gen/**"])] == WRITES
    assert all(call.may_have_files and call.cued(["vendor", "src/gen"]) for call in calls[: len(WRITES)])


def test_a_script_that_can_match_nothing_is_not_parsed(monkeypatch):
    monkeypatch.delattr("ecc_git.text.shell.steps")
    assert not Touched("Bash", "make test 2>&1 >/dev/null", "", "/app", "/app").may_have_files
    assert Touched("Bash", "cat a > b; rm c", "", "/app", "/app").cued(["vendor", "src/gen"]) == []


@pytest.mark.parametrize(
    ("glob", "caught", "free"),
    [
        (
            "pip install *",
            "python -m pip install a; .venv/bin/python3.12 -I -W ignore -m pip -q install a; py -3 -Impip"
            " install a; pip3 install a; pip3.12 install; uv run python -m pip install a;"
            " conda run -n b pip install a",
            "uv pip install a; python -m uv pip install a; python a.py -m pip install; python -m pip list;"
            " pipx install a; python -c pip -m pip install; uv run echo pip install",
        ),
        ("python -m pip *", "python3 -u -m pip list", "pip list"),
        ("python *", "python a.py", "python3 a.py; uv run python a.py"),
        ("pytest *", "python -m pytest", "uv run pytest"),
        ("yarn *", "corepack yarn; npx -y yarn@1.22 add a", "npx jest yarn"),
        ("base *", "base a", "base64 a"),
    ],
)
def test_a_command_guard_sees_through_other_spellings(glob, caught, free):
    calls = [Touched("Bash", script, "", "", "") for script in f"{caught};{free}".split(";")]
    assert [call.script for call in calls if call.matches([shlex.split(glob)], [])] == caught.split(";")


PIECES = "cd cp mv rm sed find -delete git python -m uv run -t -i -- - > >& ( ) ; $ ~ {a,} '' \0 a/ pip"


@given(st.lists(st.sampled_from(PIECES.split())))
def test_no_script_breaks_the_matching(words):
    call = Touched("Bash", " ".join(words), "", "/nowhere/app", "/nowhere/app")
    assert not call.matches([["p*", "absent"]], ["absent/**"])
