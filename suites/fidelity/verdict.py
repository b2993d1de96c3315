"""The same, drifted or another model: judged against the reference's own noise, with the cause."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

from benchproof.suites.fidelity.facts import TRIAL_TOKENS, Condition, Measured
from benchproof.suites.fidelity.figures import Gaps
from benchproof.suites.fidelity.origin import Origin
from benchproof.suites.fidelity.reference import Trial

SAME, DRIFTED, ANOTHER = VERDICTS = ("the same", "drifted", "another model")
# A distance counts once it is this many times the noise.
_CLEARLY = 3
# Far more KL than there is between two 16-bit copies of one model.
_BEYOND_ROUNDING = 0.05
_FEWEST_OVERRULED = 2
_FEWEST_FOR_COUNTS = 6
_CACHE_TYPE = re.compile(r"(?i)(?:-ct[kv]|\S*cache[-_](?:type[-_][kv]|dtype))[ =]\S+")


class Scale(NamedTuple):
    # Two exact engines round differently by less than this.
    floor: float
    # No usable quantisation lies so far off.
    another: float


_KL, _CHANGED = Scale(1e-4, 0.5), Scale(0.005, 0.35)


class Prompted(NamedTuple):
    id: str
    is_long: bool
    found: Measured


class Cause(NamedTuple):
    name: str
    said: str


@dataclass(frozen=True)
class Evidence:
    prompts: Sequence[Prompted]

    def gaps(self, condition: Condition, is_long: bool | None = None) -> Gaps:
        own = (each for each in self.prompts if is_long in (None, each.is_long))
        return Gaps([(p.id, p.found.gaps[condition]) for p in own if condition in p.found.gaps])

    def noise(self, is_long: bool | None = None) -> Gaps:
        """The reference's gaps under the trial that moved it most."""
        own = [each for each in self.prompts if is_long in (None, each.is_long)]
        trials = (
            Gaps([(p.id, p.found.noise[trial]) for p in own if trial in p.found.noise])
            for trial in get_args(Trial)
        )
        return max(trials, key=self._size)

    @cached_property
    def has_kl(self) -> bool:
        return 2 * sum(bool(gap.kl) for _, gap in self.gaps("alone").each) > len(self.prompts)

    @cached_property
    def limit(self) -> float:
        """The largest distance that is still the same model."""
        return max(self._scale.floor, _CLEARLY * self._size(self.noise()))

    def judge(self) -> tuple[str | None, list[Cause]]:
        """No verdict where nothing was compared, or where noise could hide another model."""
        causes = [*self._of_prompts(), *self._of_sampling(), *self._of_serving()]
        if not causes:
            is_blind = self.limit >= self._scale.another or not self.gaps("alone").agreement().n
            return None if is_blind else SAME, []
        far, names = self._scale.another, dict(causes)
        if self.has_kl and all(each.is_unquantised for each in self._origins):
            far = min(far, max(_BEYOND_ROUNDING, self.limit))
        is_far = "kv cache" not in names and self._exceeds(self._usual, far)
        is_another = "weights" in names and (is_far or self._has_another_width)
        return ANOTHER if is_another else DRIFTED, causes

    def counts_show_another_tokenizer(self) -> bool:
        """Another template adds as much to one prompt as to the next. Another tokenizer cannot."""
        more = self._more_prompt_tokens
        is_uneven = more.total() >= _FEWEST_FOR_COUNTS and 3 * max(more.values()) <= more.total()
        return is_uneven and self._exceeds(self._usual, self.limit)

    def untried(self) -> list[str]:
        """The causes that were not looked for."""
        tried = {
            "long prompts": self.gaps("alone", is_long=True).each,
            "concurrency": self.gaps("batched").each,
            "sampling": self.gaps("plain").each or any(p.found.overruled for p in self.prompts),
        }
        return [name for name, found in tried.items() if not found]

    def shown(self, distance: float) -> str:
        return f"kl {distance:.2g}" if self.has_kl else f"{distance:.1%} of words changed"

    @property
    def _scale(self) -> Scale:
        return _KL if self.has_kl else _CHANGED

    @property
    def _origins(self) -> tuple[Origin, Origin]:
        return self.prompts[0].found.origin, self.prompts[0].found.reference

    @property
    def _has_another_width(self) -> bool:
        return len({each.width for each in self._origins} - {None}) > 1

    @cached_property
    def _usual(self) -> Gaps:
        short = self.gaps("alone", is_long=False)
        return short if short.each else self.gaps("alone")

    @property
    def _more_prompt_tokens(self) -> Counter[int]:
        """Of the prompts with the commonest number of messages, as a template adds to each."""
        [(usual, _)] = Counter(each.found.messages for each in self.prompts).most_common(1)
        counts = (p.found.more_prompt_tokens for p in self.prompts if p.found.messages == usual)
        return Counter(more for more in counts if more is not None)

    def _size(self, gaps: Gaps) -> float:
        if self.has_kl:
            return gaps.kl().value or 0.0
        agreement = gaps.agreement().value
        return 0.0 if agreement is None else 1 - agreement

    def _exceeds(self, gaps: Gaps, limit: float) -> bool:
        return self._size(gaps) > limit if self.has_kl else _changes_exceed(gaps, limit)

    def _of_prompts(self) -> Iterator[Cause]:
        long, limit = self.gaps("alone", is_long=True), self.limit
        if self._exceeds(self._usual, limit):
            yield from self._of_the_model()
        elif self._exceeds(long, max(limit, _CLEARLY * self._size(self.noise(is_long=True)))):
            said = f"only long prompts differ ({self.shown(self._size(long))})"
            yield Cause("long prompts", f"{said}: check the context, its scaling and the window")
        if (own := self.gaps("template")).each and self._exceeds(own, limit):
            how = Counter(each.found.template for each in self.prompts if each.found.template)
            said = f"{len(own.each)} prompts get other tokens ({self.shown(self._size(own))})"
            yield Cause("template", f"{said}: {how.most_common(1)[0][0]}")

    def _of_the_model(self) -> Iterator[Cause]:
        ours, theirs = self._origins
        if self._has_another_width:
            yield Cause("weights", f"its layers are {ours.width} wide, not {theirs.width}")
            return
        if more := next((more for more, _ in self._more_prompt_tokens.most_common(1)), 0):
            said = f"prompts have {abs(more)} tokens {'more' if more > 0 else 'fewer'}"
            yield Cause("template", f"{said}; until that is mended the weights cannot be judged")
            return
        now, then = (_cache_type(each) for each in self._origins)
        if now != then:
            yield Cause("kv cache", f"its type is {now}, and the reference's was {then}")
        if not (sameness := ours.sameness(theirs)):
            yield Cause("weights", "even short prompts differ, asked one at a time")
        elif now == then:
            changes = [
                f"{key} is {ours.setup.get(key, 'none')} and was {theirs.setup.get(key, 'none')}"
                for key in sorted(ours.setup.keys() | theirs.setup.keys())
                if ours.setup.get(key) != theirs.setup.get(key)
            ]
            advice = "check the server's settings, such as the type of its KV cache"
            yield Cause("engine", f"{sameness}; {', '.join(changes) or advice}")

    def _of_sampling(self) -> Iterator[Cause]:
        pairs = [each.found.overruled for each in self.prompts if each.found.overruled]
        theirs, ours = (sum(pair[side] for pair in pairs) for side in (0, 1))
        if max(theirs, ours) >= _FEWEST_OVERRULED + _CLEARLY * min(theirs, ours):
            said = f"at temperature 0 it passed over the likeliest token {ours} times"
            yield Cause("sampling", f"{said}, the reference {theirs}: check the default penalties")
        changed = 1 - (self._usual.agreement().value or 0)
        noise = 1 - (self.noise().agreement().value or 1)
        if _changes_exceed(self.gaps("plain"), max(_CHANGED.floor, _CLEARLY * max(changed, noise))):
            yield Cause("sampling", "replies differ only where the server's defaults are left on")

    def _of_serving(self) -> Iterator[Cause]:
        trials: dict[Trial, tuple[str, str]] = {
            "batched": ("concurrency", "beside other requests"),
            "cached": ("prompt cache", "from the cache"),
        }
        for trial, (name, how) in trials.items():
            tried = [each for each in self.prompts if trial in each.found.gaps]
            alone = Gaps([(p.id, p.found.gaps["alone"].head(TRIAL_TOKENS)) for p in tried])
            if self._exceeds(
                own := self.gaps(trial), max(self.limit, _CLEARLY * self._size(alone))
            ):
                sizes = self.shown(self._size(own)), self.shown(self._size(alone))
                yield Cause(name, f"{sizes[0]} {how}, and {sizes[1]} otherwise")


def _changes_exceed(gaps: Gaps, limit: float) -> bool:
    """Changed words are few and one can be a tie, so the whole interval must lie above."""
    agreement = gaps.agreement()
    return agreement.high is not None and 1 - agreement.high > limit


def _cache_type(origin: Origin) -> str:
    return " ".join(_CACHE_TYPE.findall(origin.setup.get("arguments", ""))) or "the default"
