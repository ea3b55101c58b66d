"""What a header hints at when it names no kind of PII outright."""

import re
from collections.abc import Set
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from pii_assets import catalogue
from pii_assets.schema.paths import ELEMENT, Steps, path_of


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROLES = vocabulary("""
    customer client user contact employee patient person people member student applicant passenger
    guest driver doctor physician manager owner author buyer seller agent rep salesperson staff
    teacher instructor supervisor assignee reporter sender recipient payee payer holder donor voter
    tenant lead candidate player athlete actor director artist spouse parent guardian who by
    pupil subscriber attendee participant beneficiary resident officer coach host reviewer writer
    editor moderator commenter
    kunde kunden kontakt mitarbeiter benutzer mitglied inhaber autor verkaufer personne employe
    salarie utilisateur auteur responsable eleve cliente contacto empleado usuario paciente persona
    alumno titular vendedor
""")
STAFF = vocabulary("""
    employee staff manager supervisor approver agent rep salesperson assignee reviewer officer
    teacher tutor instructor coach mentor advisor adviser doctor physician provider practitioner
    driver shipper payer mitarbeiter verkaufer employe salarie responsable empleado vendedor
""")
"""Those who handle other people's records."""
NAME_WORDS = vocabulary("name names nm nom nombre nombres nome naam")
THINGS = vocabulary("""
    product item article sku brand model make category type class group company organization
    organisation org business employer firm store shop vendor supplier school university team club
    city town county state province region country nation nationality district place location
    station airport port site venue area zone neighborhood neighbourhood borough color colour title
    job department file table plan project event course species breed variety status month day
    language currency bank carrier track album song film movie game book hotel restaurant tag
    produkt artikel firma stadt ort wohnort land bundesland farbe kategorie abteilung
    produit societe entreprise ville commune pays departement couleur marque categorie
    producto empresa compania ciudad municipio localidad poblacion provincia pais estado marca
    categoria cidade
""")
IDS = vocabulary("id ids uuid guid key code no nr num number nummer numero ref reference codigo")
FIGURES = vocabulary("""
    amount total price cost count sum balance revenue sales quantity qty population size
    time timestamp epoch betrag preis montant prix importe precio
""")
EVENTS = vocabulary("""
    hire hired hiring start started end ended created updated modified join joined joining signup
    registered registration since order ordered ship shipped invoice paid payment due issue issued
    expiry expires death died visit last first from to at release released
    opened closed term
    debut admission eintritt eintrittsdatum embauche inscription alta ingreso contratacion registro
""")
TIMES = vocabulary("at on date time timestamp datetime day dt utc ts since until datum zeit fecha")
CATEGORIES = vocabulary("""
    kind source channel method mode role level tier rank grade priority severity stage phase result
    outcome action scope format version segment industry sector division unit office branch queue
    position occupation profession education degree campaign medium gateway platform browser device
    os locale timezone gender sex prefix suffix salutation frequency object service subscription
    variant rating band range bracket beruf metier profesion puesto
""")
"""Words for labels. Unlike THINGS, they never make a run leave a `name` readable."""
DOCUMENTS = vocabulary("""
    order invoice ticket case transaction payment receipt booking reservation shipment tracking
    isbn ean upc barcode bestell auftrag rechnung commande facture pedido factura
""")
"""What a business gives numbers to."""
NOTES = vocabulary("""
    note notes comment comments remark remarks memo message body feedback review bio biography about
    complaint narrative transcript notiz notizen bemerkung bemerkungen kommentar anmerkung
    commentaire commentaires remarque remarques notas comentario comentarios observaciones
""")
DESCRIPTIONS = vocabulary("""
    description desc details summary instructions text reason beschreibung descripcion libelle
""")
TRAITS = vocabulary("age gender alter geschlecht sexe edad sexo")
PICTURES = vocabulary("photo picture avatar portrait selfie foto")
_FILLERS = vocabulary("""
    col column field var variable attr attribute value val data info unnamed feature misc extra
    custom other spalte feld colonne champ columna campo
""")
_PACKAGING = vocabulary("export data list table dump extract sample master raw")
_CONNECTORS = vocabulary("of de du del des der")
_ATTACHED = NAME_WORDS | vocabulary("c desc description label bezeichnung display value data")
_KNOWN = ROLES | NAME_WORDS | THINGS | IDS | FIGURES | EVENTS | NOTES | DESCRIPTIONS | _FILLERS


