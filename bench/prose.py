"""Made-up documents that the built-in compiler has something to say about."""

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
