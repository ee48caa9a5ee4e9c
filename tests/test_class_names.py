import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_class_name_is_used_twice():
    files = [*(ROOT / "client/rawiki").rglob("*.py"), *(ROOT / "daemon/rawikid").rglob("*.py")]
    names = Counter(
        name for file in files for name in re.findall(r"(?m)^ *class (\w+)[(:]", file.read_text())
    )
    assert names["Client"] == 1
    assert [name for name, count in names.items() if count > 1] == []
