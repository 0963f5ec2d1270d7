"""pgvector, where the server has it. Without it the column of embeddings stays a plain array, and stays empty."""

from django.db import DatabaseError, connection, transaction

from gate.database import fetch

DIMENSIONS = 384

_IS_VECTOR = """
    SELECT atttypid = to_regtype('vector') FROM pg_attribute
    WHERE attrelid = to_regclass('knowledge_embedding') AND attname = 'vector'
"""


def has_vectors() -> bool:
    return fetch(_IS_VECTOR) == [(True,)]


def enable_vectors(**_signal: object) -> bool:
    """Also after pgvector was added to a server later. False where it is missing, or we may not create it."""
    if has_vectors():
        return True
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            cursor.execute(f"ALTER TABLE knowledge_embedding ALTER vector TYPE vector({DIMENSIONS})")
    except DatabaseError:
        return False
    return True
