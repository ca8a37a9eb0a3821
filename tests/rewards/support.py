ATTACH = {"method": "POST", "path": "/subscriptions/"}


def fail_every_try(world, kind, **where):
    """The SDK tries twice."""
    world.stripe.fail_next(kind, **where)
    world.stripe.fail_next(kind, **where)
