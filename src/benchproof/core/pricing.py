from benchproof.records.pricing import PRICES, cost_of, machine_hours  # noqa: F401
