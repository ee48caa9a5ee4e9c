"""Equations on one line, from Word's markup and from MathML: (a+b)/2, √(a²+b²), ∑_(i=1)^n x."""

import re

from rawikid.sources.extract.package import Element, attribute, name_of
from rawikid.sources.extract.runs import shifted

_ATOM = re.compile(r"[^\W\d_]|\d+(?:\.\d+)?|[^\w\s]")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom", "phant", "del", "none"})
_INVISIBLE_OPERATORS = str.maketrans("\u2061\u2062\u2063\u2064", "    ")
_BASES = str.maketrans("", "", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺₀₁₂₃₄₅₆₇₈₉")
_OPERATORS = frozenset("+-−=<>≤≥≈≠,;:([{ ")
# Stands at both ends of a fraction until its neighbours are known.
_EDGE = "\x00"
_FRACTION = re.compile(f"{_EDGE}([^{_EDGE}]*){_EDGE}")


def _grouped(text: str) -> str:
    inner = text[1:-1]
    enclosed = text[:1] + text[-1:] == "()" and "(" not in inner and ")" not in inner
    return text if enclosed or _ATOM.fullmatch(text.translate(_BASES)) else f"({text})"


def _row(parts: list[str]) -> str:
    """1 and ½ are 1 1/2, and ½ and x are (1/2)x."""
    text = "".join(parts)

    def set_off(found: re.Match[str]) -> str:
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        if (after and after not in _OPERATORS and after not in ")]}.") or before == "/":
            return f"({found[1]})"
        return found[1] if not before or before in _OPERATORS else f" {found[1]}"

    return _FRACTION.sub(set_off, text).strip()


def _fraction(above: str, below: str) -> str:
    return f"{_EDGE}{_grouped(above)}/{_grouped(below)}{_EDGE}"


def _scripts(base: str, low: str = "", high: str = "") -> str:
    is_name = base.isalpha() or not base
    low, high = low and shifted(low, "lowered"), high and shifted(high, "raised")
    text = (base if is_name else _grouped(base)) + low + high
    return text + " " * (text[-1:].isalpha() and bool(low or high))


def _root(degree: str, inner: str) -> str:
    if degree in _ROOTS:
        return _ROOTS[degree] + _grouped(inner) + " "
    return f"{_grouped(inner)}^(1/{_grouped(degree)})"


def word_equation(element: Element) -> str:
    return _row([_word(child) for child in element])


def _word(element: Element) -> str:
    def part(name: str) -> str:
        found = element.find("{*}" + name)
        return "" if found is None else word_equation(found)

    def parts(name: str) -> list[str]:
        return list(map(word_equation, element.findall("{*}" + name)))

    def option(name: str, usual: str) -> str:
        value = attribute(element.find("*/{*}" + name), "val")
        return usual if value is None else value

    match name := name_of(element):
        case "t":
            return element.text or ""
        case "f" if option("type", "bar") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return " " + _scripts("", part("sub"), part("sup")) + part("e")
        case "limLow" | "limUpp":
            return _scripts(part("e"), **{"low" if name == "limLow" else "high": part("lim")})
        case "rad":
            return _root(part("deg"), part("e"))
        case "nary":
            return f"{_scripts(option('chr', '∫'), part('sub'), part('sup')).strip()} {part('e')}"
        case "d":
            inner = option("sepChr", "|").join(parts("e"))
            return option("begChr", "(") + inner + option("endChr", ")")
        case "func":
            return f"{part('fName')} {_grouped(part('e'))}"
        case "acc":
            return _grouped(part("e")) + option("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "m" | "eqArr":
            return "; ".join(parts("mr" if name == "m" else "e"))
        case "mr":
            return ", ".join(parts("e"))
    return "" if name in _UNSEEN or name.endswith("Pr") else "".join(map(_word, element))


def mathml(element: Element) -> str:
    return _row([_mathml(element)])


def _mathml(element: Element) -> str:
    name = name_of(element)
    if name in _UNSEEN:
        return ""
    if not len(element):
        return " " if name == "mspace" else (element.text or "").translate(_INVISIBLE_OPERATORS)
    raw = list(map(_mathml, element))
    parts = [_row([part]) for part in raw]
    match name, parts:
        case "mfrac", [above, below]:
            return _fraction(above, below)
        case "msup" | "mover", [base, high]:
            return _scripts(base, high=high)
        case "msub" | "munder", [base, low]:
            return _scripts(base, low)
        case "msubsup" | "munderover", [base, low, high]:
            return _scripts(base, low, high)
        case "mroot", [inner, degree]:
            return _root(degree, inner)
        case "msqrt", _:
            return _root("", _row(raw))
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(parts)
        case "mtr" | "mmultiscripts", _:
            return ", ".join(parts)
    return "".join(raw)
