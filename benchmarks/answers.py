"""Times answers over 32,000 article versions, in the scratch installation at CLAIMBOOK_HOME.

    CLAIMBOOK_HOME=/tmp/scratch python -m benchmarks.answers [--articles 4000] [--versions 8] [--embed]

An empty installation is filled first, in bulk, with made-up articles of four passages; each version rewrites one.
Questions are embedded by the real model. Passages get random vectors unless --embed is given: the search is exact, so
its time does not depend on their values.
"""

import argparse
import random
import statistics
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from benchmarks.dataset import scratch_installation

PASSAGES, WORDS_IN_A_PASSAGE, QUESTIONS, TARGET_MS = 4, 60, 100, 300
START, SPAN = datetime(2010, 1, 1, tzinfo=UTC), timedelta(days=15 * 365)

chance = random.Random(6)
VOCABULARY = ["".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4)) for _ in range(20_000)]
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(VOCABULARY))))

_RANDOM_VECTORS = """
    INSERT INTO knowledge_embedding SELECT id, l2_normalize(
        (SELECT array_agg(random() - 0.5) FROM generate_series(1, 384) WHERE id > 0)::vector) FROM knowledge_wording
"""


def words(count: int) -> str:
    return " ".join(chance.choices(VOCABULARY, cum_weights=ZIPF, k=count))


def store_article(number: int, versions: int) -> None:
    """The rows that adding its versions in order would leave, closed periods included."""
    from claims.resolution.types import FOREVER
    from knowledge.chunking import cut_into_pieces
    from knowledge.models import Document, Passage, Period, Revision
    from knowledge.passages import store_wordings

    title = f"Article {number} {words(2)}"
    dates = [START, *sorted(START + SPAN * chance.random() for _ in range(versions - 1))]
    document = Document.objects.create(key=f"article-{number}", changed_at=dates[-1])
    revisions = Revision.objects.bulk_create(
        Revision(document=document, number=index, title=title, valid_from=date, recorded_at=date)
        for index, date in enumerate(dates, 1)
    )
    paragraphs = [f"{words(WORDS_IN_A_PASSAGE)}." for _ in range(PASSAGES)]
    places, periods = [], []
    for revision, until in zip(revisions, [*dates[1:], FOREVER], strict=True):
        paragraphs[chance.randrange(PASSAGES)] = f"{words(WORDS_IN_A_PASSAGE)}."
        places += [(revision, *placed) for placed in enumerate(cut_into_pieces(title, "\n\n".join(paragraphs)))]
        own = {"document": document, "revision": revision, "valid_from": revision.valid_from}
        periods.append(Period(**own, valid_to=FOREVER, known_from=revision.valid_from, known_to=until))
        periods += [Period(**own, valid_to=until, known_from=until)] if until != FOREVER else []
    Period.objects.bulk_create(periods)
    Passage.objects.bulk_create(
        Passage(revision=revision, position=position, wording_id=id, joint=piece.joint)
        for (revision, position, piece), id in zip(places, store_wordings([it[2] for it in places]), strict=True)
    )


def fill(articles: int, versions: int, *, embed: bool) -> None:
    from django.db import transaction

    from gate.database import fetch
    from knowledge.embeddings import embed_waiting

    for number in range(articles):
        with transaction.atomic():
            store_article(number, versions)
    if embed:
        embed_waiting()
    else:
        fetch(_RANDOM_VECTORS)
    fetch("VACUUM ANALYZE", prepare=False)


def measure() -> None:
    from claims.reading import Moment
    from knowledge.answers.asking import ask
    from knowledge.embeddings import load_model
    from knowledge.models import Embedding, Passage, Period, Revision

    load_model(download=True)
    chance.seed(7)
    articles = Revision.objects.filter(number=1).count()
    times, found = [], 0
    for _ in range(QUESTIONS):
        at, key = START + SPAN * chance.random(), f"article-{chance.randrange(articles)}"
        periods = Period.objects.filter(document__key=key, valid_from__lte=at, valid_to__gt=at)
        revision = periods.latest("known_from").revision
        text = revision.passages.get(position=chance.randrange(PASSAGES)).wording.text
        question = f"What is the {' '.join(chance.sample(text.strip('.').split(), 7))}?"
        began = time.perf_counter()
        answer = ask(question=question, moment=Moment(at), by=None)
        times.append((time.perf_counter() - began) * 1000)
        assert not answer.notices, answer.notices
        assert all(one.valid_from <= at and (one.valid_to is None or at < one.valid_to) for one in answer.citations)
        found += [(one.document, one.revision) for one in answer.citations[:1]] == [(key, revision.number)]
    slow = statistics.quantiles(times, n=20)[-1]
    print("| Versions | Passages | Embeddings | Median | 95th percentile | Slowest | Target |\n" + "| --- " * 7 + "|")
    print(
        f"| {Revision.objects.count():,} | {Passage.objects.count():,} | {Embedding.objects.count():,} "
        f"| {statistics.median(times):.0f} ms | {slow:.0f} ms | {max(times):.0f} ms "
        f"| {TARGET_MS} ms: {'met' if slow < TARGET_MS else 'missed'} |"
    )
    print(f"\nThe version that the question was drawn from came first for {found} of {QUESTIONS}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--articles", type=int, default=4_000)
    parser.add_argument("--versions", type=int, default=8, help="of each article")
    parser.add_argument("--embed", action="store_true", help="embed the passages with the real model")
    options = parser.parse_args()
    with scratch_installation():
        from knowledge.models import Document

        if not Document.objects.exists():
            fill(options.articles, options.versions, embed=options.embed)
        measure()
