"""Made-up minutes of a shop, in which a few things come up again and again."""

MINUTES = {
    "2026-01-05": (
        "Iron Goddess (铁观音) is a lightly roasted oolong from the hills of Anxi. "
        "The Leafline scale weighs each tin before it is sealed.\n\n"
        "The awning over the door was mended on Friday."
    ),
    "2026-02-02": (
        "The shop sold 40 kilograms of Iron Goddess during the winter fair. "
        "A courier lost two parcels near the harbour.\n\n"
        "The Leafline scale drifted by 2 grams while it weighed Iron Goddess."
    ),
    "2026-03-02": (
        "铁观音 now comes in sealed tins instead of paper bags.\n\n"
        "A technician calibrated the Leafline scale and replaced its battery.\n\n"
        "The window display shows lanterns until April."
    ),
    "2026-04-06": (
        "A late frost has halved the spring harvest of Iron Goddess.\n\n"
        "The cellar was painted white over the weekend."
    ),
}
GODDESS = "wiki/concepts/Iron Goddess.md"


def path_of(day):
    return f"raw/minutes/{day}.md"


def minutes(day):
    return f"# Minutes of {day}\n\n{MINUTES[day]}\n"


def add_minutes(harness, days=MINUTES):
    for day in days:
        harness.add(path_of(day), minutes(day))


def subjects(harness):
    articles = map(harness.wiki.article, harness.articles())
    return {one.title: one for one in articles if one.kind == "subject"}
