"""From each point's tallies to its rows, and to what is kept of a whole experiment."""

from dataclasses import dataclass, field

import msgspec

from playout.engine.answers import declared_error, quantities_and_answers
from playout.engine.playing import Played, Simulator
from playout.engine.warned import Warned, add
from playout.sampling.digests import point_digest
from playout.stats.agreement import Agreement
from playout.stats.estimates import Row, estimate, wanted
from playout.stats.tails import Doubt

encode_rows = msgspec.json.Encoder().encode
decode_rows = msgspec.json.Decoder(list[Row]).decode


@dataclass
class Totals:
    focus: int
    digests: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    agreement: Agreement = field(default_factory=Agreement)
    doubts: dict[Doubt, dict[str, list[int]]] = field(default_factory=dict)  # means, at points
    warned: Warned = field(default_factory=dict)
    exact_error: float = 0  # the largest that the game declares

    def add(self, simulator: Simulator, played: Played) -> list[Row]:
        """Take in the next point."""
        tallies, error = played.tallies, declared_error(simulator)
        own, answers = quantities_and_answers(simulator, tallies)
        rows = estimate(tallies, quantities := wanted(tallies, own, answers), answers)
        self.agreement.family += len(answers)
        self.agreement.add(len(self.digests), rows, quantities, tallies, error)
        for row in rows:
            if row.doubt:
                self.doubts.setdefault(row.doubt, {}).setdefault(row.quantity, []).append(
                    len(self.digests)
                )
        add(self.warned, played.warned)
        self.digests.append(point_digest(tallies))
        self.outcomes += [name for name in tallies if name not in self.outcomes]
        self.exact_error = max(self.exact_error, error)
        return rows
