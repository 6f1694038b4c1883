"""What tokens cost."""

from contextlib import suppress

from .models import Model


def cost(model: Model, tokens_in: int, tokens_out: int, *, cache_read: int = 0, cache_write: int = 0) -> float | None:
    """Dollars at list price, or None for a model with no known price. `tokens_in` includes the cached."""
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens_in, output_tokens=tokens_out, cache_read_tokens=cache_read, cache_write_tokens=cache_write
    )
    for provider in dict.fromkeys((model.provider, None)):
        with suppress(LookupError):
            return float(calc_price(usage, model.name, provider_id=provider).total_price)
    return None
