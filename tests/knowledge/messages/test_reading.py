from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.errors import Refused
from knowledge.messages.reading.drafts import Voice
from knowledge.messages.reading.files import messages_in
from knowledge.messages.reading.quoting import marked_text_of, words_in
from tests.knowledge.messages.mailing import CALL, email, mbox

DATA = Path(__file__).parents[4] / "shared/data"
with_data = pytest.mark.skipif(not (DATA / "email-talon").exists(), reason="The public samples are not here.")


def said(words):
    return [(one.voice.address or one.voice.name, one.text) for one in words]


def split(text):
    return said(words_in(text, Voice("me")))


def read(name, content):
    [reader] = messages_in(name, content)
    return reader()


def test_each_stretch_of_a_thread_has_its_own_author():
    text = """Agreed.

On Mon, Mar 3, 2025 at 4:02 PM Bo Lindgren <
bo@acme.example> wrote:
> First point.

My answer.

> Second point.
>
> ________________________________
> From: Cy Young [mailto:CY@acme.example]
> Sent: Sunday, March 2, 2025 9:15 AM
> To: a@acme.example;
>  b@acme.example
> Subject: Seats
> Note: the oldest.
"""
    words = words_in(text, Voice("me"))
    bo, cy = "bo@acme.example", "cy@acme.example"
    expected = [("me", "Agreed."), (bo, "First point."), ("me", "My answer."), (bo, "Second point.")]
    assert said(words) == [*expected, (cy, "Note: the oldest.")]
    assert (words[1].voice.name, words[1].voice.said_at) == ("Bo Lindgren", datetime(2025, 3, 3, 16, 2, tzinfo=UTC))


def test_a_quotation_without_a_name_or_a_clear_date_gets_none():
    assert split("> We have 50 seats.\nNo.") == [("", "We have 50 seats."), ("me", "No.")]
    assert words_in("On 04/02/2025 06:26 PM, Bo wrote:\n> Hi", Voice())[0].voice.said_at is None


@pytest.mark.parametrize("text", ["From: 100 seats\nTo: 150 seats", "On the form, legal wrote:\nno", "Date: 3 May"])
def test_prose_is_not_taken_for_a_quotation(text):
    assert split(text) == [("me", text)]


@given(
    st.lists(
        st.sampled_from(["> ", ">", "\n", "\n\n", "On 3 May 2024, Bo wrote:\n", "From: b@c.de\nTo: x\n\n", "@@\n"])
    )
)
def test_no_text_is_lost_or_doubled(pieces):
    text = "".join(pieces).replace("@@", "kept")
    assert sum(part.count("kept") for _, part in split(text)) == text.count("kept")


def test_quotes_may_nest_without_end():
    assert split(">" * 5000 + " deep") == [("", "deep")]


def test_an_html_body_in_another_charset():
    head = b"From: =?iso-8859-1?q?Ren=E9?= <R@acme.example>\nContent-Type: text/html; charset=windows-1252\n\n"
    body = "<style>p{}</style><p>Caf\xe9 €5</p>On 3 May 2024 10:00, Bo wrote:<blockquote>Old</blockquote>New"
    draft = read("a.eml", head + body.encode("cp1252"))
    assert said(draft.words) == [("r@acme.example", "Café €5"), ("Bo", "Old"), ("r@acme.example", "New")]
    assert (draft.sender.name, draft.sent_at) == ("René", None)


@pytest.mark.parametrize(
    "rest",
    [
        "Content-Type: text/plain; charset=us-ascii\n\nZoë Börü",
        "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64 \n\nWm/DqyBCw7Zyw7w=",
        "Content-Transfer-Encoding: quoted-printable\r\rZo=C3=AB B= \r=C3=B6r=C3=BC",
    ],
)
def test_a_careless_header_does_not_garble_a_name(rest):
    assert read("a.eml", f"From: a@b.example\n{rest}".encode()).words[0].text == "Zoë Börü"


def test_a_mailbox_gives_back_the_lines_that_it_escaped():
    content = mbox(email("Hi\nFrom here on").replace(b"\nFrom here", b"\n>From here"), email("Two"))
    assert [reader().words[0].text for reader in messages_in("Inbox", content)] == ["Hi\nFrom here on", "Two"]


