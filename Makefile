PYTHON ?= python3
BIN := .venv/bin
# llama-server, Ollama, and bubblewrap where the system has none, are installed into .tools.
# The second folder has llama-bench.
export PATH := $(PATH):$(CURDIR)/.tools/bin:$(CURDIR)/.tools/llama-server/bin

.PHONY: bench parity test lint perf sandbox llama-server ollama chromium

bench: .venv/.core sandbox
	$(BIN)/pytest suites/ --backend=mock $(ARGS)

# The tests start thousands of processes, which should not each compile the source. With two
# workers on two cores, a thread that spins while it waits takes the other worker's time.
test: .venv/.dev sandbox llama-server ollama chromium
	$(BIN)/python -m compileall -q src/benchproof backends fixtures graders suites
	OMP_WAIT_POLICY=passive $(BIN)/pytest selftest -rs -p xdist -n 2 --dist=loadfile $(ARGS)

parity: .venv/.dev
	$(BIN)/pytest suites/ --cases=suites/parity/parity.jsonl \
		--model=HuggingFaceTB/SmolLM2-135M-Instruct --device=cpu --dtype=float32 \
		--baseline=suites/parity/smollm2.baseline.jsonl $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" sh scripts/lint-imports
	$(BIN)/mypy

perf: .venv/.dev .peers/.ready sandbox llama-server
	$(BIN)/python -m selftest.perf $(ARGS)

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	touch $@

# The reference results were made with this torch.
.venv/.dev: .venv/.core
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev,doom,hf,lm-eval,math,onnx]'
	touch $@

.peers/.ready:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet torch==2.13.0
	.peers/bin/pip install --quiet 'lm-eval[hf,api]==0.4.13' human-eval==1.0.3 llama-benchy==0.4.0 \
		sentence-transformers==6.3.0
	touch $@

sandbox:
	@sh scripts/install-program bwrap bubblewrap bubblewrap

llama-server:
	@sh scripts/install-program llama-server llama.cpp

ollama:
	@sh scripts/install-program ollama 'ollama=0.24=cpu*'

chromium:
	@sh scripts/install-program chromium '' chromium
