"""Whether a source's number has the value of a document's figure, or would have but for a common copying mistake."""

from decimal import Decimal

from ..match.amounts import Likeness, likeness
from ..parse.figures import Figure
from ..parse.notation import step_of
from ..parse.vocabulary import SCALE_NAMES, scale_word
from .source_places import Place


def readings(figure: Figure) -> tuple[Figure, ...]:
    """Return the figure, and what it may be instead if its table's unit isn't meant for it."""
    return (figure, *(other for other in figure.others if other.digits == figure.digits))


def digits_of(figure: Figure) -> int:
    """Return how many significant digits the figure has, up to five."""
    value = figure.values[0]
    return min(5, len((value if value % 1 or "." in figure.text else value.normalize()).as_tuple().digits))


def digit_swaps(figure: Figure) -> list[Figure]:
    """Return the figure with each pair of neighbouring digits swapped in turn."""
    _, digits, exponent = figure.values[0].as_tuple()
    swapped = ((*digits[:n], digits[n + 1], digits[n], *digits[n + 2 :]) for n in range(len(digits) - 1))
    values = (Decimal((0, other, int(exponent))) for other in swapped if other != digits and other[0])
    return [figure._replace(values=(value,), hedge=None, others=()) for value in values]


def is_kind(figure: Figure, place: Place) -> bool:
    """Return whether both are rates, or else whether neither is money while the other plainly isn't."""
    if figure.rate or place.is_rate:
        return bool(figure.rate) and place.is_rate
    if place.cell:
        return not (figure.currency and place.cell.unit == "shares")
    number = place.number
    return bool(figure.currency) == bool(number.currency) and figure.time == number.time and number.role != "name"


def holds(figure: Figure, place: Place) -> bool:
    """Return whether the place gives the figure's value, at its scale, after rounding."""
    is_money = bool(place.cell and place.cell.unit not in ("", "%", "shares"))
    return any(_is_value(reading, place) for reading in readings(figure)[: 1 if is_money else None])


def is_same(one: Place, other: Place) -> bool:
    """Return whether two places give one value, though one may have fewer digits."""
    a, b = (p.number._replace(scale=p.scale or None, rate="percent" if p.is_rate else None) for p in (one, other))
    return holds(a, other) or holds(b, one)


def ratio(figure: Figure, place: Place) -> Decimal:
    """Return the figure divided by the place's value. If one of them has no unit, it is taken to have the other's."""
    ours, theirs = figure.values[0], place.number.values[0]
    if not ours or not theirs:
        return Decimal(ours == theirs)
    if place.scale is None and figure.scale:
        return (ours / theirs).scaleb(-3 * round((ours / theirs).log10() / 3))
    return ours / theirs if figure.bare and place.cell else ours.scaleb(figure.scale or 0) / place.amount


def lacks_unit(figure: Figure, place: Place) -> bool:
    """Return whether the figure is money that copies the place's digits but drops their thousands or millions."""
    is_copied = figure.values[0] == place.number.values[0] and digits_of(figure) > 2
    return bool(is_copied and place.scale and figure.currency and figure.scale is None)


def is_finer(figure: Figure, place: Place) -> bool:
    """Return whether the place has the figure's value with fewer digits, and so neither gives it nor denies it."""
    theirs = place.number.values[0]
    ours, step = ratio(figure, place) * theirs, step_of(theirs)
    return len(figure.values[0].as_tuple().digits) > len(theirs.as_tuple().digits) and abs(ours - theirs) <= step / 2


def is_consistent(figure: Figure, place: Place) -> bool:
    """Return whether the figure may be true without being the place's value: finer, a loose bound, or a round guess."""
    times, digits = ratio(figure, place), digits_of(figure)
    bounds = {
        "over": Decimal("0.75") < times <= 1,
        "under": 1 <= times < Decimal("1.33"),
        "about": digits < 3 and abs(times - 1) < Decimal("0.03"),
    }
    is_round = digits == 1 and figure.values[0] >= 10 and not figure.rate and abs(times - 1) < Decimal("0.06")
    return is_finer(figure, place) or bounds.get(figure.hedge or "", False) or is_round


def miscopy_cause(figure: Figure, place: Place) -> str:
    """Return a sentence on the common mistake that turns the place's value into the figure, or "" if none does."""
    if any(holds(other, place) for other in digit_swaps(figure)):
        return "Two digits are swapped."
    if figure.currency and holds(figure._replace(currency=frozenset(), others=()), place):
        return "The source has another currency."
    if figure.scale in SCALE_NAMES and place.scale is not None:
        for scale in {figure.scale - 3, figure.scale + 3} & SCALE_NAMES.keys():
            if holds(figure._replace(scale=scale, others=()), place):
                return f"It says{scale_word(figure.scale)} instead of{scale_word(scale)}."
    return ""


def _is_value(figure: Figure, place: Place) -> bool:
    if not is_kind(figure, place):
        return False
    if likeness(figure._replace(sign=0), place.number, place.page.support) not in (Likeness.SAME, Likeness.PRECISION):
        return False
    # $535 is not a table's 535 million, and $1.5 billion is not a dividend of $1.50.
    is_unsure = place.scale and not place.cell and place.number.scale is None and figure.scale is None
    return bool(figure.rate or is_unsure) or lacks_unit(figure, place) or Decimal("0.1") < ratio(figure, place) < 10
