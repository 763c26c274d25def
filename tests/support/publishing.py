"""Setting up projects and lessons for `publish`."""

from tests.support.world import instinct_text


def put(world, files):
    """Write files into the project. A text that starts with `->` makes a link."""
    for name, text in files.items():
        if isinstance(text, str) and text.startswith("->"):
            (world.project / name).symlink_to(text[2:])
        else:
            world.write(world.project / name, text)


def project_files(world):
    paths = (path for path in world.project.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(world.project)): path.read_bytes() for path in paths}


def add_scoped(world, name="money", action="Keep money in integer cents.", paths='["src/billing/**"]'):
    project = world.json("status")["project"]["id"]
    text = instinct_text(name, action, trigger="always applies", more=f"paths: {paths}\n")
    world.write(f"projects/{project}/instincts/{name}.md", text)
    world.json("save")
