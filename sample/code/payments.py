# The gateway charges twice if it sees a fourth attempt within a minute.
max_retries = 3


def charge(gateway, order):
    for attempt in range(max_retries):
        if gateway.charge(order, idempotency_key=order.id):
            return attempt + 1
    raise RuntimeError("payment failed")
