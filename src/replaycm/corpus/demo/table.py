"""The table of the synthetic demo corpus. `synthesis` makes its audio."""

from replaycm.corpus.demo.roles import Replay, role_of, utterance_id
from replaycm.corpus.utterances import Corpus, replay_configurations, utterance_table


def demo_corpus(*, train: int, dev: int, eval: int, seed: int) -> Corpus:
    """List so many utterances of each subset. The seed changes how they sound, not who or what they are."""
    counts = {"train": train, "dev": dev, "eval": eval}
    ids = [utterance_id(subset, index) for subset, count in counts.items() for index in range(count)]
    roles = [role_of(utterance) for utterance in ids]
    columns = {
        "utterance": ids,
        "label": ["spoof" if role.replay else "genuine" for role in roles],
        "subset": [subset for subset, count in counts.items() for _ in range(count)],
        "speaker": [role.speaker for role in roles],
    }
    for condition in Replay._fields:
        columns[condition] = [getattr(role.replay, condition, "") for role in roles]
    columns["configuration"] = replay_configurations(columns)
    return Corpus(utterance_table(columns), kind="demo", title=f"Synthetic demo corpus (seed {seed})")
