from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.chunking import LONGEST, cut_into_pieces, without_headings
from knowledge.passages import joined

SENTENCE = "Refunds are paid within thirty days of a written request. "
paragraphs = st.one_of(
    st.sampled_from(["# Refunds", "## Partial", "The following:", "語" * 900, "word " * 300 + "end"]),
    st.integers(1, 30).map(lambda times: (SENTENCE * times).strip()),
    st.integers(1, 30).map(lambda times: "\n".join([f"- {SENTENCE.strip()}"] * times)),
)


@settings(max_examples=40)
@given(st.lists(paragraphs, min_size=1, max_size=8))
def test_pieces_are_short_and_join_into_the_text(parts):
    text = "\n\n".join(parts)
    pieces = cut_into_pieces("Policy", text)
    assert joined((piece.text, piece.joint) for piece in pieces) == text
    assert max(len(without_headings(piece.text)) for piece in pieces) <= LONGEST


def test_an_edit_changes_only_its_own_piece():
    parts = ["# Refunds", f"{SENTENCE * 4}A", "## Partial", f"{SENTENCE * 4}B", f"{SENTENCE * 4}C"]
    before = cut_into_pieces("Policy", "\n\n".join(parts))
    after = cut_into_pieces("Policy", "\n\n".join(parts).replace(" B", " B, or sooner."))
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]
    assert after[2].context == "Policy › Refunds › Partial"
