"""How many calls `--pick-best` saves, on the stored results of 29 real models."""

import numpy as np

from benchproof.core.downloads import data_folder
from selftest.perf.harness import target
from selftest.stats.pick_simulation import draws, real_scores


def picking(folder, rounds):
    scores = real_scores(data_folder())
    apart, close = list(draws(scores, 1000)), list(draws(scores, 1000, neighbours=True))
    for title, raced in (("8 models at random", apart), ("the 3 closest models", close)):
        within, sure, saving, loads = np.array(raced, dtype=float).T
        print(
            f"\n{title}, {scores.shape[1]} questions: within the margin {within.mean():.1%}, "
            f"sure {sure.mean():.1%}, sure and wrong {(sure * (1 - within)).mean():.1%}, "
            f"calls saved {np.median(saving):.1f}x (tenth percentile "
            f"{np.percentile(saving, 10):.1f}x), at most {np.median(loads):.0f} loads at the median"
        )
    return [
        target("within the margin", np.mean([r.is_within_margin for r in apart]), at_least=0.95),
        target("fewer calls", np.median([r.saving for r in apart]), at_least=20),
    ]
