"""The plan of a wiki: which names are subjects, which are one thing, their titles and kinds."""

from rawikid.wiki.plan.matcher import Matcher, may_mention
from rawikid.wiki.plan.planner import Planner
from rawikid.wiki.plan.subject import Plan, PlanDecisions, Subject, SubjectKind
from rawikid.wiki.plan.words import key_of

__all__ = [
    "Matcher",
    "Plan",
    "PlanDecisions",
    "Planner",
    "Subject",
    "SubjectKind",
    "key_of",
    "may_mention",
]
