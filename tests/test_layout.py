"""The source stays easy to find one's way in. import-linter checks the layers."""

import ast
from graphlib import TopologicalSorter

import grimp

from tests.support.cli import ROOT


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("ledger", cache_dir=None, exclude_type_checking_imports=True)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert {*TopologicalSorter(imports).static_order()} == graph.modules


def test_each_folder_is_small_and_says_what_lives_there():
    for init in (ROOT / "ledger").rglob("__init__.py"):
        assert ast.get_docstring(ast.parse(init.read_text("utf-8"))), init
        assert len([*init.parent.glob("*.py")]) <= 22, init
