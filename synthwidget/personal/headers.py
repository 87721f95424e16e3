"""What a column's header says that it is about."""

import re
from collections.abc import Hashable
from typing import Literal

Topic = Literal[
    "person",
    "person name",
    "name",
    "address",
    "contact",
    "login",
    "plate",
    "person key",
    "key",
    "serial",
    "code",
    "thing",
    "attribute",
    "quantity",
]

# Under these, a name or a long number is a product's, a firm's or a place's.
OF_THINGS = ("thing", "code", "key", "serial")

# The noun that ends a header decides: a city_manager is a person, and a customer_city is not.
_NOUNS: dict[Topic, str] = {
    "person": """
        person people individual patient customer client employee staff worker manager supervisor boss director owner
        author editor writer reviewer physician doctor dr surgeon nurse clinician therapist dentist gp practitioner
        pharmacist teacher tutor instructor professor lecturer advisor adviser student pupil member user guest
        passenger driver pilot captain agent rep representative salesperson salesman seller buyer cashier clerk
        officer inspector investigator technician engineer analyst consultant assignee applicant candidate
        participant respondent interviewer contact recipient sender payee payer holder cardholder policyholder
        beneficiary borrower tenant landlord resident donor volunteer subscriber judge lawyer attorney defendant
        plaintiff victim suspect witness inmate player athlete coach referee parent mother father spouse husband wife
        child guardian kin carer caregiver by kunde mitarbeiter cliente
    """,
    "person name": "surname forename nickname vorname nachname prenom apellido cognome sobrenome achternaam voornaam",
    "name": "nom nombre nome naam",
    "address": "address addr street adresse anschrift strasse direccion indirizzo endereco adres",
    "contact": """
        email mail phone telephone tel mobile cell cellphone fax msisdn telefon telefono ssn sin nino nhs mrn passport
        iban card creditcard ip imei cpf bsn pesel dni aadhaar licence license npi
    """,
    "login": "login logon handle alias gamertag uname benutzername",
    "plate": "plate numberplate registration rego vrm kennzeichen immatriculation matricula targa kenteken",
    "key": "id uuid guid identifier",
    "serial": "key no nr num number ref reference account acct serial ticket invoice",
    "code": "code zip zipcode postcode postal postalcode plz pincode fips naics sic isco icd sku upc ean isbn ndc",
    # These often bear the names of people, or are written like them.
    "thing": """
        product item article brand make model manufacturer maker company firm business employer supplier vendor
        merchant organisation organization agency bank store shop restaurant hotel airline carrier team club opponent
        school college university hospital clinic facility city town village county district borough neighborhood
        neighbourhood municipality state province region country nation continent island place location site area
        station airport port origin destination park stadium venue river lake species genus breed variety animal pet
        drug medication disease diagnosis title job occupation profession film movie book song album game font storm
        hurricane ship vessel car vehicle project course campaign color colour language version
    """,
    "attribute": """
        type kind class workclass category group status level grade rank tier segment plan role position department
        sex gender race ethnicity religion nationality education relationship industry sector method mode channel
        reason result outcome treatment condition season weekday
    """,
    "quantity": """
        amount total sum count value price cost fee revenue sale income salary wage pay paid earning profit balance
        budget spend spending expenditure asset debt cap gdp gnp population pop volume size byte weight distance
        length score view time timestamp ts date day month year epoch at created updated usd eur gbp
    """,
}
_TOPICS = {noun: topic for topic, nouns in _NOUNS.items() for noun in nouns.split()}
_PARTS_OF_NAMES = {
    "first",
    "last",
    "full",
    "given",
    "family",
    "middle",
    "maiden",
    "sur",
    "f",
    "l",
    "legal",
    "display",
    "screen",
    "nick",
}
_NUMBER_WORDS = {"no", "nr", "num", "number"}
_PERSONAL_NUMBER = re.compile(r"\b(social security|(national|tax) (id|identity|insurance)|bank account)( \w+)?$")


def header_words(name: Hashable) -> list[str]:
    """A header's words in lower case, however they are joined."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))]


def topic_of(name: Hashable) -> Topic | None:
    """The topic of a header, or None if it gives no sign."""
    words = header_words(name)
    if _PERSONAL_NUMBER.search(" ".join(words)):
        return "contact"
    if words[:1] in (["id"], ["name"]):
        words = [*words[1:], words[0]]
    if words[-1:] == ["line"]:
        words.pop()
    if not words:
        return None
    # Two words may be written as one.
    if words[-1] not in _TOPICS and (joined := re.fullmatch(r"(.+)(name|id|code)", words[-1])):
        known = joined[2] != "id" or joined[1] in _TOPICS or joined[1] in ("order", "record")
        if not known:
            # As likely a word such as "lipid", so the values must bear it out.
            return "serial"
        words[-1:] = joined.groups()
    *before, last = words
    owner = _noun(before[-1]) if before else None
    if last in ("name", "names"):
        return "name" if not before else "person name" if owner == "person" or before[-1] in _PARTS_OF_NAMES else owner
    topic = _noun(last)
    if owner == "contact" and (topic in ("key", "address") or last in _NUMBER_WORDS):
        return "contact"
    if owner == "plate" and last in _NUMBER_WORDS:
        return owner
    if owner == "login" and topic == "key":
        return "person key"
    if topic == "key" and (not before or owner == "person" or before[-1] == "subject"):
        return "person key"
    return "key" if last in _NUMBER_WORDS and before[-1:] == ["id"] else topic


def _noun(word: str) -> Topic | None:
    return _TOPICS.get(word) or _TOPICS.get(word.removesuffix("s"))
