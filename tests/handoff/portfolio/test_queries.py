import psycopg
import pytest

from claims.models import Source
from tests.facts import describe


def add_accounts(numbers):
    for number in numbers:
        key = f"account:{number}"
        describe(f"person:{number}", name=f"Acme Person {number}", works_at=key, email=f"p{number}@acme.example")
        describe(key, name=f"Acme {number}", arr=str(number), plan=f"Plan {number}", champion=f"person:{number}")
        describe(key, "billing", arr="99", champion="person:1")


def test_the_number_of_queries_does_not_grow_with_the_data(signed_in, agent):
    client, statements, execute = signed_in(agent), [], psycopg.Cursor.execute

    def counted(cursor, *arguments, **options):
        statements.append(arguments[0])
        return execute(cursor, *arguments, **options)

    def queries(path):
        client.get(path)  # a search first indexes what is new
        statements.clear()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(psycopg.Cursor, "execute", counted)
            assert client.get(path).status_code == 200
        return len(statements)

    add_accounts(range(1, 3))
    bulk = f"/contests/bulk/?source={Source.objects.get(name='billing').id}"
    paths = ["/accounts/", "/accounts/totals/", "/people/", "/search/?q=acme", "/contests/", bulk]
    few = list(map(queries, paths))
    add_accounts(range(3, 15))
    assert list(map(queries, paths)) == few
    assert min(few) > 5
