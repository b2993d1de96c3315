"""How servers word the errors that mean more than their status says."""

import re

_PROMPT = r"(prompt|inputs?|messages?|conversation|request|state|sequence|text)"
_WINDOW = (
    r"(context\b|max_model_len|max_seq_len|(model|sequence|prompt|input)('s)? (length|limit)"
    r"|token limit|\d+[- ]tokens?\b|(input|prompt) tokens)"
)
_OVER = r"(exceed(s|ed|ing)?|over|longer than|more than|larger than|too (long|large) for)"

TOO_LONG = re.compile(
    "|".join(
        (
            r"exceed_context_size_error|max_tokens_exceeded|max_prompt_tokens_exceeded",
            r"context[_ ](length|window)[_ ](is |was |has been )?exceed|context[_ ]overflow",
            r"context length|input token count|maximum (prompt|input|sequence) length",
            rf"\b{_OVER} ([\w'-]+ ){{0,4}}{_WINDOW}",
            rf"\b{_PROMPT}'?( (length|tokens?))?[ _]((is|are)[ _])?too[ _]long",
            rf"\b{_PROMPT} (length|tokens?( count)?)\b.{{0,30}} (exceeds?|must be (<|less))",
            r"too many (input |prompt )?tokens|token limit (is |was )?exceeded",
            r"reduce the length|range of input length|`inputs` (tokens \+|must have less than)",
            r"token indices sequence length|input is too large to process",
        )
    ),
    re.IGNORECASE,
)
# These speak of too many tokens as well, and are no fact about the model.
ALLOWANCE = re.compile(
    r"rate[ _-]?limit|per (minute|hour|day|month)|\bTP[MD]\b|quota|credits|please wait"
    r"|out of memory",
    re.IGNORECASE,
)
NO_IMAGES = re.compile(
    r"image(s|_url)?( inputs?)? (is|are) (not|only) supported|not a multimodal model"
    r"|(not support|no endpoints found that support) (image|vision|multimodal)|at most 0 image",
    re.IGNORECASE,
)
BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key", re.IGNORECASE)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
