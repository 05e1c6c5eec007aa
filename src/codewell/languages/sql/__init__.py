"""SQL, in the dialects of PostgreSQL, MySQL, SQLite and SQL Server."""

from codewell.model.language import Language, Naming, deferred

SQL = Language(
    "sql",
    extensions="sql psql pgsql ddl",
    aliases="plpgsql tsql",
    version=1,
    grammar="tree_sitter_sql",
    repair=deferred("codewell.languages.sql.repair:plain_statements"),
    naming=Naming(overloads=True, bare_names_are_members=False),
)
