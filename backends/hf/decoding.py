"""The passes of an encoder-decoder model: the likelihood of given answers, and free replies."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from benchproof.backends.batching import like_lengths
from benchproof.backends.hf.generation import Generation
from benchproof.backends.hf.paths import NOT_FINITE, Tokens
from benchproof.backends.hf.routing import is_close, trial_prompts
from benchproof.core.errors import CallFailed

# A prompt, and the answers to rate, each with its end token.
Asked = tuple[Tokens, tuple[Tokens, ...]]

# Tokens of prompts and answers in a pass, and in a batch of replies.
_RATED_TOKENS, _PROMPT_TOKENS = 1024, 4096
_MAX_REPLIES = 64
_PACKED_TOKENS = 512


class Decoder:
    def __init__(self, model: Any) -> None:
        self._model, config = model, model.generation_config
        start = config.decoder_start_token_id
        self.start: int = config.bos_token_id if start is None else start
        ends = config.eos_token_id
        self.ends: list[int] = ends if isinstance(ends, list) else [ends]
        forced = config.forced_bos_token_id
        self._opening = [self.start, *([] if forced is None else [forced])]
        self.used: Counter[str] = Counter()
        self._pads = self._packs = False
        short, long, other = trial_prompts(model)
        trial: list[Asked] = [(long, (short[3:], other[2:])), (short[:3], (long[5:], other[4:6]))]
        alone = torch.cat([self._rated([each], packed=False)[0] for each in trial])
        self._pads = self._agrees(trial, alone, packed=False)
        # Only where positions are relative does an answer read the same wherever it stands.
        self._packs = model.config.model_type in ("t5", "mt5", "umt5") and self._agrees(
            trial, alone, packed=True
        )

    def rate(self, asked: Sequence[Asked]) -> Iterator[dict[int, torch.Tensor]]:
        """The log-likelihood of each answer."""
        path = "packed-answers" if self._packs else self._plain_path
        sizes = {i: len(prompt) + sum(map(len, own)) for i, (prompt, own) in enumerate(asked)}
        for members in like_lengths(sizes, _RATED_TOKENS if self._pads else 0):
            self.used[path] += len(members)
            rated = self._rated([asked[index] for index in members], packed=self._packs)
            yield dict(zip(members, rated, strict=True))

    def generate(self, rows: Sequence[Generation]) -> Iterator[list[Generation]]:
        """After each step, the rows that it finished."""
        least = _PROMPT_TOKENS // _MAX_REPLIES
        sizes = {index: len(row.prompt) for index, row in enumerate(rows)}
        sizes = {index: max(sizes[index], least) for index in sorted(sizes, key=sizes.__getitem__)}
        for members in like_lengths(sizes, _PROMPT_TOKENS if self._pads else 0):
            self.used[self._plain_path] += len(members)
            steps = self._steps([rows[index] for index in members])
            # Entered for each step, as the caller's code runs between them.
            while (finished := torch.inference_mode()(next)(steps, None)) is not None:
                yield finished

    @property
    def _plain_path(self) -> str:
        return "padded-batch" if self._pads else "one-at-a-time"

    def _agrees(self, trial: list[Asked], alone: torch.Tensor, *, packed: bool) -> bool:
        try:
            return is_close(torch.cat(self._rated(trial, packed=packed)), alone, self._model)
        except Exception:
            # An architecture refuses a mask that it has no use for in many ways.
            return False

    @torch.inference_mode()
    def _rated(self, asked: Sequence[Asked], *, packed: bool) -> list[torch.Tensor]:
        """Packed, a prompt's answers share a line, so its keys and values are worked out once."""
        states, mask = self._encoded([prompt for prompt, _ in asked])
        lines: list[tuple[int, list[Tokens]]] = []
        for owner, (_, answers) in enumerate(asked):
            for place, answer in enumerate(answers):
                if packed and place and sum(map(len, lines[-1][1])) < _PACKED_TOKENS:
                    lines[-1][1].append(answer)
                else:
                    lines.append((owner, [answer]))
        # Each line also has its prompt's states.
        count = max(8 * _RATED_TOKENS // (states.shape[1] + _PACKED_TOKENS * packed), 1)
        totals = [
            self._totals(lines[i:][:count], states, mask) for i in range(0, len(lines), count)
        ]
        return list(torch.split(torch.cat(totals), [len(answers) for _, answers in asked]))

    def _totals(
        self, lines: list[tuple[int, list[Tokens]]], states: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        owners, every = [owner for owner, _ in lines], [a for _, own in lines for a in own]
        fed, real = self._padded(
            [[t for a in own for t in (self.start, *a[:-1])] for _, own in lines]
        )
        more = {}
        if len(every) > len(lines):
            part, _ = self._padded(
                [[n for n, a in enumerate(own, 1) for _ in a] for _, own in lines]
            )
            sees = (part[:, None, :, None] == part[:, None, None, :]).tril()
            hidden = torch.finfo(states.dtype).min
            more["decoder_attention_mask"] = (~sees).to(states.dtype) * hidden
        logits = self._model(
            encoder_outputs=(states[owners],),
            attention_mask=mask[owners],
            decoder_input_ids=fed,
            use_cache=False,
            **more,
        ).logits
        wanted, _ = self._padded([[token for a in own for token in a] for _, own in lines])
        each = logits.float().log_softmax(dim=-1).gather(-1, wanted[..., None])[..., 0]
        parts = each[real.bool()].cpu().double().split([len(answer) for answer in every])
        return torch.stack([own.sum() for own in parts])

    def _steps(self, rows: list[Generation]) -> Iterator[list[Generation]]:
        states, mask = self._encoded([row.prompt for row in rows])
        fed, cache = [self._opening] * len(rows), None
        while rows:
            output = self._model(
                encoder_outputs=(states,),
                attention_mask=mask,
                decoder_input_ids=torch.tensor(fed, device=states.device),
                cache=cache,
                use_cache=True,
            )
            logits, cache = output.logits[:, -1].float(), output.cache
            for row, own, is_sound in zip(rows, logits, logits.amax(-1).isfinite(), strict=True):
                if not is_sound:
                    row.fault = CallFailed(NOT_FINITE)
                    continue
                row.reply.append(row.choose(own))
                row.has_ended = row.reply[-1] in self.ends and not row.runs_on
                row.times.append(time.perf_counter())
            yield [row for row in rows if row.is_done]
            kept = [index for index, row in enumerate(rows) if not row.is_done]
            if 0 < len(kept) < len(rows):
                states, mask = states[kept], mask[kept]
                cache.reorder_cache(torch.tensor(kept, device=states.device))
            rows = [rows[index] for index in kept]
            fed = [row.reply[-1:] for row in rows]

    def _encoded(self, prompts: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        tokens, mask = self._padded(prompts)
        encoder = self._model.get_encoder()
        return encoder(input_ids=tokens, attention_mask=mask).last_hidden_state, mask

    def _padded(self, lines: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        width, device = max(map(len, lines)), self._model.device
        tokens = [[*line, *[0] * (width - len(line))] for line in lines]
        mask = [[1] * len(line) + [0] * (width - len(line)) for line in lines]
        return torch.tensor(tokens, device=device), torch.tensor(mask, device=device)
