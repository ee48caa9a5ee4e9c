import re

SENCHA = "wiki/teas/Sencha.md"
FILES = {
    "Sencha.md": "# Sencha\n\nSencha is a green tea from Japan.\n\nSencha is brewed at 70 °C.\n\n"
    "Warm the pot with hot water.\n\nAdd the leaves to the pot.\n",
    "Assam.md": "# Assam\n\nAssam is a black tea from India.\n\nAssam is brewed at 95 °C.\n",
}
LATER = "# Sencha\n\nThe first harvest of Sencha is picked in April, and is the sweetest.\n"


def cite(task, words):
    """The mark of the first passage that has these words."""
    return re.search(rf"(?m)^(\[\d+\]) .*{words}", task)[1]
