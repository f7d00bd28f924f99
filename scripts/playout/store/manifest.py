"""The manifest: all that an audit needs to recompute a study. See docs/reproducibility.md."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from playout.errors import InputError
from playout.store.fingerprints import Code, fingerprint, own_files, sha256
from playout.store.layout import FINGERPRINT, MANIFEST
from playout.store.plan import ExperimentPlan, Plan
from playout.store.shards import experiment_digest

FORMAT = 1

Fingerprint = Annotated[str, Field(pattern=f"^{FINGERPRINT}$")]


class PointRecord(BaseModel):
    at: dict[str, Any]  # the swept parameters
    fit: dict[str, int | float] = {}
    digest: str


class ExperimentRecord(BaseModel):
    digest: str
    game_files: Code  # of a user's game
    play_code: str
    store: Fingerprint
    shard_ends: list[int]
    points: list[PointRecord]

    @classmethod
    def of(cls, part: ExperimentPlan, fits: list[dict[str, float]], digests: list[str]) -> Self:
        points = zip(part.experiment.points, fits, digests, strict=True)
        return cls(
            digest=experiment_digest(digests),
            game_files=own_files(part.code),
            play_code=fingerprint(part.play.code),
            store=part.play.fingerprint,
            shard_ends=[positions.stop for positions in part.shards],
            points=[
                PointRecord(at=part.experiment.at(point), fit=fit, digest=digest)
                for point, fit, digest in points
            ],
        )

    @property
    def shards(self) -> list[range]:
        return [range(*ends) for ends in pairwise([0, *self.shard_ends])]

    @property
    def fits(self) -> list[dict[str, Any]]:
        return [point.fit for point in self.points]


class Manifest(BaseModel):
    format: int
    study: dict[str, Any]
    versions: dict[str, str]
    code: str
    plan: Fingerprint
    experiments: dict[str, ExperimentRecord]
    files: dict[str, str]

    @classmethod
    def of(cls, plan: Plan, records: dict[str, ExperimentRecord], files: dict[str, bytes]) -> Self:
        return cls(
            format=FORMAT,
            study=plan.study.as_config(),
            versions=plan.versions,
            code=plan.code_digest,
            plan=plan.fingerprint,
            experiments=records,
            files={path: sha256(data) for path, data in files.items()},
        )

    def to_bytes(self) -> bytes:
        record = self.model_dump(exclude_defaults=True)
        return json.dumps(record, indent=1, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a manifest, or that of a results folder."""
        file = path / MANIFEST if path.is_dir() else path
        if not file.is_file():
            raise InputError(f"{file} does not exist: `playout run` writes it")
        try:
            record = json.loads(file.read_bytes())
            if isinstance(record, dict) and (found := record.get("format", FORMAT)) != FORMAT:
                raise InputError(f"{file} has format {found!r}, and this playout reads {FORMAT}")
            return cls.model_validate(record)
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise InputError(f"{file} is not a playout manifest: {problem}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file} is not a playout manifest: {error}") from error
