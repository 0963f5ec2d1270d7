import pytest
from django.core.management import call_command
from django.db import connection

from gate.errors import Unavailable
from knowledge import embeddings, tasks
from knowledge.answers.notices import PARTLY_EMBEDDED, WORDS_ONLY
from knowledge.embeddings import embed_waiting
from knowledge.models import Embedding
from tests.erasing import finished
from tests.knowledge.library import add, asked, blocked, cited
from tests.knowledge.policies import FOLDER, load_policies, misses, questions
from tests.support.waiting import wait_for

pytestmark = pytest.mark.django_db
REFUNDS = "Refunds are paid within 30 days of purchase."
IN_OTHER_WORDS = "Can I get my money back?"


def test_meaning_finds_what_words_miss_and_unchanged_passages_are_embedded_once():
    add("refunds", f"# Full\n\n{REFUNDS}\n\n# Contact\n\nWrite to the desk.")
    assert cited(IN_OTHER_WORDS) == []
    assert embed_waiting() == 2
    assert (cited(IN_OTHER_WORDS)[0], asked(IN_OTHER_WORDS).notices) == (("refunds", 1), [])
    assert cited("Who won the cup?") == []
    add("refunds", f"# Full\n\n{REFUNDS}\n\n# Contact\n\nPhone the desk.", "2021-01-01")
    assert asked("Phone?").notices == [PARTLY_EMBEDDED]
    assert embed_waiting() == 1
    assert cited(IN_OTHER_WORDS)[0] == ("refunds", 2)


def test_a_worker_embeds_a_new_version(worker):
    add("refunds", REFUNDS)
    wait_for(Embedding.objects.exists)


def test_an_embedding_that_commits_late_is_dropped(officer, monkeypatch):
    add("refunds", REFUNDS)
    embed = embeddings.embed

    def slowly(texts, **options):
        finished(blocked("refunds", officer))
        return embed(texts, **options)

    monkeypatch.setattr(embeddings, "embed", slowly)
    embed_waiting()
    assert not Embedding.objects.exists()


def test_without_the_model_words_still_work_and_say_so(settings, tmp_path):
    add("refunds", REFUNDS)
    embed_waiting()
    settings.EMBEDDING_MODEL = str(tmp_path)
    answer = asked("When are refunds paid?")
    assert (len(answer.citations), answer.notices) == (1, [WORDS_ONLY])
    with pytest.raises(Unavailable, match="CLAIMBOOK_EMBEDDING_MODEL"):
        call_command("embed")


def test_a_web_server_never_downloads_and_a_worker_pauses_after_a_failure(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_loaded", {})
    settings.MODEL_CACHE_DIR = tmp_path
    assert embeddings.embed_question("Anything?") is None
    assert not list(tmp_path.rglob("*.onnx"))
    add("refunds", REFUNDS)
    settings.EMBEDDING_MODEL = str(tmp_path)
    tasks.embed()
    settings.EMBEDDING_MODEL = ""
    tasks.embed()
    assert not Embedding.objects.exists()


def test_without_pgvector_words_still_work_until_it_comes():
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE knowledge_embedding ALTER vector TYPE real[]; DROP EXTENSION vector")
        add("refunds", REFUNDS)
        cursor.execute("CREATE ROLE plain; GRANT ALL ON ALL TABLES IN SCHEMA public TO plain; SET LOCAL ROLE plain")
        with pytest.raises(Unavailable, match="no pgvector"):
            embed_waiting()
        assert asked("When are refunds paid?").notices == [WORDS_ONLY]
        cursor.execute("RESET ROLE")
    assert embed_waiting() == 1
    assert cited(IN_OTHER_WORDS) == [("refunds", 1)]


@pytest.mark.skipif(not FOLDER.exists(), reason="The Basecamp policies are not there.")
def test_the_basecamp_policies():
    """With -s it prints the misses. Every citation is also checked against the dates in the manifest."""
    versions = load_policies()
    embed_waiting()
    connection.cursor().execute("ANALYZE")
    for name, at_least in (("published", 1), ("held_out", 0.95)):
        answerable = [row for row in questions(name) if row["policy"]]
        missed = misses(answerable, versions)
        print(name, f"{len(answerable) - len(missed)} of {len(answerable)}", *missed, sep="\n  ")
        assert 1 - len(missed) / len(answerable) >= at_least
    [(_, _, cited_instead)] = misses([row for row in questions("published") if not row["policy"]], versions)
    assert cited_instead == "refund"  # HEY's own policy did not exist yet.
