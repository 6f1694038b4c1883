"""The one reader of dates and periods, and a company's fiscal calendar."""

import pytest

from vmao.grounding.parse.calendars import agreement, in_calendar
from vmao.grounding.parse.filings import calendar_in
from vmao.grounding.parse.periods import mentions, period_in
from vmao.schema.cells import Period


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("FY20 to FY 21", [{"year": 2020}, {"year": 2021}]),
        ("ACME_2023Q2_10Q", [{"year": 2023, "quarter": 2, "months": 3}]),
        ("in Q32022", [{"year": 2022, "quarter": 3, "months": 3}]),
        ("1Q23", [{"year": 2023, "quarter": 1, "months": 3}]),
        ("the first half of fiscal 2024", [{"year": 2024, "quarter": 2, "months": 6}]),
        ("the first nine months of 2024", [{"year": 2024, "quarter": 3, "months": 9}]),
        ("1st July 2022 or May 3, 2022", [{"end": "2022-07-01"}, {"end": "2022-05-03"}]),
        ("Three Months Ended July 29, 2023", [{"months": 3, "end": "2023-07-29"}]),
        ("fifty-two weeks ended 1/28/2023", [{"months": 12, "end": "2023-01-28"}]),
        ("31.12.2022 and 2021-06-30", [{"end": "2022-12-31"}, {"end": "2021-06-30"}]),
        ("minutes_20240305", [{"end": "2024-03-05"}]),
        ("in March 2025", [{"end": "2025-03"}]),
        ("at the end of 2022", [{"year": 2022, "quarter": 4}]),
        ("Marketing 12 2024", [{"year": 2024}]),
        ("prices may 3 times rise", []),
        ("$2000 for 120230 crates, on a notice of three months", []),
    ],
)
def test_periods_are_read_however_they_are_written(text, periods):
    assert [mention.period for mention in mentions(text)] == [Period(**period) for period in periods]


RETAILER = calendar_in("Acme Inc., 10-Q, Q2 fiscal 2024; quarter ended July 29, 2023")


@pytest.mark.parametrize(
    ("said", "column", "calendar", "outcome"),
    [
        ("Q2 fiscal 2024", "Three Months Ended July 29, 2023", RETAILER, "same"),
        ("Q2 fiscal 2023", "Three Months Ended July 30, 2022", RETAILER, "same"),
        ("Q2 fiscal 2024", "Three Months Ended July 30, 2022", RETAILER, "other"),
        ("Q1 fiscal 2024", "Three Months Ended July 29, 2023", RETAILER, "other"),
        ("Q2 fiscal 2024", "Six Months Ended July 29, 2023", RETAILER, "other"),
        ("the end of fiscal 2023", "January 28, 2023", RETAILER, "same"),
        ("Q2 fiscal 2024", "Three Months Ended July 29, 2023", Period(), "unsure"),
        ("2022", "January 28, 2023", Period(), "unsure"),
        ("2020", "January 1, 2021", Period(), "same"),
        ("December 31, 2015", "December 26, 2015", Period(), "other"),
        ("3 April 2023", "3/4/2023", Period(), "unsure"),
        ("December 31, 2022", "2022", Period(), "unsure"),
        ("March 2025", "Three Months Ended March 31, 2025", Period(), "unsure"),
    ],
)
def test_two_periods_are_the_same_only_where_that_is_shown(said, column, calendar, outcome):
    assert agreement(period_in(said), in_calendar(period_in(column), calendar), calendar) == outcome
