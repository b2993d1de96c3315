"""The fidelity suite at full size, on real quantisations of SmolLM2. Nothing here is timed."""

import re
import shutil
import struct
from itertools import pairwise

from benchproof.core.predictions import PredictionRequest
from benchproof.records.bundle import Bundle
from benchproof.suites.fidelity.cases import REPLY_TOKENS
from benchproof.suites.fidelity.distance import held_gap
from benchproof.suites.fidelity.figures import Gaps
from benchproof.suites.fidelity.measuring import LISTED
from benchproof.suites.fidelity.reference import Answer
from benchproof.suites.speed import prose
from selftest.backends.openai.chat_server import run
from selftest.gguf_model import SMOL, llama_server, smol_gguf
from selftest.perf.harness import BENCHPROOF, target, timed

QUANTISATIONS = ("Q8_0", "Q4_K_M", "Q2_K")
FIDELITY = [*BENCHPROOF, "run", "--suite=fidelity"]
# llama-perplexity scores a chunk's second half but for one token, which here is the reply.
PROMPT_TOKENS = REPLY_TOKENS + 2
PROMPTS, RERUNS = 16, 20


def metrics_in(folder):
    manifests = (bundle.manifest() for bundle in Bundle.all_in(folder))
    return [manifest.suites["fidelity"].metrics for manifest in manifests]


def in_order(folder, rounds):
    reference, one_slot = folder / "f16.reference.jsonl", "--concurrency=1"
    saving = [f"--save-reference={reference}", "--long-prompts=0", f"--limit={PROMPTS}"]
    timed([*FIDELITY, f"--model={smol_gguf('F16')}", *saving, one_slot], folder)
    found = [metrics_in(folder / "results")[0]["kl_noise"]]
    print(f"\n{PROMPTS} shipped prompts against F16, whose own noise is kl {found[0].value:.2g}")
    for name in QUANTISATIONS:
        held = [f"--reference={reference}", f"--results-dir={name}", one_slot]
        timed([*FIDELITY, f"--model={smol_gguf(name)}", *held], folder)
        [own] = metrics_in(folder / name)
        found.append(kl := own["kl"])
        print(
            f"  {name:<8}kl {kl.value:.3g} ({kl.low:.3g} to {kl.high:.3g}), p99 "
            f"{own['kl_p99'].value:.2g}, same top token {own['top_token_agreement'].value:.1%}: "
            f"{own['verdict'].facts['name']} {own['verdict'].facts['causes']}",
            flush=True,
        )
    overlaps = sum(better.high >= worse.low for better, worse in pairwise(found))
    return [
        target("intervals that overlap or are out of order", overlaps, at_most=0),
        target("the reference's MB", reference.stat().st_size / 1e6, at_most=1),
    ]


def against_llama_perplexity(folder, rounds):
    answers, text = _whole_chunks()
    (folder / "text").write_text(text)
    tokens = [token for answer in answers for token in answer.context + answer.tokens]
    size = PROMPT_TOKENS + REPLY_TOKENS
    theirs = [shutil.which("llama-perplexity"), "-t", 1, "-c", size, "-b", size, "--no-escape"]
    # From 32 tokens on a batch goes to BLAS, which does not round activations as decoding does.
    theirs += ["-ub", PROMPT_TOKENS + 1, "--kl-divergence-base", "logits"]
    timed([*theirs, "-m", smol_gguf("F16"), "-f", "text"], folder)
    with (folder / "logits").open("rb") as logits:
        read = struct.unpack(f"<20x{len(tokens)}i", logits.read(20 + 4 * len(tokens)))
    print(f"\n{len(answers)} replies of F16, against llama-perplexity on the same tokens")
    verdicts = [target("tokens that differ", sum(map(int.__ne__, read, tokens)), at_most=0)]
    held = [PredictionRequest("-", REPLY_TOKENS, LISTED, a.context, a.tokens) for a in answers]
    for name in QUANTISATIONS:
        output = timed([*theirs, "-m", smol_gguf(name), "--kl-divergence"], folder).output
        whole = float(re.search(r"Mean\s+KLD:\s+(\S+)", output)[1])
        pairs = zip(answers, _predicted(name, held), strict=True)
        ours = Gaps([(a.text, held_gap(a.predictions(), given)) for a, given in pairs]).kl().value
        print(f"  {name}: {ours:.4g} against {whole:.4g}")
        verdicts.append(target("  share off", abs(ours / whole - 1), at_most=0.2))
    return verdicts


def _predicted(quantisation, requests):
    with llama_server("-c", "256", "--parallel", "1", model=smol_gguf(quantisation)) as url:
        return run(url, *requests)[1:]


def _whole_chunks():
    """F16's answers to raw prose, and a text that is tokenised into exactly those."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(SMOL, "tokenizer.json"))
    passages = (" " + "".join(prose.passage(1000 * n, 80)) for n in range(PROMPTS))
    prompts = [tokenizer.decode(tokenizer.encode(each).ids[:PROMPT_TOKENS]) for each in passages]
    written = _predicted("F16", [PredictionRequest(p, REPLY_TOKENS, LISTED) for p in prompts])
    answers, text, tokens = [], "", []
    for prompt, answer in zip(prompts, map(Answer.of, prompts, written), strict=True):
        own = [*answer.context, *answer.tokens]
        is_whole = len(own) == PROMPT_TOKENS + REPLY_TOKENS and not answer.has_ended
        if is_whole and tokenizer.encode(text + prompt + answer.text).ids == tokens + own:
            answers, text, tokens = [*answers, answer], text + prompt + answer.text, tokens + own
    # It drops a file's last line end, and leaves out a chunk that is not full.
    return answers, f"{text} The end."


def reruns(folder, rounds):
    """Q8_0 rounds its activations, so it is noisy. The slots hold other prompts each time."""
    with llama_server("-c", "1024", "--parallel", "3") as url:
        asking = [*FIDELITY, f"--base-url={url}"]
        timed([*asking, "--save-reference=own", "--long-prompts=0", "--limit=4"], folder)
        for seed in range(RERUNS):
            sample = ["--limit=1", f"--seed={seed}", "--results-dir=again"]
            timed([*asking, "--reference=own", *sample], folder)
    same = sum(metrics["verdict"].value == 0 for metrics in metrics_in(folder / "again"))
    return [target(f"of {RERUNS} reruns, those that read the same", same, at_least=RERUNS)]
