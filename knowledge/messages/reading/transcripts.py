"""WebVTT as Teams writes it, with voice tags, and as Zoom does, with "Name: text"."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import groupby

from gate.errors import Refused
from knowledge.incoming import checked
from knowledge.messages.reading.drafts import TRANSCRIPT, Draft, Voice, Words

MAX_FILE_CHARACTERS = 2_000_000

_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]*)>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|\d[\d:.]*)(?:[.\s][^<>]*)?>")
_NAMED = re.compile(r"([^\W\d][^:?!\n]{0,59}): (.*)", re.DOTALL)
_TIMING = re.compile(r"^\s?\d[\d:.,]* *-->", re.MULTILINE)

Cue = tuple[str, str]  # the speaker, who may be unnamed, and the text


def read_transcript(text: str, title: str) -> Draft:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = checked(text, what="transcript", limit=MAX_FILE_CHARACTERS)
    text = "\n".join(line.rstrip() for line in text.splitlines())
    try:
        captions = [caption.raw_text for caption in webvtt.from_string(text).captions]
    except (MalformedCaptionError, MalformedFileError, ValueError):
        raise Refused("It is not a WebVTT transcript, or one of its times is damaged.") from None
    spoken = len([cue for cue in text.split("\n\n") if _TIMING.search(cue.rstrip().rpartition("\n")[0])])
    if len(captions) < spoken or any(map(_TIMING.search, captions)):
        raise Refused("Some of its cues cannot be read. Each needs times like 00:01:02.500 and a blank line before it.")
    cues = _tagged(captions) if any(map(_VOICE.search, captions)) else _prefixed(captions)
    voices: dict[str, Voice] = {}
    words = [
        Words(voices.setdefault(speaker, Voice(speaker)), " ".join(text for _, text in turn))
        for speaker, turn in groupby((cue for cue in cues if cue[1]), key=lambda cue: cue[0])
    ]
    if not words:
        raise Refused("Nothing is said in it.")
    return Draft(TRANSCRIPT, title, words)


def _tagged(captions: list[str]) -> Iterator[Cue]:
    for caption in captions:
        pieces = ["", *_VOICE.split(caption)]
        yield from zip(map(_plain, pieces[::2]), map(_plain, pieces[1::2]), strict=True)


def _prefixed(captions: list[str]) -> Iterator[Cue]:
    """A sentence may hold a colon too, so a speaker must look like a name or speak twice."""
    texts = list(map(_plain, captions))
    prefixes = Counter(named[1] for text in texts if (named := _NAMED.match(text)))
    for text in texts:
        named = _NAMED.match(text)
        if named and (prefixes[named[1]] > 1 or " " not in named[1] or not named[1].split()[-1].islower()):
            yield named[1], named[2]
        else:
            yield "", text


def _plain(text: str) -> str:
    return " ".join(unescape(_TAG.sub("", text)).split())
