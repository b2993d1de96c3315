"""What `--dagger-out` and `--doom-video` keep of a finished episode."""

import io
import json
import os
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.suites.vizdoom.episode import Episode, Step
from benchproof.suites.vizdoom.protocol import TICS_A_SECOND, TICS_A_STEP


@dataclass(frozen=True)
class Saving:
    """Both folders are one run's own, so no run replaces another's files."""

    dagger: Path | None
    videos: Path | None

    @property
    def is_wanted(self) -> bool:
        return bool(self.dagger or self.videos)

    def save(self, episode: Episode, sample: int, steps: list[Step]) -> None:
        name = f"{episode.id}-sample{sample}" if sample else episode.id
        try:
            if self.dagger:
                _write_steps(self.dagger, name, episode, steps)
            if self.videos:
                _write_video(self.videos / f"{name}.gif", steps)
        except OSError as fault:
            raise BadInput(f"cannot save the episode: {fault}") from None


def check_writable(folder: Path) -> None:
    """Before any episode is played, and without making the folder."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise BadInput(f"--dagger-out needs a folder to write in, and {nearest} is not one")


def _write_steps(folder: Path, name: str, episode: Episode, steps: list[Step]) -> None:
    (folder / name).mkdir(parents=True, exist_ok=True)
    lines = []
    for number, step in enumerate(steps):
        frame = f"{name}/{number:03}.png"
        (folder / frame).write_bytes(step.view.png or b"")
        line = {
            "episode": episode.id,
            "step": number,
            "question": episode.question.wire(),
            "text": step.text,
            "frame": frame,
            "teacher_action": step.rule,
            "model_action": step.answer,
            "played_action": step.played,
        }
        lines.append(json.dumps(line) + "\n")
    # Last, so that every frame that a line names exists.
    (folder / f"{name}.jsonl").write_text("".join(lines))


def _write_video(path: Path, steps: list[Step]) -> None:
    import PIL.Image

    screens = (PIL.Image.open(io.BytesIO(step.view.png or b"")) for step in steps)
    first, *rest = (screen.quantize(method=PIL.Image.Quantize.MAXCOVERAGE) for screen in screens)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A GIF counts in 10 ms, and joins equal frames: a whole number keeps their steps countable.
    step_ms = 10 * round(100 * TICS_A_STEP / TICS_A_SECOND)
    first.save(path, save_all=True, append_images=rest, duration=step_ms, loop=0, optimize=False)
