"""What a new user types, and what they are told."""


def test_a_counter_may_be_named_like_a_die(john):
    john.play("add Imp --endurance 4 --count 2", "counter imp 2 --is d8 --max 3", "spend imp 2 d8")
    assert john.state("imp 2")["counters"][0]["left"] == 2


def test_a_link_that_outlives_a_seat_is_pointed_out(john):
    john.play("seat Kim john", "seat Lou john", "invite Kim")
    assert "Whoever has Kim's link is now Max" in john("seat Max --was Kim")
    assert "revoke their link" in john("seat Max --off")
    assert "revoke" not in john("seat Lou --off")


def test_a_command_whose_words_are_swapped_is_offered(john):
    assert "`combat start`" in john.run("start combat").err


def test_regain_takes_a_lone_die_as_its_amount(john):
    john.play("counter john --is slots --max 9", "spend john slots 9", "regain john slots d4")
    assert 1 <= john.state("john")["counters"][0]["left"] <= 4
