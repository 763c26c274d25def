"""A folder's contents held in memory, so that tests can copy a prepared folder instead of rebuilding it."""

import os
import stat


class Snapshot:
    """The files and folders below `folder`, with their permissions. They must not name their own path."""

    def __init__(self, folder):
        self.entries = [
            (
                path.relative_to(folder),
                stat.S_IMODE(path.stat().st_mode),
                path.is_file() and path.read_bytes(),
            )
            for path in [folder, *sorted(folder.rglob("*"))]
        ]
        own_path = os.fsencode(folder)
        assert not [name for name, _, data in self.entries if data and own_path in data]

    def copy_to(self, folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        for name, mode, data in self.entries:
            path = folder / name
            if data is False:
                path.mkdir()
            else:
                path.write_bytes(data)
            path.chmod(mode)
        return folder
