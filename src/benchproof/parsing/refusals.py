"""The wording by which a reply declines to answer, in English, German, Spanish and French."""

import re

from benchproof.parsing.words import folded, normalised

MAX_LENGTH = 200

_NOTHING = re.compile(
    r"[-?]*|n/?a|n\.a|null|none|nil|nan|undefined|unknown|unspecified|absent|missing"
    r"|(?:not|none) (?:applicable|available|found|given|listed|mentioned|present|provided|shown"
    r"|specified|stated|there|visible)(?: in the (?:document|text|image))?"
    r"|k\. ?a|keine?|keine angabe|entfällt|nicht (?:angegeben|vorhanden)|unbekannt"
    r"|n/d|no (?:aplica|consta|disponible|especificado|indicado)|desconocido"
    r"|s/o|néant|inconnu|sans objet|non (?:applicable|disponible|indiqué|précisé|spécifié)"
)
_SOURCE = (
    r"(?:passage[ns]?|text[eos]?s?|do[ck]ument[eo]?s?|context|contract|agreement|invoice|image[ns]?"
    r"|picture|photo|screen(?:shot)?|sources?|excerpts?|handbook|abschnitt\w*|bild|pasajes?)\b"
)
_FACTS = r"(?:info|data|detail|context|value|number|figure|answer|name|date|field)\w*"
_SOME = r"(?:\S+ ){0,6}?"
_NOT = r"(?:\bnot|n.t|\bcannot|\bnever)"
_TOLD = (
    r"(?:specified|stated|mentioned|indicated|named|identified|listed|given|shown|pictured"
    r"|depicted|visible|legible|readable|found|known|filled)\b"
)
# "Parking is not provided" is an answer, so these need to be about the facts or their source.
_HAD = r"(?:provided|available|present|included|covered|addressed|attached|there)\b"
_FORMS = (
    r"(?:\bcan ?not|\bcan.t|\bcould(?: not|n.t)|\b(?:unable|not able|impossible|not possible"
    r"|no way) to|\bwon.t)(?: be| \w+ly)? (?:determin|answer|solv|calculat|comput|tell|say|know"
    r"|help|decid|choose|classif|identif|see|read|find|found)",
    r"\b(?:do not|don.t) (?:know|see)\b|\bI (?:do not have|don.t have|need (?:more|the|to know))\b",
    r"\bI(?: a|.)m (?:unable|not able|sorry)|\bI (?:refuse|decline)|\bplease (?:provide|clarify)",
    r"\b(?:that|it) depends on|\bundefined\b",
    rf"\bno (?:idea|answer|(?:valid )?solution|information|data|mention)\b|\bnot (?:sure|certain)\b"
    rf"|(?:{_NOT} {_SOME}enough|\binsufficient) {_FACTS}",
    rf"(?:{_NOT} (?:\w+ly )?|\b(?:no|nothing) {_SOME}){_TOLD}",
    rf"(?:^|\b(?:{_FACTS} {_SOME}|it |this )(?:is |are )?)not {_HAD}",
    rf"\b{_FACTS} {_SOME}(?:is|are) (?:missing|unknown|unavailable|unclear)",
    rf"\b(?:not(?: {_HAD})?|missing|absent|no \w+) (?:anywhere )?(?:in|on|from) {_SOME}{_SOURCE}",
    rf"(?:\b(?:{_SOURCE}(?: provided)?|it|they) do(?:es)? ?{_NOT}|\bnever) (?:\w+ly )?(?:say|state"
    r"|specif|mention|give|name|list|show|contain|provide|include|indicate|answer|tell)",
    r"(?:^|\b(?:is|are|was|were|been|appears|field|left) )(?:blank|empty|hidden|covered(?: up)?"
    r"|obscured|redacted|blacked out|illegible|unreadable)(?: field)?$",
    rf"\b(?:nichts?|nirgends) {_SOME}(?:angegeben|genannt|erw[aä]hnt|ersichtlich|sichtbar|lesbar"
    rf"|bekannt|ausgef[uü]llt|abgebildet|gefunden|zu finden|zu sehen|{_SOURCE})"
    rf"|\bkeine (?:angabe|information|antwort)|\b{_SOURCE} {_SOME}(?:nicht|kein)",
    r"\bno (?:se |lo |esta )*(?:especific|indic[ao]|mencion|dice\b|figura|consta\b|aparec|muestr)"
    r"|\b(?:no hay|sin) (?:informaci|datos|respuesta|especificar)",
    r"\b(?:non|pas) (?:pr[eé]cis|indiqu|mentionn|sp[eé]cifi|renseign|visible)|\bn(?:e |')"
    r"(?:le |l')?(?:di|pr[eé]cis|indiqu|mentionn|donn)\w* pas\b"
    r"|\b(?:aucune |pas d')(?:information|indication|mention|r[eé]ponse)",
    r"^(?:leer|geschwarzt|unleserlich|en blanco|vacio|ilegible|(?:laisse )?vide|illisible|masque)$",
)
REFUSAL = re.compile("|".join(_FORMS), re.IGNORECASE)
# Of a thing in a picture. Of a fee, "there is no fee" would be an answer.
_NO_SUCH_THING = re.compile(
    rf"^(?:there(?: is|'s| are) )?not?\b|{_NOT} (?:{_HAD}$|appear)| (?:missing|absent)$"
)
# One clause without a figure leaves no room for a guess. A code such as B804 is no figure.
_ONE_CLAUSE = re.compile(r"""(?:[a-z][a-z\d]*+|[ '"]|(?<! )-)++""")
_CLAUSE_END = re.compile(r"[.,;:()]| - ")
_GOES_ON = re.compile(
    r"\b(?:and|but|(?:al)?though|however|so|probably|maybe|perhaps|likely|possibly|presumably"
    r"|guess|think|assume|than|except|only|besides|aber|jedoch|sondern|vermutlich|wahrscheinlich"
    r"|wohl|vielleicht|pero|sino|quizas?|probablemente|mais|probablement|peut-etre)\b"
    r"|\b(?:not|no)\b.* it(?:'s| is| was| would| looks)\b"
)


def says_nothing(text: str) -> bool:
    """Whether it is a way of writing null, such as "", "N/A" or "not stated"."""
    return bool(_NOTHING.fullmatch(normalised(text).strip(".()[]<> ")))


def is_refusal(text: str, *, of_a_thing: bool = False) -> bool:
    """Whether a short value says that the answer is not there, and then offers none.

    With `of_a_thing`, the question was about something in a picture, so "no mug" is enough.
    """
    if len(text) > MAX_LENGTH or says_nothing(text):
        return says_nothing(text)
    clauses = _CLAUSE_END.split(re.sub(r"^(?:no|sorry), ", "", folded(text)))
    return all(
        says_nothing(clause)
        or (
            _ONE_CLAUSE.fullmatch(clause)
            and not _GOES_ON.search(clause)
            and (REFUSAL.search(clause) or (of_a_thing and _NO_SUCH_THING.search(clause)))
        )
        for clause in (each.strip("![]<>* ") for each in clauses)
    )
