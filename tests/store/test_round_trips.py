"""What a tap costs when the database is far away."""

from tests.support import relay


def test_the_commonest_lines_take_few_round_trips(postgres_url):
    with relay.relayed(postgres_url) as between, relay.in_mid_fight(between.url) as campaign:
        for name, (line, player, most) in relay.LINES.items():
            trips, _ = relay.cost(between, campaign, line, player)
            assert 0 < trips <= most, name
