"""Walks every page, download and API read in the URLconf, as each role and with real ids, looking for one person.

New routes join by themselves. One with a new kind of id fails until `real_ids` knows it.
"""

import html
import io
import re
from itertools import product
from urllib.parse import parse_qs, unquote, urljoin, urlsplit
from zipfile import ZipFile, is_zipfile

from django.urls import Resolver404, URLResolver, get_resolver, resolve
from django.utils import timezone

from access.models import Notice, User
from access.tokens import create_token
from claims.built_in import BuiltIn
from claims.models import Predicate, Source, Subject
from erasure.desk.views.actions import ACTIONS
from erasure.models import Request
from erasure.stores.configuring import save_store
from erasure.stores.models import Store
from erasure.stores.statements import record_statement
from handoff.handoffs.models import Handoff
from imports.models import Draft, Import, SavedMapping, Sync
from knowledge.models import Document, Message, Proposal
from tests.erasing import approved, failures, finished, purged, tables_holding, verified
from tests.erasure.mentioning import BYSTANDER, BYSTANDERS_KEY, KEY, TRACES, name_her_everywhere
from tests.facts import ACME

SIGNING_IN = ("/sign-", "/me/", "/welcome/", "/api/v1/docs", "/api/v1/openapi.json")
PARAMETER = re.compile(r"([\w-]+)?/<[^>]+>")


def ids_of(model):
    return list(model.objects.values_list("pk", flat=True))


def real_ids():
    """By the word that comes before the id in a path."""
    subjects = ids_of_keys(ACME, KEY, BYSTANDERS_KEY)
    fields = [BuiltIn.CHAMPION.value, BuiltIn.SEATS.value, BuiltIn.PLAN.value, Predicate.objects.get(name="sponsor").id]
    return {
        **dict.fromkeys(["records", "person", "export", "merge", "accounts"], subjects),
        **dict.fromkeys(["sources", "trust"], ids_of(Source)),
        **dict.fromkeys(["imports", "import"], ids_of(Import)),
        "value": [f"{subjects[0]}/{field}" for field in fields],
        "fields": fields,
        "new": ids_of(Draft),
        "mappings": ids_of(SavedMapping),
        "syncs": ids_of(Sync),
        "handoffs": ids_of(Handoff),
        "documents": ids_of(Document),
        "messages": ids_of(Message),
        "proposals": ids_of(Proposal),
        "erasures": ids_of(Request),
        "stores": ids_of(Store),
        "notices": ids_of(Notice)[:1],
        "users": ids_of(User)[:1],
        "do": ["add", *ACTIONS],
        "commitments": ["promise"],
        # These only take posts.
        **{word: [] for word in ("ask", "checklist", "claims", "decisions", "endings", "tokens")},
    }


def ids_of_keys(*keys):
    return [Subject.objects.get(key=key).id for key in keys]


def templates(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from templates(entry.url_patterns, prefix + str(entry.pattern))
        elif not (path := prefix + str(entry.pattern)).startswith(SIGNING_IN):
            yield path.replace("<slug:kind>/<int:pk>", "document/<id>").replace("<int:pk>/<int:predicate_id>", "<ids>")


def addresses():
    ids = real_ids()
    ids["document"] = ids["documents"]
    for template in templates():
        for chosen in product(*(ids[word] for word in PARAMETER.findall(template))):
            yield re.sub("<[^>]+>", "{}", template).format(*chosen)
    yield from (f"/records/{ids['records'][0]}/do/add/?field={field}" for field in ids["fields"])
    yield from (f"/search/?q={words}" for words in ("zoe", "acme", "ben", "notices", "reports"))


def text_of(response):
    content = response.getvalue()
    if is_zipfile(io.BytesIO(content)):
        with ZipFile(io.BytesIO(content)) as workbook:
            content = b" ".join(map(workbook.read, workbook.namelist()))
    return f"{unquote(str(response.headers))} {html.unescape(content.decode(errors='replace'))}"


def shape_of(address):
    """Addresses of one shape differ only in the values of their query."""
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    try:
        return resolve(parts.path).route, *sorted(query), *query.get("format", []), *query.get("list", [])
    except Resolver404:
        return None


def walk(client, seeds, shapes, settled):
    """Each address with what it showed, and then one of every new shape that those pages link to.

    Of the addresses that an earlier role could open, this one opens only the first of each route.
    """
    firsts = {shape_of(address): address for address in reversed(seeds)}.values()
    waiting = [address for address in seeds if address in firsts or address not in settled]
    for address in waiting:
        response = client.get(address)
        assert response.status_code < 500, address
        settled.update([address] if response.status_code != 403 else [])
        yield address, (text := text_of(response))
        for link in re.findall(r'(?:href="|hx-get="|\'Location\': \')([/?][^"\'#]*)', text):
            link = urljoin(address, link)
            if not link.startswith(SIGNING_IN) and shape_of(link) not in shapes:
                shapes.add(shape_of(link))
                waiting.append(link)


def reads_that_are_posts(client, before):
    calls = [("read", {"subject": key, "known_at": at}) for key in (ACME, KEY, BYSTANDERS_KEY) for at in (None, before)]
    calls += [("ask", {"question": "Who is the champion, and where do notices go?", "subject": ACME})]
    for path, body in calls:
        yield f"{path} {body}", client.post(f"/api/v1/{path}", body, "application/json").text
    for request, format in product(Request.objects.filter(state="accepted"), ("html", "json")):
        yield f"export {format}", text_of(client.post(f"/erasures/{request.id}/export/", {"format": format}))


def around_her(text):
    found = re.search(rf".{{0,50}}(?:{'|'.join(TRACES)}).{{0,20}}", text, re.IGNORECASE)
    return found and found[0]


def test_once_approved_she_shows_nowhere_with_no_worker(agent, second_agent, officer, auditor, admin, signed_in):
    save_store(store=Store(kind="manual"), by=admin, name="Paper files", instructions="Ask the front desk.")
    name_her_everywhere(agent=agent, colleague=second_agent, officer=officer, client=signed_in(agent))
    before = timezone.now().isoformat()
    assert around_her(signed_in(agent).get(f"/records/{ids_of_keys(ACME)[0]}/").text)
    request = approved(KEY, officer)

    seeds, leaks, with_bystander = list(addresses()), {}, set()
    shapes, settled = {None, *map(shape_of, seeds)}, set()
    for user in (agent, officer, auditor, admin):
        client = signed_in(user)
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user=user, by=None)}"
        for address, text in [*walk(client, seeds, shapes, settled), *reads_that_are_posts(client, before)]:
            if shown := around_her(text):
                leaks.setdefault(address, (user.username, shown))
            if BYSTANDER in text:
                with_bystander.add(shape_of(address))
    assert leaks == {}, "\n".join(map(str, leaks.items()))
    assert len(with_bystander) > 30, "the walk should have seen whoever is not blocked"

    assert (verified(purged(request)).state, failures(request)) == ("incomplete", {})
    desk, store = signed_in(officer), Store.objects.get()
    assert f"/erasures/{request.id}/stores/{store.id}/" in desk.get(f"/erasures/{request.id}/").text
    record_statement(request_id=request.id, store_id=store.id, by=officer, retained=False, text="Shredded")
    finished(request)
    receipt = text_of(desk.get(f"/erasures/{request.id}/receipt/"))
    assert ("Paper files" in receipt, "Evidence packs" in receipt, around_her(receipt)) == (True, False, None)
    assert tables_holding(*TRACES) == set()
