from app.billing.stamps import LONGEST_VALUE, REWARDS, STAMP, rewards_named, stamp


def test_a_stamp_names_whole_rewards_for_as_long_as_stripe_has_room():
    rewards = [(f"contribution:{number}:2027-03", 2) for number in range(50)]
    names = stamp(7, rewards)[REWARDS]
    assert LONGEST_VALUE - 30 < len(names) <= LONGEST_VALUE
    assert names.split() == [f"{origin}=2" for origin, _ in rewards[: names.count("=")]]


def test_a_checkout_with_nothing_banked_names_no_reward():
    assert stamp(7, []) == {STAMP: "7"}


def test_a_reward_is_still_named_when_a_later_one_has_replaced_its_stamp(world, buyer):
    first = buyer.grant(20)
    buyer.subscribe()
    second = buyer.grant(30)
    world.catch_up()
    assert set(rewards_named(buyer.customer)) == {(first, 20), (second, 30)}
