"""Generates replies whose prompts are read by the prefix tree, and whose prefixes are kept once."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import torch

from benchproof.backends.hf.generation import Generation, advance
from benchproof.backends.hf.paths import OneAtATime, Tokens, shared_length
from benchproof.backends.hf.routing import Router, is_close, trial_prompts
from benchproof.backends.hf.slots import Piece, Slots
from benchproof.backends.hf.tree import PrefixTree, States

_MAX_ROWS = {"cpu": 64, "cuda": 256, "mps": 64}
# Every row meets all of the pool, so a piece pays only if one row in so many has it.
_ROWS_PER_SHARER = {"cpu": 8, "cuda": 128, "mps": 32}
# The tokens that a piece must save.
_LEAST_SAVING = 128
# Slots grow by this many tokens. Most replies end long before their limit.
_ROOM = 128


@dataclass(frozen=True)
class _Turn:
    """A finished row, kept for its conversation's next turn. `states` begin at `start`."""

    tokens: Tokens
    prompt_length: int
    start: int
    states: States


class SharingDecoder:
    def __init__(self, router: Router, end_tokens: set[int], cache_tokens: int) -> None:
        self._router = router
        self._end_tokens = end_tokens
        self._cache_tokens = cache_tokens
        self._device = router.model.device.type
        # The tree, a slot and a kept turn may each hold a row at one time.
        self._longest = min(router.longest_prompt(), cache_tokens // 3)
        self._turns: list[_Turn] = []
        self._start([])

    @torch.inference_mode()
    def is_exact(self) -> bool:
        """Whether rows with and without a piece go on as each alone would, also once one left."""
        model = self._router.model
        if not isinstance(self._router.path, PrefixTree):
            return False
        short, long, other = trial_prompts(model)
        prompts, trunk = [short, long[::-1], other], [Piece(0, shared_length(short, other))]
        tree, slots = PrefixTree(model), Slots(model)
        slots.resize(len(prompts), len(long) + 2)
        try:
            list(tree.run(prompts, [1] * len(prompts), len(long) * len(prompts)))
            for index, pieces in enumerate([trunk, [], trunk]):
                slots.add(pieces, len(prompts[index]), partial(tree.states, index))
            slots.step(long[:3])
            slots.remove(0)
            found = slots.step(long[3:5]).float()
        except Exception:
            # An architecture refuses an attention that is not its own in many ways.
            return False
        whole = [(*other, long[2], long[3]), (*prompts[1], long[1], long[4])]
        expected = torch.cat([logits for _, logits in OneAtATime(model).run(whole, [1, 1], 0)])
        return is_close(found, expected.float(), model)

    def run(self, rows: Sequence[Generation]) -> Iterator[list[Generation]]:
        """After each step, the rows that it finished. Those that get too long stay unfinished."""
        self._start([row for row in rows if row.length <= self._longest])
        try:
            while self._waiting or self._live:
                yield self._step()
        finally:
            self._clear()

    def _clear(self) -> None:
        self._slots = Slots(self._router.model)
        self._live: list[Generation] = []
        self._earlier: dict[Generation, _Turn] = {}

    def _start(self, rows: list[Generation]) -> None:
        self._clear()
        rows = sorted(rows, key=lambda row: row.prompt)
        mean_length = sum(row.length for row in rows) / len(rows) if rows else 1
        at_once = min(len(rows), _MAX_ROWS[self._device], self._cache_tokens / mean_length)
        self._pieces = _shared_pieces(rows, at_once / _ROWS_PER_SHARER[self._device])
        # Rows with the same pieces follow one another, and among them rows of like length.
        self._waiting = deque(
            sorted(rows, key=lambda row: (row.prompt[: self._start_of(row)], row.length))
        )
        turns, self._turns = self._turns, []
        for turn in turns:
            self._match(turn, rows)

    def _match(self, turn: _Turn, rows: list[Generation]) -> None:
        """A template may rewrite a reply, so a next turn need only have half of the prompt."""
        place = bisect_left(rows, turn.tokens, key=lambda row: row.prompt)
        near = {
            r: shared_length(r.prompt, turn.tokens) for r in rows[max(place - 1, 0) : place + 1]
        }
        for row in sorted(near, key=near.__getitem__, reverse=True):
            if near[row] > (turn.start + turn.prompt_length) / 2 and row not in self._earlier:
                self._earlier[row] = turn
                return

    @torch.inference_mode()
    def _step(self) -> list[Generation]:
        if admitted := self._admit():
            self._read(admitted)
        else:
            self._make_room()
            logits = self._slots.step([row.reply[-1] for row in self._live])
            self._advance(self._live, logits)
        finished = [row for row in self._live if row.is_done]
        for index, row in reversed(list(enumerate(self._live))):
            if row.is_done:
                self._keep_turn(row, index)
            if row.is_done or row.length > self._longest:
                self._remove(index)
        return finished

    def _admit(self) -> list[Generation]:
        """Reading costs a pass however few are read, so an eighth of the places must be free."""
        rows, count = list(self._live), len(self._live)
        while len(rows) - count < len(self._waiting) and len(rows) < _MAX_ROWS[self._device]:
            row = self._waiting[len(rows) - count]
            if rows and len(rows) >= self._places_for([*rows, row]):
                break
            rows.append(row)
        if len(rows) - count < min(len(self._waiting), len(rows) / 8) or len(rows) == count:
            return []
        admitted = [self._waiting.popleft() for _ in rows[count:]]
        places, width = self._slots.shape
        if len(rows) > places or max(map(self._own_length, admitted)) > width:
            self._resize(rows)
        return admitted

    def _make_room(self) -> None:
        """Rows for which the memory no longer suffices wait, and are then read again."""
        if max(map(self._own_length, self._live)) > self._slots.shape[1]:
            while len(self._live) > max(self._places_for(self._live), 1):
                self._waiting.appendleft(self._live[-1])
                self._remove(len(self._live) - 1)
            self._resize(self._live)

    def _resize(self, rows: list[Generation]) -> None:
        places = min(self._places_for(rows), len(rows) + len(self._waiting))
        self._slots.resize(max(places, len(rows)), self._width_for(rows))

    def _places_for(self, rows: list[Generation]) -> int:
        pieces = {piece for row in rows for piece in self._pieces[row]}
        free = self._cache_tokens - self._kept_tokens - sum(p.stop - p.start for p in pieces)
        return min(free // self._width_for(rows), _MAX_ROWS[self._device])

    def _width_for(self, rows: list[Generation]) -> int:
        return max(self._own_length(row) + min(row.limit - len(row.reply), _ROOM) for row in rows)

    def _read(self, rows: list[Generation]) -> None:
        tree = self._router.path
        assert isinstance(tree, PrefixTree)
        fresh = [row for row in rows if row not in self._earlier]
        for group in [*([row] for row in rows if row in self._earlier), *filter(None, [fresh])]:
            if turn := self._earlier.pop(group[0], None):
                tree.graft(turn.tokens, turn.start, turn.states, self._router.budget)
            sequences = [(*row.prompt, *row.reply) for row in group]
            for indices, logits in tree.run(sequences, [1] * len(group), self._router.budget):
                for index in indices:
                    self._live.append(row := group[index])
                    self._slots.add(self._pieces[row], row.length, partial(tree.states, index))
                self._advance([group[index] for index in indices], logits)

    def _advance(self, rows: list[Generation], logits: torch.Tensor) -> None:
        # One row's NaN reaches the others through the pool, so no row is blamed here.
        if not logits.amax(dim=-1).isfinite().all():
            raise FloatingPointError
        advance(rows, logits, self._end_tokens)

    def _keep_turn(self, row: Generation, index: int) -> None:
        """Most first turns have no second, so they get less of the memory."""
        allowed = self._cache_tokens * {"never": 0, "maybe": 1 / 8, "likely": 1 / 2}[row.goes_on]
        if self._kept_tokens + self._own_length(row) <= allowed:
            tokens, states = (*row.prompt, *row.reply[:-1]), self._slots.own_states(index)
            self._turns.append(_Turn(tokens, len(row.prompt), self._start_of(row), states))

    def _remove(self, index: int) -> None:
        self._slots.remove(index)
        self._live[index] = self._live[-1]
        self._live.pop()

    @property
    def _kept_tokens(self) -> int:
        turns = [*self._turns, *self._earlier.values()]
        return sum(len(turn.tokens) - turn.start for turn in turns)

    def _start_of(self, row: Generation) -> int:
        return pieces[-1].stop if (pieces := self._pieces[row]) else 0

    def _own_length(self, row: Generation) -> int:
        return row.length - self._start_of(row)


def _shared_pieces(rows: list[Generation], fewest: float) -> dict[Generation, list[Piece]]:
    """For each of the sorted rows, the pieces with which its prompt begins."""
    pieces: dict[Generation, list[Piece]] = {row: [] for row in rows}
    groups = [(rows, 0)]
    while groups:
        group, start = groups.pop()
        if len(group) < max(fewest, 2):
            continue
        stop = shared_length(group[0].prompt, group[-1].prompt)
        if (stop - start) * (len(group) - 1) >= _LEAST_SAVING:
            piece, start = Piece(start, stop), stop
            for row in group:
                pieces[row].append(piece)
        branches = groupby(group, key=lambda row: row.prompt[stop : stop + 1])
        groups += [(list(members), start) for token, members in branches if token]
    return pieces
