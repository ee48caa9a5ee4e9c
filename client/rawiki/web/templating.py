"""The Jinja environments, one for each language, and what their templates may call."""

import datetime
import posixpath
from functools import cache

import jinja2
from jinja2.filters import do_filesizeformat
from starlette.requests import Request

from rawiki.web import addresses
from rawiki.web.language import Language, language_tag, load_language, notes_in
from rawiki.web.render.excerpt import excerpt, lead_in, lead_out, with_words
from rawiki.web.render.marks import aimed


def render_template(name: str, language: Language, /, **values: object) -> str:
    return _environment(language.code).get_template(name).render(values)


@cache
def _environment(code: str) -> jinja2.Environment:
    language = load_language(code)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rawiki.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        language=language,
        _=language.text,
        count=language.count,
        term=language.term,
        url=addresses.url,
        with_query=addresses.with_query,
        file_url=addresses.file_url,
        hit_url=addresses.hit_url,
        citation_url=addresses.citation_url,
        evidence_url=addresses.evidence_url,
        is_article=addresses.is_article,
        changed=_changed,
    )
    environment.filters.update(
        excerpt=excerpt,
        lead_in=lead_in,
        lead_out=lead_out,
        with_words=with_words,
        aimed=aimed,
        said=notes_in(code).html,
        language_tag=language_tag,
        basename=posixpath.basename,
        size=_size,
        local_time=_local_time,
        grouped="{:,}".format,
    )
    return environment


def _changed(request: Request, **query: addresses.QueryValue) -> str:
    """The query string of this page, with some values changed."""
    given = {name: request.query_params.getlist(name) for name in request.query_params}
    return addresses.with_query("", **{**given, "token": None, **query}) or "?"


def _local_time(moment: str) -> str:
    return f"{datetime.datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def _size(size: int) -> str:
    return f"{size} B" if size < 1000 else do_filesizeformat(size)
