"""The inventory, fed by scans of single places, against the files that are really there."""

import random
import shutil

import pytest

from rawikid.bases.layout import Layout
from rawikid.sources.inventory import Inventory
from rawikid.sources.scan import scan


@pytest.mark.parametrize("seed", range(5))
def test_files_and_folders_that_replace_each_other_leave_nothing_behind(tmp_path, seed):
    (tmp_path / "raw").mkdir()
    chance, layout, inventory = random.Random(seed), Layout(tmp_path), Inventory()
    inventory.update(scan(layout, 10), [""])
    for _ in range(60):
        scope = "raw/" + chance.choice(["a.md", "b.md", "a.md/c.md"])
        place = tmp_path / scope
        if place.parent.is_file():
            continue
        shutil.rmtree(place) if place.is_dir() else place.unlink(missing_ok=True)
        for name in chance.choice([[], [""], ["c.md"], ["c.md/d/e.md"]]):
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (place / name).write_text("Tea.")
        before, found = inventory.files, scan(layout, 10, [scope])
        inventory.update(found, [scope])

        there = {f.relative_to(tmp_path).as_posix() for f in tmp_path.rglob("*") if f.is_file()}
        assert set(inventory.files) == there
        assert set(inventory.gone(before, found, [scope])) == set(before) - there
