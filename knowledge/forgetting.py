"""How a purge reaches documents, passages, and all that was made from them."""

from collections.abc import Iterator

from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast

from gate.database import fetch
from gate.mentions import may_name
from gate.personal_data import Item, Personal, Target
from knowledge.chunking import Piece
from knowledge.models import CachedAnswer, Dispatch, Document, Passage, Revision, Turn, Wording
from knowledge.passages import delete_passages, delete_unused_wordings, own_wordings, store_wordings
from knowledge.sources import DOCUMENT, MESSAGE, PASSAGE, Sources
from ui.dates import day, moment

# A paragraph that was too long for one passage may have been cut in the middle of a name.
_SEAMS = r"""
    SELECT id, next_id, text, joint, next_text FROM (
        SELECT one.id, other.id AS next_id, one.joint, one.position, ending.text, beginning.text AS next_text
        FROM knowledge_passage one JOIN LATERAL (
            SELECT * FROM knowledge_passage WHERE revision_id = one.revision_id AND position = one.position + 1
            UNION ALL
            SELECT * FROM knowledge_passage WHERE message_id = one.message_id AND position = one.position + 1
        ) other ON true
        JOIN knowledge_wording ending ON ending.id = one.wording_id
        JOIN knowledge_wording beginning ON beginning.id = other.wording_id
        WHERE one.joint <> E'\n\n') seam, concat(right(text, 200), joint, left(next_text, 200)) around
    WHERE lower(around COLLATE "C") LIKE ANY(%s) OR octet_length(around) <> length(around)
"""


def removed_documents(target: Target) -> list[Item]:
    return [Item(id) for id in Revision.objects.filter(document__in=target.ids(DOCUMENT)).values_list("id", flat=True)]


def remove_documents(target: Target, _items: list[Item]) -> None:
    own_wordings()
    documents = Document.objects.filter(id__in=target.ids(DOCUMENT))
    documents.update(
        status=Document.Status.REMOVED, generation=F("generation") + 1, key=Cast("uid", TextField()), account=None
    )
    delete_passages(Passage.objects.filter(revision__document__in=documents))
    for document in documents:
        document.revisions.all().delete()
        document.endings.all().delete()


def keys_naming(target: Target) -> list[Item]:
    return Personal(Document, label="", redact=["key"]).find(target)


def replace_keys(_target: Target, items: list[Item]) -> None:
    own_wordings()
    documents = Document.objects.filter(id__in=[item.id for item in items])
    documents.update(key=Cast("uid", TextField()), generation=F("generation") + 1)


def passages_of_messages(target: Target) -> list[Item]:
    return [Item(id) for id in _of_messages(target).values_list("id", flat=True)]


def remove_passages_of_messages(target: Target, _items: list[Item]) -> None:
    delete_passages(_of_messages(target))


def _of_messages(target: Target) -> QuerySet[Passage]:
    listed = Q(message_id__in=target.ids(MESSAGE)) | Q(id__in=target.ids(PASSAGE))
    return Passage.objects.filter(listed | Q(author_id__in=target.subjects))


def wordings_naming(target: Target) -> list[Item]:
    """A wording is listed once for each of its two texts that names the person, since the officer decides on texts."""
    candidates = Wording.objects.filter(may_name(Wording, ["context", "text"], target.search))
    rows = candidates.values_list("id", "context", "text")
    return [Item(id, None, text) for id, *texts in rows for text in texts if target.search.mentions(text)]


def redact_wordings(target: Target, items: list[Item]) -> None:
    """The new wording gets its own search vector, and later its own embedding."""
    own_wordings()
    for old in Wording.objects.filter(id__in={item.id for item in items}):
        _reword(old.passages.all(), Piece(target.search.redact(old.context), target.search.redact(old.text), ""))
    delete_unused_wordings({item.id for item in items})


