"""Small GGUF files, and a look at the processes that a test started."""

import time
from contextlib import suppress

import gguf
import psutil


def write_gguf(path, context=8192, name="tiny", file_type=gguf.LlamaFileType.MOSTLY_Q4_K_M):
    """A header without tensors: enough to plan a launch, and too little to load."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name(name)
    writer.add_token_list(["a", "é"])
    writer.add_token_scores([0.5, 0.25])
    writer.add_array("nested", [[1, 2], [3]])
    writer.add_context_length(context)
    writer.add_file_type(file_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def family(parent):
    return psutil.Process(parent.pid).children(recursive=True)


def wait_until_gone(processes):
    assert processes
    until(lambda: not any(map(is_alive, processes)))
