import pytest

from vmao.grounding.parse.quotes import find_quote


@pytest.mark.parametrize(
    ("quote", "text", "span"),
    [
        ("net  sales rose", "Our Net\r\nsales rose.", "Net\r\nsales rose"),
        ("non-GAAP efficiency", "a non\ufffeGAAP efﬁ-\nciency", "non\ufffeGAAP efﬁ-\nciency"),
        ("Sales $1,234", "Sales ....... $ 1,234 $ 987", "Sales ....... $ 1,234"),
        ("($3,547) (5.3)%", "Loss | ($ 3,547) | (5.3) %", "($ 3,547) | (5.3) %"),
        ('the "best" year\'s', "the “best” year’s end", "the “best” year’s"),
        ("a &lt;b> tag", "in a <b> tag", "a <b> tag"),
        ("売上高は150億円", "当期の売上高は１５０億円でした", "売上高は１５０億円"),
        ("Capital 199", "Capital 199 272 261", "Capital 199"),
        ("5", "15 " * 50 + "5", "5"),
    ],
)
def test_a_quote_gives_the_sources_own_span(quote, text, span):
    assert find_quote(quote, text) == span


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("Sales 1,235", "Sales 1,234"),
        ("Sales 1.234", "Sales 1,234"),
        ("Sales 15", "Sales 1 5"),
        ("Sales 15", "Sales 150"),
        ("Sales 1,234", "Sales 1,234.5"),
        ("It bears 6", "It bears 6½%"),
        ("Sales 1,", "Sales 1,234"),
        ("234 crates", "1,234 crates"),
        ("5 crates", "0.5 crates"),
        ("234,5 Mio.", "1 234,5 Mio."),
        ("234 crates", "1\u202f234 crates"),
        ("Sales ... rose", "Sales never rose"),
        ("...", "Sales ..."),
    ],
)
def test_a_quote_never_changes_a_digit_cuts_a_number_or_drops_a_word(quote, text):
    assert find_quote(quote, text) is None
