"""Markdown and HTML as plain text that keeps its headings, lists and table rows.

A name is only certain to be found by an erasure once no tag, entity or emphasis can stand inside it.
"""

import re
from html.parser import HTMLParser
from typing import NamedTuple

from gate.errors import Refused
from knowledge.chunking import HEADING

_UNSEEN = {"script", "style", "template", "svg", "title"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = {
    *("p", "div", "section", "article", "header", "footer", "main", "aside", "nav", "blockquote", "pre", "hr"),
    *("figure", "figcaption", "table", "caption", "dl", "dt", "dd", "details", "summary", "address", *_HEADINGS),
}
_OTHER_ELEMENTS = {
    *("a", "b", "i", "u", "s", "em", "strong", "span", "code", "small", "sub", "sup", "img", "mark", "del", "ins"),
    *("abbr", "cite", "q", "kbd", "font", "center", "thead", "tbody", "tfoot", "html", "head", "body", "meta", "link"),
}
_FRONT_MATTER = re.compile(r"---\n(\w[\w-]*:.*?)\n---\n", re.DOTALL)
_TITLE = re.compile(r"^title: *(.+)$", re.MULTILINE)
_DEEPEST_INDENT = 6
MAX_NESTING = 50


class Extracted(NamedTuple):
    text: str
    stated_title: str = ""

    @property
    def title(self) -> str:
        """The one that the file states, or else its first heading."""
        headings = filter(None, map(HEADING.fullmatch, self.text.split("\n\n")))
        return self.stated_title or next((heading[2] for heading in headings), "")


def text_of_html(html: str) -> str:
    return read_html(html).text


def read_html(html: str, *, keep_unknown_tags: bool = False) -> Extracted:
    reader = _Reader(keep_unknown_tags)
    # Older Pythons take quadratic time over tags and comments that are never closed.
    for opening, closing in (("<!--", "-->"), ("<", ">")):
        closed, end, rest = html.rpartition(closing)
        html = closed + end + rest.replace(opening, opening.replace("<", "&lt;"))
    try:
        reader.feed(html)
        reader.close()
    except AssertionError:  # the parser's answer to an unknown <![ section
        raise Refused("The HTML is damaged.") from None
    reader.end_line("\n\n")
    return Extracted(tidy("".join(reader.done)), " ".join(reader.title.split()))


def read_markdown(markdown: str) -> Extracted:
    from markdown_it import MarkdownIt

    markdown, title = markdown.replace("\r\n", "\n"), ""
    if front := _FRONT_MATTER.match(markdown):
        stated = _TITLE.search(front[1])
        markdown, title = markdown[front.end() :], stated[1].strip("'\" ") if stated else ""
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": MAX_NESTING}).enable("table")
    tokens = parser.parse(markdown)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # The parser would drop what lies deeper.
        raise Refused(f"The Markdown is nested {MAX_NESTING} levels deep, or more.")
    html = parser.renderer.render(tokens, parser.options, {})
    # In prose, <customer name> is a placeholder and not a tag.
    return Extracted(read_html(_with_unclosed_as_text(html), keep_unknown_tags=True).text, title)


def _with_unclosed_as_text(html: str) -> str:
    """A placeholder such as <title> would hide all that follows it."""
    for tag in _UNSEEN:
        closed = max((match.end() for match in re.finditer(rf"(?i)</{tag}\b", html)), default=0)
        html = html[:closed] + re.sub(rf"(?i)<(?={tag}\b)", "&lt;", html[closed:])
    return html


def tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.splitlines())).strip()


class _Reader(HTMLParser):
    def __init__(self, keep_unknown_tags: bool) -> None:
        super().__init__()
        self.keep_unknown_tags = keep_unknown_tags
        self.done: list[str] = []
        self.line: list[str] = []
        self.marker = self.title = self.unseen = ""
        self.lists: list[int | None] = []  # the next number of each open list; None for bullets
        self.in_row = self.in_pre = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.unseen or tag in _UNSEEN:
            self.unseen = self.unseen or tag
        elif tag in ("ul", "ol"):
            self.end_line("\n" if self.lists else "\n\n")
            start = dict(attrs).get("start") or ""
            self.lists.append(None if tag == "ul" else int(start) if start.isdecimal() and len(start) < 10 else 1)
        elif tag == "li":
            self.end_line("\n")
            self.marker = self._next_marker()
        elif tag in ("tr", "br"):
            self.end_line("\n")
            self.in_row |= tag == "tr"
        elif tag in ("td", "th"):
            self.line += [" | "] if self.line else []
        elif tag in _BLOCKS:
            self._end_block()
            self.marker = _HEADINGS.get(tag, self.marker)
            self.in_pre |= tag == "pre"
        elif self.keep_unknown_tags and tag not in _OTHER_ELEMENTS:
            self.line.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if self.unseen:
            self.unseen = "" if tag == self.unseen else self.unseen
        elif tag in ("ul", "ol") and self.lists:
            self.lists.pop()
            self.end_line("\n" if self.lists else "\n\n")
        elif tag in _BLOCKS:
            self.in_row &= tag != "table"
            self._end_block()
            self.in_pre &= tag != "pre"
            self.marker = "" if tag in _HEADINGS else self.marker

    def handle_data(self, data: str) -> None:
        if self.unseen == "title":
            self.title += data
        elif not self.unseen and (self.line or self.in_pre or data.strip()):
            self.line.append(data)

    def end_line(self, joint: str) -> None:
        line, self.line = "".join(self.line), []
        if words := line.strip("\n") if self.in_pre else " ".join(line.split()):
            self.done += [self.marker + words, joint]
            self.marker = ""
        elif self.done and len(joint) > len(self.done[-1]):
            self.done[-1] = joint

    def _end_block(self) -> None:
        if self.in_row:
            self.line += [" "] if self.line else []
        else:
            self.end_line("\n" if self.lists else "\n\n")

    def _next_marker(self) -> str:
        indent = "  " * min(max(len(self.lists) - 1, 0), _DEEPEST_INDENT)
        if not self.lists or (number := self.lists[-1]) is None:
            return f"{indent}- "
        self.lists[-1] = number + 1
        return f"{indent}{number}. "
