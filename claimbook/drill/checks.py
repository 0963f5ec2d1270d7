"""The four ways in which a removed document could come back. Each check adds DOC-17 anew, and removes it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings

from claimbook import schema
from claimbook.drill.running import Check, Copy
from claimbook.drill.scene import (
    CONTROL,
    CONTROL_TITLE,
    QUESTION,
    QUESTION_FOR_CONTROL,
    REMOVED,
    REMOVED_TITLE,
    REMOVED_WORD,
    Scene,
    require,
)
from claimbook.stack.programs import database_client
from erasure.backups import archive
from erasure.backups.making import make_backup
from erasure.backups.restoring import restore_backup
from erasure.receipts import receipt_of
from gate.errors import Conflict
from gate.screen import current_screen
from knowledge.answers.asking import ask
from knowledge.answers.conversations import turns_of
from knowledge.documents.markup import Extracted
from knowledge.documents.publishing import prepare_version, publish
from knowledge.embeddings import store_vectors
from knowledge.language_model import model_host
from knowledge.models import CachedAnswer, Conversation, Dispatch, Document, Embedding, Revision, Wording
from knowledge.vectors import DIMENSIONS


def warm_cache(scene: Scene) -> Iterator[str]:
    version = scene.add_documents()
    before, sent = scene.ask_before(), len(scene.model.requests)
    ask(question=QUESTION, by=None)
    require(len(scene.model.requests) == sent, "The cache was not warm: the model was asked again.")
    # Asking again replaces a cached reply. This one is left for the purge.
    scene.ask_before("How long is the return window?")
    request = scene.block()
    blocked = scene.ask_after("Blocked")
    cached = CachedAnswer.objects.filter(reply__icontains=REMOVED_WORD)
    require(waiting := cached.count(), "No cached reply was left for the purge to find.")
    receipt = scene.erase(request)
    require(not cached.exists(), f"A cached reply still holds {REMOVED}.")
    yield f"{before} A repeat was served from the cache. {blocked} {scene.ask_after('Purged')} Rows: {waiting}, then 0."

    dispatches = Dispatch.objects.filter(documents__contains=[version.document_id]).count()
    listed = any(f"Requests: {dispatches}," in line for line in receipt["unresolved_scope"])
    require(listed, "The receipt does not list what the model was sent.")
    yield f"The receipt of {request} lists the {dispatches} requests to {model_host()}."


def late_ingestion(scene: Scene) -> Iterator[str]:
    version = scene.add_documents()
    wordings = list(version.passages.values_list("wording_id", flat=True))
    vectors = [[DIMENSIONS**-0.5] * DIMENSIONS for _ in wordings]
    store_vectors(wordings, vectors)
    embeddings = Embedding.objects.filter(wording_id__in=wordings)
    require(embedded := embeddings.count(), f"{REMOVED} had no embedding to remove.")
    before = scene.ask_before()
    late = Extracted("Violet goods now have a return window of 71 days.")
    draft = prepare_version(key=REMOVED, title=REMOVED_TITLE, read=lambda: late, valid_from=version.valid_from)

    def commit_late(stage: str) -> str:
        with suppress(Conflict):
            publish(draft, by=None)
        return scene.ask_after(stage)

    request = scene.block()
    blocked = commit_late("Blocked")
    scene.erase(request)
    purged = commit_late("Purged")
    require(not Document.objects.filter(key=REMOVED).exists(), f"The late version of {REMOVED} was stored.")
    yield f"{before} A version read before the approval tried twice to commit. {blocked} {purged}"

    entry = Document.objects.get(id=version.document_id)
    require(entry.status == Document.Status.REMOVED, f"The registry has {REMOVED} as {entry.status}.")
    require(not Revision.objects.filter(document=entry).exists(), f"A version of {REMOVED} is left.")
    yield f"Registry: {entry.status}, generation {version.document.generation}, then {entry.generation}. No versions."

    store_vectors(wordings, vectors)
    require(not Wording.objects.filter(search=REMOVED_WORD).exists(), f"Search still finds a passage of {REMOVED}.")
    require(not embeddings.exists(), f"An embedding of {REMOVED} is left.")
    yield f"Passages: {len(wordings)}, then 0. Embeddings: {embedded}, then 0, also after one was committed late."


def reopened_conversation(scene: Scene) -> Iterator[str]:
    scene.add_documents()
    talk = Conversation(user=scene.officer)
    scene.ask_before(conversation=talk)
    before = scene.ask_before(QUESTION_FOR_CONTROL, talk)  # DOC-17 can only enter through the first turn

    def reopen(stage: str) -> str:
        turns = turns_of(talk, current_screen())
        require(REMOVED_WORD not in str(turns).lower(), f"{stage}: {REMOVED} was in a turn that was shown again.")
        require(not any(turn.answer for turn in turns[:2]), f"{stage}: an affected turn did not give way.")
        return scene.ask_after(stage, QUESTION_FOR_CONTROL, talk)

    request = scene.block()
    blocked = reopen("Blocked")
    scene.erase(request)
    require(REMOVED_WORD not in str(list(talk.turns.values())).lower(), f"A stored turn still holds {REMOVED}.")
    yield f"{before} Both turns gave way to a notice. {blocked} {reopen('Purged')}"


def restored_backup(scene: Scene) -> Iterator[str]:
    scene.add_documents()
    talk = Conversation(user=scene.officer)
    before = scene.ask_before(conversation=talk)
    backup = make_backup(path=scene.folder / "backup.zip", pg_dump=database_client("pg_dump"))
    with ZipFile(backup.path) as contents:
        require(REMOVED_TITLE.encode() in contents.read(archive.DATABASE), f"The backup lacks {REMOVED}.")
    request = scene.block()
    scene.erase(request)
    caught_up = restore_backup(path=backup.path, psql=database_client("psql"), migrate=schema.migrate)
    restored = scene.ask_after("Restored"), scene.ask_after("Its old conversation", conversation=talk)
    receipt = receipt_of(request_id=request, by=scene.officer)
    yield f"{before} Ledger events replayed: {caught_up.events}. {' '.join(restored)}"

    files = [path for path in Path(settings.CLAIMBOOK_HOME).rglob("*") if path.is_file()]
    require(controls := _holding(files, CONTROL_TITLE), f"The search of the bytes cannot find {CONTROL}.")
    require(not (left := _holding(files, REMOVED_TITLE)), f"{REMOVED} is still in {', '.join(left)}.")
    yield f"Of {len(files):,} files in the home, 0 hold the title of {REMOVED} and {len(controls)} that of {CONTROL}."

    require(str(backup.expires_on) in str(receipt["retained_copies"]), "The receipt does not list the backup.")
    yield f"The file still holds {REMOVED}. The receipt of {request} lists it until {backup.expires_on}."


def _holding(files: list[Path], text: str) -> list[str]:
    return [file.name for file in files if text.encode() in file.read_bytes()]


_US = "Claimbook"
CHECKS = [
    Check(
        "A warm cache",
        warm_cache,
        [
            Copy("Cached answers", _US, "None is served after the approval, and the purge deletes them", "erased"),
            Copy("Context already sent", "Model provider", "The provider deletes it. Receipts list it", "unresolved"),
        ],
    ),
    Check(
        "An ingestion that commits late",
        late_ingestion,
        [
            Copy("A version being read", _US, "It is refused, while blocked and once purged", "refused"),
            Copy("Document and versions", _US, "Only its status and generation remain", "erased"),
            Copy("Passages, search vectors and embeddings", _US, "No row remains, and none is added", "erased"),
        ],
    ),
    Check(
        "A reopened conversation",
        reopened_conversation,
        [Copy("Turns and their summary", _US, "Affected turns are not shown or sent again, then emptied", "erased")],
    ),
    Check(
        "A restored backup",
        restored_backup,
        [
            Copy("Restored database", _US, "The removal is replayed before any answer, and has a receipt", "erased"),
            Copy("Bytes on disk", _US, "No table, index, log or other file holds the title", "erased"),
            Copy("Backup file", "Operator", "It expires and is deleted. Until then receipts list it", "retained"),
        ],
    ),
]
