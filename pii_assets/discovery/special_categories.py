"""Race, religion, health, politics and sexual orientation, in headers and in values."""

import re
from collections.abc import Sequence

from pii_assets.catalogue import words_of
from pii_assets.discovery.formats import share


def _any_word(stems: str) -> re.Pattern[str]:
    """Matches a word that is one of them; `*` stands for any letters."""
    return re.compile(rf"\b(?:{'|'.join(stems.split())})\b".replace("*", "[a-z]*"))


_TOPICS = _any_word("""
    race races racial raza ethni* etni* hispanic latino latinx indigenous aboriginal caste religio*
    faith konfession health medical medication* medicament* illness* disease* diagnos* symptom*
    disabilit* handicap* allerg* alergi* pregnan* smok* tobacco krankheit* *behinder* gesundheit*
    sante maladie* salud enfermedad* discapacidad sexual* lgbt* transgender political criminal
    conviction* felony dietary veteran blood.(?:type|group) trade.union union.member*
""")
_ILLNESSES = _any_word("""
    asthma* asthme asma diabet* cancer* krebs epilep* hypertens* hipertens* depress* anxiety hiv
    adhd autis* bipolar schizo* dementia migrain* obesity covid influenza pneumonia stroke copd
    eczema insomnia dyslexia alzheimer* parkinson* coeliac celiac allerg* pregnan* disorder*
    syndrome disease* infection* fracture tumou?r *itis *osis *emia
""")
_GROUPS = _any_word("""
    caucasian african afro* asian hispanic latin[oax] pacific.islander native.(?:american|hawaiian)
    american.indian alaska.native aboriginal maori [a-z]+racial races
    christian* catholic* katholisch catholique catolic[oa] protestant* evangeli* baptist orthodox
    anglican lutheran methodist mormon muslim* musulman* islam* jewish judaism jud[ie]sch hindu*
    buddhis* sikh* atheis* agnostic konfessionslos
    *sexual gay lesbian queer democrat* republican
""")
# Beside those, these are answers to the same question; alone they are colours or fillers.
_BESIDE_GROUPS = _any_word("white black mixed native straight independent other none not")


def names_a_special_category(words: Sequence[str]) -> bool:
    text = " ".join(words)
    return bool(_TOPICS.search(text) or _ILLNESSES.search(text))


def special_category_in(values: Sequence[str]) -> str | None:
    texts = [" ".join(words_of(value)) for value in values if len(value) < 100]
    if 2 * len(texts) < len(values):
        return None
    if share(_ILLNESSES.search, texts) >= 0.3:
        return "values like illnesses"
    answers = share(lambda text: _GROUPS.search(text) or _BESIDE_GROUPS.search(text), texts)
    if answers >= 0.6 and share(_GROUPS.search, texts) >= 0.15:
        return "values like races, beliefs or orientations"
    return None
