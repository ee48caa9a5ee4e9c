import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from rawiki.errors import InvalidSettings
from rawikid.settings import Settings, load_settings


def test_the_commented_file_shows_every_key_with_its_default():
    shown = tomllib.loads(re.sub(r"(?m)^#(?=\w)", "", Path("config/rawiki.toml").read_text()))
    defaults = msgspec.to_builtins(Settings())
    for unset in ("query_prefix", "passage_prefix"):
        assert defaults["embedder"].pop(unset) is None
    assert shown == defaults


def test_a_file_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "s.toml").write_bytes(b'\xef\xbb\xbf[nightly]\r\nstart = "1:30"\r\n')
    assert str(load_settings(tmp_path / "s.toml").nightly.opens) == "01:30:00"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[wach]\n", "wach"),
        ("[watch]\nsettle = 1\n", "settle"),
        ('[limits]\nfile_mb = "big"\n', "limits.file_mb"),
        ('[nightly]\nstart = "25:00"\n', "nightly.start"),
        ('[nightly]\nstart = "06:00"\n', "same time"),
        ("[watch]\nrescan_seconds = nan\n", "watch.rescan_seconds"),
        ("[log]\nlevel = info\n", "line 2"),
        ("version = 2\n", "version"),
    ],
)
def test_a_wrong_key_or_value_is_named(tmp_path, text, named):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InvalidSettings, match=named):
        load_settings(tmp_path / "s.toml")
