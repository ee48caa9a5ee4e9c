"""Made-up documents that the built-in compiler has something to say about."""

import datetime
import random

_ENGLISH = ["harbour crane", "glass kiln", "night ferry", "salt mill", "river dredger"]
_CHINESE = ["高山索道", "港口灯塔", "茶叶烘炉"]
SUBJECTS = _ENGLISH + _CHINESE
_ENGLISH_FACTS = [
    "The {} is inspected by its crew every {} days.",
    "The {} was built in the northern yard over {} months.",
    "A full overhaul of the {} costs {} crowns.",
    "The {} can carry a load of up to {} tonnes.",
    "Operators of the {} must train for {} weeks before their first shift.",
    "The {} uses {} litres of oil in an ordinary winter.",
]
_CHINESE_FACTS = [
    "{}每隔{}天由值班人员全面检查一次。",
    "{}的建造工程前后一共用了{}个月。",
    "{}每次大修的费用大约是{}万元。",
    "{}的操作人员上岗前必须培训{}周。",
]


def document(chance: random.Random) -> str:
    subject = chance.choice(SUBJECTS)
    facts = chance.sample(_ENGLISH_FACTS if subject in _ENGLISH else _CHINESE_FACTS, 3)
    body = "\n\n".join(fact.format(subject, chance.randint(2, 5)) for fact in facts)
    return f"# {subject.capitalize()}\n\n{body}\n\n<!-- {chance.getrandbits(64):x} -->\n"


_PLACES = [
    f"{kind} {start}{end}"
    for end in ("mar", "dorn", "wick", "holt")
    for kind, start in (("Port", "Vel"), ("Cape", "Orsk"), ("Lake", "Quen"), ("Fort", "Brax"))
]
_OF_PLACES = [
    "{} is a {} stop on the northern route, and takes about {} vessels a week.",
    "The pilots at {} asked for a {} beacon, which would cost {} crowns.",
    "Last winter, ice closed {} to {} traffic for {} days.",
    "Surveyors found the channel near {} {} and only {} metres deep.",
    "Traders prefer {} because its {} market opens {} times a year.",
    "A storm tore the {1} roof off the customs shed of {0} in under {2} minutes.",
    "Since the {1} bridge was finished, {0} has gained {2} households.",
]
_QUALITIES = ["quiet", "modern", "narrow", "crowded", "wooden", "coastal", "small", "famous"]


def report(chance: random.Random, number: int) -> str:
    """It is about no one thing. Its places become subjects, and later reports know more of them."""
    places = chance.sample(_PLACES[: 4 + number // 100], 3)
    facts = (
        fact.format(place, chance.choice(_QUALITIES), chance.randint(2, 90))
        for place, fact in zip(places, chance.sample(_OF_PLACES, 3), strict=True)
    )
    date = datetime.date(2024, 1, 1) + datetime.timedelta(number)
    return f"# Weekly report {date}\n\n" + "\n\n".join(facts) + "\n"
