"""Wording that views of any subject share."""

from collections.abc import Iterator, Sequence

from railbird.wording import Advice, Phrase


def unused(headings: Sequence[str]) -> Iterator[str]:
    if headings:
        names = ", ".join(headings)
        shown = names if len(names) <= 200 else f"{names[:200].rpartition(', ')[0]}, and more"
        yield Phrase(
            "Columns not used: {}. If one matters, {}.", shown, Advice("column", "HEADING", role="ROLE")
        )


def leaks(columns: Sequence[str]) -> Iterator[str]:
    for name in columns:
        yield f"The {name} column was not used: it, or its being blank, gives away its own race's result."


def too_good(forecasts: str, likeliest: str | None) -> str:
    whose = "Railbird's" if forecasts == "railbird" else "Your"
    blame = (
        f'The likeliest cause is the column "{likeliest}".'
        if likeliest
        else "Check what they were made from."
    )
    return f"No bet. {whose} forecasts are too good to be true, and must have seen the results. {blame}"
