"""Other roles' rights on the ledger's tables and views, which PostgreSQL drops along with them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

from ledger.store.db import schema, views

_OURS = """
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace AND nspname = current_schema()
    {more} WHERE relname = ANY(:names) AND relkind IN ('r', 'v')"""
_OWNERS = text("SELECT relname, c.oid, relowner::regrole::text" + _OURS.format(more=""))
_GRANTS = text(
    """SELECT relname, privilege_type, columns, is_grantable,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"""
    + _OURS.format(
        more="""CROSS JOIN LATERAL (
            SELECT '' AS columns, relacl AS acl
            UNION ALL SELECT format('(%I)', attname), attacl FROM pg_attribute
            WHERE attrelid = c.oid AND NOT attisdropped
        ) lists CROSS JOIN LATERAL aclexplode(acl)"""
    )
)


@contextmanager
def kept(connection: Connection) -> Iterator[None]:
    """What is made again gets its owner and its grants back. What is new gets those of `steps`,
    so that whoever could read or record still can."""
    if connection.dialect.name != "postgresql":
        yield
        return
    names = {"names": [*schema.metadata.tables, *views.wanted(connection)]}
    owners = {name: (id, owner) for name, id, owner in connection.execute(_OWNERS, names)}
    grants = connection.execute(_GRANTS, names).all()
    yield
    driver = connection.connection.cursor()
    for name, id, owner in connection.execute(_OWNERS, names).all():
        like = name if name in owners else schema.steps.name
        if like not in owners or owners.get(name, (None,))[0] == id:
            continue
        if owner != owners[like][1]:
            driver.execute(f"ALTER TABLE {name} OWNER TO {owners[like][1]}")
        for table, right, column, grantable, role in grants:
            if table == like and (like == name or not column):
                more = " WITH GRANT OPTION" if grantable else ""
                driver.execute(f"GRANT {right} {column} ON {name} TO {role}{more}")
