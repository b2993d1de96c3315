"""How a metric is written. Its unit decides, and never its name."""


def written(value: float | None, unit: str = "number", fixed: str = "") -> str:
    """For a column, `fixed` gives plain numbers one format, and shares one decimal."""
    if value is None:
        return "-" if fixed else "\N{EN DASH}"
    if unit == "share":
        # One miss in ten thousand is not 100.0%.
        rounds_to_an_end = 0 < value < 0.0005 or 0.9995 <= value < 1
        return f"{value:.3%}" if rounds_to_an_end and not fixed else f"{value:.1%}"
    if fixed or abs(value) >= 1000:
        return format(value, fixed or ",.0f")
    return f"{round(value, 2):g}" if unit == "count" else f"{value:.4g}"
