from pathlib import Path

import pytest

from tests.daemons import write_files
from tests.sources.samples import pdf, pdf_lines

ARTICLE = """\
# 违约责任

🎉 逾期交货要支付违约金。[^1] See [shipping](shipping.md).

Postage is refunded.[^2]

See [nothing](gone.md).

[^1]: [合同.md, line 1](../raw/合同.md#L1): "逾期交货的，每日支付违约金。"
[^2]: [terms.pdf, page 2](../raw/terms.pdf#page=2): "Postage is refunded in full."
"""
SOURCES = {
    "合同.md": "# 合同\n\n🎉 第五条：逾期交货的，每日支付违约金。\n",
    "terms.pdf": pdf(pdf_lines("Cover"), pdf_lines("Postage is refunded in full.")),
}


@pytest.fixture(scope="module")
def root(module_daemon):
    """A base with an article of the person's own, which has a moved line and a broken link."""
    root = Path(module_daemon.make_base(SOURCES, "知识 库", compile="manual").root)
    write_files(root / "wiki", {"违约责任.md": ARTICLE, "shipping.md": "# Shipping\n\nBy air.\n"})
    module_daemon.client.learn()
    return root
