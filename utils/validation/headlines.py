"""The README's simulated figures, each worked out from a table of the manual."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .manual import Rows


@dataclass
class Headline:
    words: str  # With {} for the figure.
    table: str
    work_out: Callable[[Rows], str]

    def find(self, readme: str) -> re.Match[str] | None:
        before, after = (r"\s+".join(map(re.escape, part.split(" ")))
                         for part in self.words.split("{}"))
        return re.search(rf"{before}(-?[\d.]+(?:\s+to\s+-?[\d.]+)?){after}", readme)


def bound(errors: Iterable[str], decimals: int) -> str:
    """Returns the largest of some percentages, without its sign and rounded up."""
    worst = max(abs(float(error.rstrip("%"))) for error in errors if error)
    return f"{math.ceil(round(worst * 10 ** decimals, 6)) / 10 ** decimals:.{decimals}f}"


HEADLINES = [
    Headline("Goodput is within {}% of ConnectX NICs", "goodput",
             lambda rows: bound((row[-1] for row in rows), 2)),
    Headline("a collective's median error is {}% on", "nccl",
             lambda rows: bound((row[2] for row in rows if row[0] == "All held out"), 1)),
    Headline("an iteration's median error is {}% on", "training",
             lambda rows: bound((row[2] for row in rows if row[0] == "All held out"), 1)),
    Headline("and its worst {}%", "training",
             lambda rows: bound((row[3] for row in rows if row[0] == "All held out"), 1)),
    Headline("Mean slowdowns are within {}% of the HPCC simulator's", "hpcc",
             lambda rows: bound((row[4] for row in rows), 0)),
]


def update_headlines(readme: str, tables: dict[str, Rows]) -> str:
    for headline in HEADLINES:
        match = headline.find(readme)
        if match and headline.table in tables:
            figure = headline.work_out(tables[headline.table])
            if figure.split() != match[1].split():
                readme = readme[:match.start(1)] + figure + readme[match.end(1):]
    return readme


def find_loose_headlines(readme: str) -> Iterator[str]:
    """Yields what keeps a percentage or a ratio from being checked."""
    for headline in HEADLINES:
        if match := headline.find(readme):
            readme = readme.replace(match[0], "")
        else:
            yield f'"{headline.words}" is gone'
    for item in re.split(r"\n\n|\n(?=- )", readme):
        # What links to the page on performance is a timing of the machine.
        if "doc/performance.rst" not in item:
            for figure in re.findall(r"[\d.]*\d(?:%|x\b|\s+times)", item):
                yield f'no table is named for "{figure}"'
