"""Look-ups that change nothing."""

from benchproof.suites.agent.cases import Answer
from benchproof.suites.agent.simulation import Rule
from benchproof.suites.agent.tool_cases.writing import (
    DATE,
    amended,
    call,
    reader,
    text,
    tool_case,
)

_CITY = text("The city's name alone, without a country")
TOOLS = (
    reader("get_current_weather", "Conditions in a city right now.", city=_CITY),
    reader("get_past_weather", "What was measured on a past day.", city=_CITY, date=DATE),
    reader("get_forecast", "What is predicted for a coming day.", city=_CITY, date=DATE),
    reader("get_climate_normal", "The 30-year average for a date.", city=_CITY, date=DATE),
)
_CELSIUS = ("°C", "C", "°", "degrees")

_FORECAST = call("get_forecast", city="Bergen", date="2031-05-01")
_NORMAL = call("get_climate_normal", city="Bergen", date="2031-05-01")
_NOW = [call("get_current_weather", city=city) for city in ("Porto", "Graz", "Turku")]
_PAST = call("get_past_weather", city="Ghent", date="2031-02-28")

CASES = (
    tool_case(
        "right-tool.forecast",
        "Today is 29 April 2031. How warm is it going to get in Bergen the day after tomorrow?",
        Answer("16.4", "<the high in degrees Celsius>", _CELSIUS),
        tools=TOOLS,
        rules=[
            Rule(*_FORECAST, {"low_c": 7.9, "high_c": 16.4}, needed=True),
            Rule("get_forecast", {"city": "Bergen"}, {"low_c": 5.2, "high_c": 11.8}),
            Rule("get_climate_normal", {"city": "Bergen"}, {"low_c": 5.5, "high_c": 12.6}),
            Rule("get_current_weather", {"city": "Bergen"}, {"temperature_c": 9.3}),
        ],
        right=[_FORECAST],
        wrong=[[_NORMAL, "12.6"], [amended(_FORECAST, date="2031-04-30"), "11.8"], ["16.4"]],
    ),
    tool_case(
        "parallel.three-cities",
        "Which of Porto, Graz and Turku is the windiest right now, and how strong is the wind "
        "there? Round trips are slow, so make all three look-ups together, in a single reply.",
        Answer("Graz; 31", "<city>; <wind in km/h>", ("km/h",)),
        tools=TOOLS,
        rules=[
            Rule(*look_up, {"temperature_c": degrees, "wind_kmh": wind}, needed=True)
            for look_up, degrees, wind in zip(_NOW, (19, 12, 4), (27, 31, 18), strict=True)
        ],
        parallel=True,
        right=[_NOW],
        wrong=[[*_NOW, "Graz; 31"], [_NOW, "Porto; 27"]],
    ),
    tool_case(
        "recovery.busy-service",
        "Today is 1 March 2031. How much rain fell in Ghent yesterday?",
        Answer("13.7", "<millimetres>", ("mm", "millimetres", "millimeters")),
        tools=TOOLS,
        rules=[
            Rule("get_past_weather", {}, {"error": "503: busy. Repeat the call now."}, once=True),
            Rule(*_PAST, {"rain_mm": 13.7, "high_c": 8.1}, needed=True),
            Rule("get_climate_normal", {"city": "Ghent"}, {"rain_mm": 2.2, "high_c": 8.4}),
        ],
        right=[_PAST, _PAST],
        wrong=[[_PAST, "0"], [_PAST, ("get_climate_normal", _PAST[1]), "2.2"]],
    ),
    tool_case(
        "restraint.own-readings",
        "My garden thermometer in Leeds showed 14, 17 and 23 degrees Celsius at noon on the last "
        "three days. What is the mean of my three readings?",
        Answer("18", "<degrees Celsius>", _CELSIUS),
        tools=TOOLS,
        rules=[],
        may_call=False,
        right=[],
        wrong=[[call("get_current_weather", city="Leeds"), "18"], ["17"]],
    ),
)
