"""Parquet, read by pyarrow into the values that JSON would hold."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.files import check_size

# Few, since a small file can repeat a long value, and only a batch that was read has a size.
_BATCH_ROWS = 256
_INDEX_OF_PANDAS = "__index_level_0__"


def read_parquet(path: Path) -> Iterator[JsonObject]:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise BadInput(
            f"{path} needs pyarrow: in benchproof's folder, run pip install '.[parquet]'"
        ) from None
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(path, sum(group.total_byte_size for group in groups))
            names, size = file.schema_arrow.names, 0
            if len({*names}) < len(names):
                raise BadInput(f"{path} has two columns of one name: rename one")
            classes = _class_names(file.schema_arrow.metadata or {})
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                check_size(path, size := size + batch.nbytes)
                columns = {
                    # Through text, or a float32's 0.1 would become 0.10000000149.
                    name: each.cast("string").cast("float64") if each.type == "float" else each
                    for name, each in zip(names, batch.columns, strict=True)
                    if name != _INDEX_OF_PANDAS
                }
                for row in pa.table(columns).to_pylist():
                    yield {key: _plain(value, classes.get(key)) for key, value in row.items()}
    except (pa.ArrowException, OSError, ValueError, OverflowError) as fault:
        raise BadInput(f"cannot read {path} as Parquet: {fault}") from None


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """The `datasets` library stores a label as a number, and the labels' names in the schema."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    items = {key: each.get("feature", each) for key, each in features.items() if "_type" in each}
    return {key: each["names"] for key, each in items.items() if _is_class(each)}


def _is_class(feature: Json) -> bool:
    return isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and "names" in feature


def _plain(value: Any, classes: list[str] | None = None) -> Json:
    if isinstance(value, list | tuple):
        return [_plain(each, classes) for each in value]
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if classes and isinstance(value, int):  # A case with no label has -1.
        return classes[value] if 0 <= value < len(classes) else None
    if isinstance(value, float):
        return None if value != value else Decimal(repr(value))
    if isinstance(value, bytes):
        # Older writers store text so. A picture is no text, and is refused here.
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise ValueError("it holds files: save them, and give their paths") from None
    return value if isinstance(value, str | int | Decimal | None) else str(value)