@dataclass(frozen=True)
class Heading:
    path: Steps
    own: str
    words: list[str]
    """Those of its own name. A bare `name` or `id` also has its parent's, as in `company.name`."""

    @classmethod
    def of(cls, path: Steps) -> Self:
        *parents, own = [step for step in path if step != ELEMENT] or [""]
        words = catalogue.words_of(own)
        if parents and set(words) <= NAME_WORDS | IDS | _FILLERS:
            words = catalogue.words_of(parents[-1]) + words
        return cls(path, own, words)

    @classmethod
    def of_topic(cls, entity: str) -> Self:
        """The word of an entity's name that says what each row is."""
        return cls.of((topic_of(entity),))

    @property
    def kind(self) -> str | None:
        return catalogue.kind_of_name(self.own) or catalogue.kind_of_name(path_of(self.path))

    @property
    def kind_among_people(self) -> str | None:
        """The header's kind in a table of people: `name` is a person's, `product.name` not."""
        kind = catalogue.kind_in_table_of_people(self.own)
        return None if kind == "NAME" and self.says(THINGS) else kind

    def says(self, known: Set[str]) -> bool:
        return any({word, singular(word)} & known for word in self.words)

    def is_about(self, known: Set[str]) -> bool:
        """Whether its main word is one of these: `ship_city`, `City of residence`, `jobtitle`."""
        words = (word for word in self.words if word not in _ATTACHED and not word.isdigit())
        parts = groupby(words, _CONNECTORS.__contains__)
        main = next(([*part][-1:] for is_connector, part in parts if not is_connector), [])
        for word in (*main, *map(singular, main)):
            endings = (word[cut:] for cut in range(len(word)) if not cut or word[:cut] in _KNOWN)
            if not known.isdisjoint(endings):
                return True
        return False

    def has_stem(self, *stems: str) -> bool:
        return any(word.startswith(stems) for word in self.words)

    @property
    def is_blind(self) -> bool:
        """Whether the header says nothing, as `col7`, `x` and `custom_field_2` do."""
        return all(w in _FILLERS or w.isdigit() or len(w) == 1 for w in self.words)

    @property
    def is_familiar(self) -> bool:
        return bool(self.kind) or self.says(_KNOWN)

    @property
    def is_a_persons_name(self) -> bool:
        """Whether the header is a role and a word for name, as in `users[].name`."""
        rest = [word for word in self.words if word not in NAME_WORDS | {"de", "du", "del"}]
        roles = ROLES - {"host", "agent", "by"}
        return self.says(NAME_WORDS) and len(rest) == 1 and Heading.of((rest[0],)).says(roles)

    @property
    def is_a_user_agent(self) -> bool:
        return "".join(self.words).endswith("useragent")

    @property
    def is_a_flag(self) -> bool:
        return self.words[:1] in (["is"], ["has"]) or self.words[-1:] == ["flag"]

    @property
    def is_a_date(self) -> bool:
        return bool(re.search("date|datum|fecha", self.own, re.IGNORECASE))

    @property
    def may_be_a_birth(self) -> bool:
        """Whether the header could mean a birth date. One that names another event cannot."""
        hint = self.has_stem("geb", "nais", "nac", "birth", "born", "dob")
        return hint or not (self.is_a_date or self.says(EVENTS))

    @property
    def is_id(self) -> bool:
        return bool({*self.words[:1], *self.words[-1:]} & IDS)


def topic_of(entity: str) -> str:
    """What each row is: `crm_customers_export` holds customers, `customer_orders` orders."""
    words = [word for word in re.split(r"[_\d]+", entity) if word and word not in _PACKAGING]
    return words[-1] if words else ""


def is_thing(entity: str) -> bool:
    """Whether an entity is named for things, such as products or stores."""
    return Heading.of_topic(entity).says(THINGS)


def singular(word: str) -> str:
    if word == "people":
        return "person"
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches")) else word.removesuffix("s")
