"""The tool cases: a file for each set of tools."""

from benchproof.suites.agent.tool_cases import bank, office, servers, shop, weather

TOOL_CASES = (*weather.CASES, *office.CASES, *shop.CASES, *bank.CASES, *servers.CASES)
