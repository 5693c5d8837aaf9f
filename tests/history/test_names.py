import pytest


@pytest.fixture
def cast(ledger):
    ledger("init --game bastards")
    for name in (
        "José Díaz",
        "Dan",
        "Daniel",
        "O'Brien",
        "Thug 2",
        "Thug 20",
        "Иван Петров",
        "武蔵",
    ):
        ledger("add", name)
    return ledger


def struck(ledger, words):
    return [
        (line["name"], line["fields"]["level"]) for line in ledger.json(f"hit {words}")["lines"]
    ]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("JOSEDIAZ 1", [("José Díaz", 1)]),
        ("José Díaz 1", [("José Díaz", 1)]),
        ("diaz 1", [("José Díaz", 1)]),
        ("dan 1", [("Dan", 1)]),
        ("dani o'brien 1", [("Daniel", 1), ("O'Brien", 1)]),
        ("t2 3", [("Thug 2", 3)]),
        ("thug 2 5", [("Thug 2", 5)]),
        ("thug 20 2 dan 3", [("Thug 20", 2), ("Dan", 3)]),
        ("thug 2 dan 3", [("Thug 2", 3), ("Dan", 3)]),
        ("thug* 1", [("Thug 2", 1), ("Thug 20", 1)]),
        ("dan* 1", [("Dan", 1), ("Daniel", 1)]),
        ("@3 2", [("Dan", 2)]),
        ("петр 1 武 2", [("Иван Петров", 1), ("武蔵", 2)]),
    ],
)
def test_whom_the_words_name(cast, words, expected):
    assert struck(cast, words) == expected


def test_several_matches_are_listed_and_none_suggests_the_nearest(cast):
    assert "Dan (@3) and Daniel (@4)" in cast.refused("hit da 1")
    assert "Did you mean Daniel?" in cast.refused("hit danile 1")
    assert "Thug 2 needs a number" in cast.refused("hit thug 2", code=2)
    assert "no character @1" in cast.refused("hit @1 1")
    assert "Nobody is named" in cast.refused("hit dan 1 nobody 1")


def test_a_retired_thugs_number_is_not_taken_for_damage(cast):
    cast("retire t2")
    cast.refused("hit thug 2", code=2)


def test_the_table_comes_before_the_retired_and_former_names_last(cast):
    cast.play("retire dan", "add Dan", "rename daniel Boris")
    cast.has("dan", id=11)
    cast.has("daniel", name="Boris")
    assert "already named" in cast.refused("return dan")
    cast.play("rename @11 Danny", "return dan")
    cast.has("dan", id=3, retired=False)


def test_a_name_must_be_free_and_have_a_letter(cast):
    for line in ('add "jose-diaz"', "rename dan OBRIEN", "add 47", 'add " "'):
        cast.refused(line)
    cast("rename dan DAN")


def test_a_correction_may_leave_two_with_one_name(cast):
    cast.play("retire dan", "add Dan", "undo 10")
    assert "Dan (@3) and Dan (@11)" in cast.refused("rest dan")


def test_extras_go_on_from_the_highest_number_on_the_table(cast):
    assert [line["name"] for line in cast.json("add thug --count 2")["lines"]] == [
        "thug 21",
        "thug 22",
    ]
    assert len(cast.json("combat end --clear")["events"]) == 3
    cast.has("t20", retired=False)


def test_words_that_spell_out_a_name_mean_only_that_character(cast):
    cast('add "Dan Smith"')
    assert struck(cast, "dan smith 1") == [("Dan Smith", 1)]
    assert [line["name"] for line in cast.json("die dan smith")["lines"]] == ["Dan Smith"]
    assert "takes one name" in cast.refused("die dan daniel", code=2)
    assert "dice commas" in cast.refused("roll dan --dice 7 6 2", code=2)


def test_a_number_completes_a_name_after_an_option_too(cast):
    assert cast.json("hit dan 3 --by thug 20")["lines"][0]["by_name"] == "Thug 20"
    assert struck(cast, "dan --by jose 2") == [("Dan", 2)]
    assert "Dan needs a number" in cast.refused("hit dan --by thug 2", code=2)
    assert cast.json("amend 10 --target thug 2")["revisions"][0]["now"]["fields"]["level"] == 3
    cast("retire t2")
    assert "Thug 2 needs a number" in cast.refused("hit thug 2", code=2)
    assert [e["number"] for e in cast.json("log --by thug 20")["events"]] == [10]