def test_zoom_and_teams():
    zoom = CALL + "\n3\n00:00:09.000 --> 00:00:10.000\nThe thing is this: 1 < 2\n"
    draft = read("call.vtt", b"\xef\xbb\xbf" + zoom.replace("\n", "\r\n").encode())
    assert [name for name, _ in said(draft.words)] == ["Jennings, Ana", "Bo Lindgren (Acme)", ""]
    assert draft.words[2].text == "The thing is this: 1 < 2"
    teams = "WEBVTT\n\n0:0:5.320 --> 0:0:9.0\n<v Zoë>R&amp;D\nsays</v>\n\n"
    teams += "0:0:6.1 --> 0:0:7.0\n<v Zoë>so.</v><v Bo>Ok: go</v>"
    assert said(read("call.vtt", teams.encode("utf-16")).words) == [("Zoë", "R&D says so."), ("Bo", "Ok: go")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.msg", b"\xd0\xcf", "not an e-mail"),
        ("a.eml", b"Just words", "no From line"),
        ("a.eml", b"From: a@b.example\nContent-Type: text/plain; charset=nope\n\nHi", "character set"),
        ("a.eml", email("word " * 50_000), "longer than 200,000"),
        ("a.mbox", mbox(*[b"From: a@b.example\n\nHi\n"] * 501), "501 e-mails"),
        ("a.vtt", b"Hello", "not a WebVTT"),
        ("a.vtt", b"WEBVTT\n", "Nothing is said"),
        ("a.vtt", CALL.replace("00:00:04.000 -->", "4 -->").encode(), "cannot be read|damaged"),
    ],
    ids=range(8),
)
def test_bad_files_are_refused_with_the_cause(name, content, cause):
    with pytest.raises(Refused, match=cause):
        read(name, content)


@with_data
def test_public_replies_keep_only_their_new_text():
    files = sorted((DATA / "email-talon/standard_replies").glob("*.eml"))
    drafts = [read(file.name, file.read_bytes()) for file in files]
    for file, draft in zip(files, drafts, strict=True):
        key = file.with_name(f"{file.stem}_reply_text")
        [own] = [words.text for words in draft.words if words.voice is draft.sender]
        assert own.split() == (key.read_text() if key.exists() else "Hello").split(), file.name
        assert all(words.voice.name or words.voice.address for words in draft.words), file.name
    boxed = messages_in("a.mbox", (DATA / "email-talon/derived.mbox").read_bytes())
    assert len(files) == 11
    assert sorted(said(reader().words) for reader in boxed) == sorted(said(draft.words) for draft in drafts)


@with_data
def test_public_html_replies():
    files = list((DATA / "email-talon/html_replies").iterdir())
    assert len(files) == 9
    for file in files:
        (_, own), (author, quoted) = split(marked_text_of(file.read_text()))
        assert " ".join(own.split()) == "Hi. I am fine. Thanks, Alex", file.name
        assert author not in ("", "me") and quoted.startswith("Hello! How are you?"), file.name


@with_data
def test_public_forwards_belong_to_their_first_sender():
    files = list((DATA / "email-forwards").glob("*_body*"))
    assert len(files) == 35
    for file in files:
        [(voice, text)] = words_in(file.read_text(), Voice("me"))
        assert (voice.name, voice.address) == ("John Doe", "john.doe@acme.com"), file.name
        assert text.startswith("Aenean quis") and "Sed nec" in text and text.endswith("sagittis eget."), file.name


@with_data
def test_public_charsets_and_attachments():
    drafts = {file.stem: read(file.name, file.read_bytes()) for file in (DATA / "email-mikel-mail").rglob("*.eml")}
    assert len(drafts) == 20
    assert all("@" in draft.sender.address and "\ufffd" not in repr(draft) for draft in drafts.values())
    assert [name for name, draft in drafts.items() if not draft.words] == ["attachment_only_email"]
    beginnings = {
        "japanese": "かきく",
        "japanese_iso_2022": "すみま",
        "japanese_shift_jis": "あいう",
        "ks_c_5601-1987": "스티해",
    }
    assert {name: drafts[name].words[0].text[:3] for name in beginnings} == beginnings
    assert (drafts["utf8_headers"].sender.name, drafts["utf8_headers"].title) == ("Jöhn Doe", "Säying Hello")
    assert [who for who, _ in said(drafts["attachment_message_rfc822"].words)] == ["foo@example.com", "xxxx@xxxx.com"]
    assert (len(drafts["example04"].recipients), drafts["example04"].sent_at.year) == (3, 1969)


@with_data
def test_public_transcript():
    words = read("a.vtt", (DATA / "transcript-teams/webvtt_example_03.vtt").read_bytes()).words
    assert said(words)[:2] == [("Speaker A", "OK, I think now we should be recording properly."), ("", "Good.")]
    assert (len(words), {one.voice.name for one in words}) == (9, {"Speaker A", "Speaker B", ""})
