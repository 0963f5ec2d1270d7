"""Rules for champions, titles and promises."""

import re
from collections.abc import Iterator
from datetime import date

from claims.promises import MAX_OWNER_LENGTH, Promise
from knowledge.messages.extraction.days import DEADLINE, day_due
from knowledge.messages.extraction.sentences import stated

_NOT_A_NAME = (
    "The|Our|Your|Their|This|That|It|He|She|They|We|You|Who|There|Hi|Hello|Dear|Thanks|Met|Meet|Ask|Call|Now|Today|Also"
    "|And|But|So|Please|From|Going|Nobody|Someone|Everyone|Yes|No|Welcome|Contact|Introducing"
)
_NAME_WORD = r"[A-ZÀ-ÖØ-Þ][a-zß-öø-ž][\w'-]*"
_NAME = rf"\b(?!(?:{_NOT_A_NAME})\b){_NAME_WORD}(?: (?:(?:van|von|de|da|der) )?(?:O')?{_NAME_WORD}){{0,2}}"
_AREA = r"[A-Z][\w-]*(?: (?:& |and )?[A-Z][\w-]+){0,2}"
_TITLE = (
    rf"(?:(?:[A-Z][a-z]+ ){{0,2}}(?:[SE]?VP|Vice President|Head|Director)(?: of|,)? {_AREA}"
    r"|(?:[A-Z][\w-]+ ){0,3}(?:Manager|Director|Officer|Engineer|Analyst|Lead|Architect|Administrator|Specialist"
    r"|Coordinator|Counsel|Controller|President|Founder)|C[EFOTIMRP]O|CISO)\b"
)
_THE = r"(?:(?:now|also|the|an?|our|their|your|new) ){0,4}"
_ROLE = r"(?:(?:internal |executive |main )?champion|(?:main|primary) (?:point of )?contact)"

_CHAMPION = re.compile(
    rf"(?P<is>{_NAME}) (?:(?:is|remains|will be|has become|takes over as|is taking over as) {_THE}{_ROLE}"
    rf"|(?:is|has been) championing)\b"
    rf"|\b(?i:{_ROLE})(?: (?:there|here|at \w+))?(?::| is(?: now)?| will be) (?P<named>{_NAME})"
)
_BECAME = r"(?:promoted to|appointed(?: as)?|(?:joined|started|took over|taken over|joins)(?: \w+)? as)"
_OWN_TITLE = re.compile(
    rf"\b(?:I(?:'m| am)|I(?:'ve| have)?(?: just| been| recently){{0,2}} {_BECAME}|[Mm]y (?:new )?(?:title|role) is)"
    rf" {_THE}(?P<title>{_TITLE})"
)
_OTHERS_TITLE = re.compile(
    rf"(?P<name>{_NAME})(?:, | \(| is | (?:has )?(?:just |been ){{0,2}}{_BECAME} ){_THE}(?P<title>{_TITLE})"
)
_SIGNED_TITLE = re.compile(rf"\s*[\n|,–—-]\s*({_TITLE})(?= ?(?:$|[|,@·–—-]|at ))", re.MULTILINE)

_DEEDS = (
    "send|share|deliver|fix|ship|release|deploy|schedule|set up|arrange|prepare|provide|follow up|get|email|call|update"
    "|refund|credit|waive|escalate|migrate|draft|write|review|check|confirm|book|organi[sz]e|put together|look into"
    "|investigate|enable|extend|forward|circulate|sign|pay|introduce|run|add|build|resolve|finish|complete|make sure"
)
_PROMISE = re.compile(
    r"\b(?:(?:I|[Ww]e|[Oo]ur \w+)(?:'ll| will|(?:'m|'re| am| are| is) going to| promise to| commit to)"
    rf"|(?P<owner>{_NAME}) (?:will|to))(?: (?:also|definitely|personally|then|now))? "
    rf"(?P<what>(?:(?:{_DEEDS})\b|have (?:the|a|an|your|it|this)\b.*\b(?:\w+ed|ready|done|sent|by)\b).*)"
)
_ASIDE = re.compile(r", .*|[ .!]+$")


def champion(clause: str) -> str | None:
    return next((found["is"] or found["named"] for found in stated(_CHAMPION, clause)), None)


def titles(clause: str) -> Iterator[tuple[str, str]]:
    """Each with its holder's name, which is empty for the author."""
    yield from (("", found["title"]) for found in stated(_OWN_TITLE, clause))
    for found in stated(_OTHERS_TITLE, clause):
        if not re.fullmatch(_TITLE, found["name"]):
            yield found["name"], found["title"]


def signed_title(text: str, author: str) -> tuple[str, str] | None:
    """The title after the author's name in a signature, and the quote."""
    for name in re.finditer(rf"^{re.escape(author)}", text, re.MULTILINE) if author else ():
        if found := _SIGNED_TITLE.match(text, name.end(), name.end() + 200):
            return found[1], text[name.start() : found.end()]
    return None


def promise(clause: str, said_on: date, author: str) -> str | None:
    if not (found := next(stated(_PROMISE, clause), None)):
        return None
    what, deadline = found["what"], DEADLINE.search(found["what"])
    if due := deadline and day_due(deadline, said_on):
        what = " ".join(DEADLINE.sub("", what, count=1).split())
    elif found["owner"] and " will " not in found[0]:  # "Happy to send it" names nobody.
        return None
    what = _ASIDE.sub("", what).strip()
    return Promise(what[:1].upper() + what[1:], (found["owner"] or author)[:MAX_OWNER_LENGTH], due or None).text
