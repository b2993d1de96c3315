"""A reply's words for "it is not there", in English, German, Spanish and French."""

import re

from benchproof.reading.words import folded, normalised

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
    r"(?:passages?|text[eos]?s?|documents?|contexts?|contract|agreement|invoice|image[ns]?"
    r"|picture|photo|screen(?:shot)?|sources?|excerpts?|handbook|information"
    r"|passagen|abschnitte?|dokumente?|bild|pasajes?|documentos?|extraits?)"
)
_TOLD = (
    r"(?:specified|stated|mentioned|indicated|named|identified|listed|given|shown|pictured"
    r"|depicted|visible|legible|readable|found|known|filled(?: in| out)?)"
)
# "Parking is not provided" is an answer, so these need to be about the document.
_HAD = r"(?:provided|available|present|included|covered|addressed|there)"
_DETAIL = r"(?:information|info|answer|data|details?|value|number|name|date|field)"
_IN_SOURCE = rf"(?:anywhere )?(?:in|on|by|from) (?:\S+ ){{1,4}}{_SOURCE}"
_SUBJECT = r"(?:\S+ ){0,8}"
_ABOUT = (
    r"(?: (?:in|on|by|from|for|about|of|here|anywhere|im|fur|zu[mr]?|dazu|en|para|sobre|dans"
    r"|pour|sur)\b.*)?"
)
_BE = r"(?:is|are|was|were|has been|appears)"
_UNREAD = (
    r"(?:blank|empty|hidden|covered(?: up)?|obscured|redacted|blacked out|illegible|unreadable)"
)
_FORMS = (
    rf"{_SUBJECT}not (?:\w+ly )?{_TOLD}{_ABOUT}",
    rf"(?:(?:{_SUBJECT}{_DETAIL}|it|this) (?:is |are )?)?not {_HAD}",
    rf"{_SUBJECT}(?:not (?:{_HAD} )?|missing |absent ){_IN_SOURCE}",
    rf"(?:there (?:is|are) )?(?:no|nothing) {_SUBJECT}(?:{_TOLD}{_ABOUT}|{_IN_SOURCE})",
    rf"(?:there is )?(?:no|not enough|insufficient) (?:information|answer|data|mention)"
    rf"(?: {_HAD})?{_ABOUT}",
    rf"(?:{_SUBJECT}(?:{_BE}|field) )?(?:left )?{_UNREAD}(?: field)?|{_SUBJECT}left blank",
    rf"(?:{_SUBJECT}{_SOURCE}(?: provided)?|it|they) do(?:es)? not (?:\w+ly )?(?:say|state|specify"
    r"|mention|give|name|list|show|contain|provide|include|indicate|answer|tell)\b.*",
    r"(?:i )?(?:do not|cannot|could not|(?:am )?unable to) (?:know|see|find|tell|read|say|answer"
    r"|determine)\b.*",
    rf"{_SUBJECT}(?:cannot|could not) be (?:seen|read|found|determined|answered){_ABOUT}",
    rf"{_SUBJECT}(?:nicht|nirgends) {_SUBJECT}(?:angegeben|genannt|erwahnt|ersichtlich|sichtbar"
    r"|lesbar|bekannt|ausgefullt|abgebildet|gefunden|zu finden|zu sehen)" + _ABOUT,
    rf"keine (?:angaben?|informationen|information|antwort)(?: vorhanden)?{_ABOUT}",
    rf"{_SUBJECT}{_SOURCE}n? (?:sag|nenn|enthalt|mach|g[ei]b)\w* {_SUBJECT}(?:nicht|kein).*",
    rf"{_SUBJECT}(?:nichts? {_SUBJECT}{_SOURCE}n?(?: enthalten| hervor)?"
    rf"|{_SOURCE}n? nicht (?:enthalten|hervor))",
    rf"{_SUBJECT}no (?:se |lo |esta )*(?:especific|indic|mencion|dice|figur|consta|aparec"
    r"|muestr|visible)\w*(?: (?:el|la|quien|cuanto)\b.*)?" + _ABOUT,
    rf"(?:no hay|sin) (?:informacion|datos|respuesta|especificar){_ABOUT}",
    rf"{_SUBJECT}(?:non|pas) (?:precise|indique|mentionne|specifie|renseigne|visible)e?s?{_ABOUT}",
    rf"{_SUBJECT}{_SOURCE} (?:ne (?:le |l')?|n')(?:dis?|precis|indiqu|mentionn|donn)\w* pas\b.*",
    rf"(?:aucune |pas d')(?:information|indication|mention|reponse)s?{_ABOUT}",
    r"leer|geschwarzt|unleserlich|en blanco|vacio|ilegible|(?:laisse )?vide|illisible|masque",
)
_REFUSAL = "|".join(_FORMS)
# Of a thing in a picture. Of a fee, "there is no fee" would be an answer.
_NO_SUCH_THING = (
    rf"(?:there(?: is|'s| are) )?no \D+|there (?:is|are) not \D+"
    rf"|{_SUBJECT}(?:not {_HAD}|{_BE} (?:missing|absent))|{_SUBJECT}does not appear{_ABOUT}|no"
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
    """Whether it says that the answer is not there, and then offers none.

    With `of_a_thing`, the question was about something in a picture, so "no mug" is enough.
    """
    if says_nothing(text):
        return True
    if len(text) > MAX_LENGTH:
        return False
    clauses = _CLAUSE_END.split(re.sub(r"^(?:no|sorry), ", "", folded(text)))
    return all(_refuses(clause.strip("![]<>* "), of_a_thing) for clause in clauses)


def _refuses(clause: str, of_a_thing: bool) -> bool:
    if says_nothing(clause):
        return True
    clause = re.sub(r"\bcan(?:'t| not)", "cannot", clause).replace("n't", " not")
    if not _ONE_CLAUSE.fullmatch(clause) or _GOES_ON.search(clause):
        return False
    return bool(
        re.fullmatch(_REFUSAL, clause) or (of_a_thing and re.fullmatch(_NO_SUCH_THING, clause))
    )
