"""How this setting differs from the one that made some results."""

from collections.abc import Iterator

from playout.audit.record import require_recorded_files
from playout.engine.inputs import Inputs, names_of
from playout.store.fingerprints import versions
from playout.store.layout import Layout
from playout.store.published import Published
from playout.store.records import Part, Plan
from playout.store.shards import ShardReader


def changes_of_setting(published: Published, plan: Plan, scratch: Layout) -> Iterator[str]:
    manifest = published.manifest
    here, there = versions(), dict(manifest.versions)
    for part in plan.parts:
        recorded = manifest.experiments[part.experiment.name].libraries
        for name, version in names_of("library", _inputs(part, scratch)).items():
            if name in recorded.keys() - here.keys():
                here[name], there[name] = version, recorded[name]
    for name, version in here.items():
        if there.get(name, version) != version:
            yield f"{name} is {version} here and was {there[name]}"
    if manifest.code != plan.code:
        yield "playout's code differs"


def likely_cause(published: Published, plan: Plan, scratch: Layout) -> str:
    """Of a difference. If a file that was handed over is the cause, that is raised instead."""
    causes = list(changes_of_setting(published, plan, scratch))
    for part in plan.parts:
        name, game = part.experiment.name, part.experiment.game
        record = published.manifest.experiments[name]
        require_recorded_files(game, record, _inputs(part, scratch))
        causes += [f"{name} reads the {each}, which may differ" for each in record.private]
        if not (published.layout or game.is_built_in):
            causes.append("this processor may round reals otherwise, which only a folder can show")
    if not causes:
        return "Code and versions are the manifest's, so the difference is in the results."
    return (
        f"That may come from the setting: {'; '.join(dict.fromkeys(causes))}. But only an edit to "
        "the code, and no version or release, changes the tallies of a built-in game."
    )


def _inputs(part: Part, scratch: Layout) -> Inputs:
    reader, inputs = ShardReader(scratch, part.played), dict(part.inputs)
    for shard in reader.shards:
        inputs |= reader.contents(shard).inputs
    return inputs
