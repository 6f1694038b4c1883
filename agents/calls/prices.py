"""What tokens cost."""

from contextlib import suppress

from .models import Model

CACHE_WRITE = 1.25
"""Times the price of input, where the user's price doesn't say. This is Claude's rate."""


def cost(model: Model, tokens_in: int, tokens_out: int, *, cache_read: int = 0, cache_write: int = 0) -> float | None:
    """Return the dollars at the user's price or else the list price, or None if neither is known.

    `tokens_in` includes those that were read from or written to the cache.
    """
    if price := model.price:
        return (
            (tokens_in - cache_read - cache_write) * price["input"]
            + cache_read * price.get("cache_read", price["input"])
            + cache_write * price.get("cache_write", price["input"] * CACHE_WRITE)
            + tokens_out * price["output"]
        ) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens_in, output_tokens=tokens_out, cache_read_tokens=cache_read, cache_write_tokens=cache_write
    )
    for provider in dict.fromkeys((model.provider, None)):
        with suppress(LookupError):
            return float(calc_price(usage, model.base or model.name, provider_id=provider).total_price)
    return None


def highest_cost(model: Model, tokens_in: int, tokens_out: int) -> float | None:
    """Return the most that a call of this size can cost, whether or not its input is written to the cache."""
    costs = (cost(model, tokens_in, tokens_out, cache_write=written) for written in (0, tokens_in))
    return max((usd for usd in costs if usd is not None), default=None)
