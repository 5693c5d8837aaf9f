"""The least that any such program must do: Typer, SQLite through SQLAlchemy, and a Rich table."""

import typer
from rich.console import Console
from rich.table import Table
from sqlalchemy import create_engine, text


def main(path: str):
    table = Table("Number", "Kind")
    with create_engine(f"sqlite:///{path}").connect() as connection:
        for number, kind in connection.execute(text("SELECT number, kind FROM events LIMIT 13")):
            table.add_row(str(number), kind)
    Console().print(table)


if __name__ == "__main__":
    typer.run(main)
