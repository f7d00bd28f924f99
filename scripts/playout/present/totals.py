"""From each point's tallies to its rows, and to what is kept of a whole experiment."""

from dataclasses import dataclass, field

import msgspec

from playout.engine.answers import declared_error, quantities_and_answers
from playout.engine.playing import Simulator
from playout.sampling.digests import point_digest
from playout.sampling.tally import Tallies
from playout.stats.agreement import Agreement
from playout.stats.estimates import Row, estimate

encode_rows = msgspec.json.Encoder().encode
decode_rows = msgspec.json.Decoder(list[Row]).decode


@dataclass
class Totals:
    focus: int
    digests: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    agreement: Agreement = field(default_factory=Agreement)
    exact_error: float = 0  # the largest that the game declares

    def add(self, simulator: Simulator, tallies: Tallies) -> list[Row]:
        """Take in the next point."""
        own, answers = quantities_and_answers(simulator, tallies)
        rows, error = estimate(tallies, own, answers), declared_error(simulator)
        self.agreement.add(len(self.digests), rows, tallies, len(answers), error)
        self.digests.append(point_digest(tallies))
        self.outcomes += [name for name in tallies if name not in self.outcomes]
        self.exact_error = max(self.exact_error, error)
        return rows
