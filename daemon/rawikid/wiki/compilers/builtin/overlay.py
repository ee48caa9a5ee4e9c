"""Code's plan, with what a model or an assistant has decided. A person's decisions come first."""

from msgspec.structs import replace

from rawikid.wiki.plan import Planner, Subject, key_of
from rawikid.wiki.store.rulings import Rulings


def overlaid(
    subjects: list[Subject], rulings: Rulings, planner: Planner
) -> tuple[list[Subject], dict[str, str]]:
    """The subjects, the main ones first, and the folder, or "", of each that was given a title."""
    if not rulings.planned:
        return subjects, {}
    found = {key_of(one.title): one for one in subjects}
    keys = {key_of(name): key for key, one in found.items() for name in one.aliases}
    keys |= {key: key for key in found}
    named = {key_of(name) for each in rulings.aliases for name in each}
    dismissed, folders = set(map(key_of, rulings.dismissed)), dict[str, str]()
    for decision in rulings.planned:
        name, title = decision.names
        key, into = keys.get(key_of(name), key_of(name)), key_of(title)
        if key in named or dismissed & {key, into}:
            continue
        is_alias = key != key_of(name)
        if is_alias and not title:
            continue
        one = found.pop(key, None) or (_unplanned(name, planner) if title else None)
        if not (one and title):
            continue
        into = into if keys.get(into) == key else keys.get(into, into)
        found[into] = _joined(found.get(into) or _titled(one, title), one)
        keys |= {each: into for each, old in keys.items() if old == key} | {key: into, into: into}
        if into not in named:
            folders[into] = folders.get(into) or decision.heading
    return sorted(found.values(), key=lambda one: -one.uses), folders


def _unplanned(name: str, planner: Planner) -> Subject | None:
    written, every = (sum(planner.sources_with([one]).values()) for one in (name, name.lower()))
    is_common = every >= 2 * written
    return Subject(name, uses=every if is_common else written, common=is_common) if every else None


def _titled(subject: Subject, title: str) -> Subject:
    is_common = subject.common and key_of(title) == key_of(subject.title)
    return replace(subject, title=title, aliases=(), main_sources=(), uses=0, common=is_common)


def _joined(subject: Subject, other: Subject) -> Subject:
    names = {key_of(name): name for name in (*subject.aliases, *other.names)}
    names.pop(key_of(subject.title), None)
    main_sources = tuple(dict.fromkeys((*subject.main_sources, *other.main_sources)))
    return replace(
        subject,
        aliases=tuple(names.values()),
        main_sources=main_sources,
        uses=subject.uses + other.uses,
    )