def seams_naming(target: Target) -> list[Item]:
    search = target.search
    rows = fetch(_SEAMS, [[term.like for term in search.sought]], prepare=False) if search.sought else []
    seams = ((ids, search.redact(text) + joint + search.redact(following)) for *ids, text, joint, following in rows)
    return [Item(tuple(ids), None, text) for ids, text in seams if search.mentions(text)]


def close_seams(target: Target, items: list[Item]) -> None:
    """Make one passage of the two. The last go first, so that a run of seams closes into its first passage."""
    own_wordings()
    for ids in sorted((item.id for item in items), reverse=True):
        pair = Passage.objects.filter(id__in=ids).select_related("wording").order_by("position")
        if len(pair) == 2:
            first, second = pair
            text = target.search.redact(first.wording.text + first.joint + second.wording.text)
            _reword(Passage.objects.filter(id=first.id), Piece(first.wording.context, text, ""))
            Passage.objects.filter(id=first.id).update(joint=second.joint)
            second.delete()
            owner = {"revision_id": first.revision_id, "message_id": first.message_id}
            Passage.objects.filter(**owner, position__gt=first.position).update(position=F("position") - 1)
            delete_unused_wordings([first.wording_id, second.wording_id])


def _reword(passages: QuerySet[Passage], piece: Piece) -> None:
    Document.objects.filter(revisions__passages__in=passages).update(generation=F("generation") + 1)
    passages.update(wording_id=store_wordings([piece])[0])


def drawn_from(target: Target) -> Q:
    """Selects the rows whose recorded sources are in reach."""
    seams = [id for item in seams_naming(target) for id in item.id]
    wordings = {item.id for item in wordings_naming(target)}
    wordings.update(Passage.objects.filter(id__in=[*seams, *target.ids(PASSAGE)]).values_list("wording_id", flat=True))
    reach = {
        "documents": target.ids(DOCUMENT),
        "messages": target.ids(MESSAGE),
        "wordings": wordings,
        "claims": target.claims | target.removed_claims,
        "subjects": target.subjects,
    }
    return Q(*((f"{name}__overlap", list(ids)) for name, ids in reach.items()), _connector=Q.OR)


def affected_turns(target: Target) -> list[Item]:
    return _affected(Turn, "answer", target)


def withdraw_turns(_target: Target, items: list[Item]) -> None:
    Turn.objects.filter(id__in=[item.id for item in items]).update(answer=None, **Sources().as_columns())


def affected_cached_answers(target: Target) -> list[Item]:
    return _affected(CachedAnswer, "reply", target)


def delete_cached_answers(_target: Target, items: list[Item]) -> None:
    CachedAnswer.objects.filter(pk__in=[item.id for item in items]).delete()


def _affected(model: type[Turn | CachedAnswer], field: str, target: Target) -> list[Item]:
    naming = {item.id for item in Personal(model, label="", redact=[field]).find(target)}
    return [Item(id) for id in naming.union(model.objects.filter(drawn_from(target)).values_list("pk", flat=True))]


def sent_to_models(target: Target) -> Iterator[str]:
    sent: dict[str, list[Dispatch]] = {}
    for dispatch in Dispatch.objects.filter(drawn_from(target)).order_by("created_at"):
        sent.setdefault(dispatch.host, []).append(dispatch)
        if dispatch.outcome in (Dispatch.Outcome.IN_FLIGHT, Dispatch.Outcome.OVERTAKEN):
            yield (
                f"Request {dispatch.id} to the language model at {dispatch.host}, admitted on "
                f"{moment(dispatch.created_at)}, was in flight with some of this data. No reply to it is kept."
            )
    for host, dispatches in sent.items():
        yield (
            f"The language model at {host} was sent some of this data and may still hold it. Requests: "
            f"{len(dispatches):,}, from {day(dispatches[0].created_at)} to {day(dispatches[-1].created_at)}."
        )
    if target.search.sought:
        for host in Dispatch.objects.exclude(host__in=sent).values_list("host", flat=True).distinct():
            yield (
                f"The language model at {host} was sent nothing from the records in reach. Its requests are logged "
                "without their text, so whether a typed question named this person cannot be told."
            )
