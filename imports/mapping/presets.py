"""First drafts of a mapping for common exports. Users choose their columns, so none is a fixed schema."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from claims.values import ValueType
from imports.mapping.model import CLAIM_ROWS, Filter, Mapping, Rollup, Subject
from imports.mapping.survey import Survey, plain_name

_SALESFORCE_ID = r"[A-Za-z0-9]{12}(?:[A-Z0-5]{3})?"
_PRICE_ID = r"(?:price|plan|prod)_\w+"
_ACCOUNT_IDS = "accountid accountid(18) companyid organizationid customerid"
_ACCOUNT_NAMES = "accountname companyname organization organizationname company"
_EMAILS = "email emailaddress contactemail workemail"
_PERSON_IDS = "contactid personid intercomid userid"


class System(NamedTuple):
    name: str = ""
    prefix: str = ""  # for a system whose ids are plain numbers, which another's may equal


class Draft(NamedTuple):
    preset: str
    mapping: Mapping
    notes: tuple[str, ...] = ()  # what was assumed, for a person to check


def draft_mapping(survey: Survey) -> Draft:
    system = _find_system(survey)
    shapes: list[Callable[[Survey, System], Draft | None]] = [
        _claims,
        _history,
        _subscriptions,
        _tickets,
        _deals,
        _people,
    ]
    draft = next(filter(None, (shape(survey, system) for shape in shapes)), None) or _accounts(survey, system)
    mapping = replace(draft.mapping, blank=("#N/A", "-")) if system.name == "Zendesk" else draft.mapping
    preset = f"{system.name} {draft.preset}" if system.name and mapping.shape != "claims" else draft.preset.capitalize()
    return Draft(preset, mapping, draft.notes)


def _find_system(survey: Survey) -> System:
    first, headers = survey.first, survey.table.header
    ids = [first(name) for name in ("id", "accountid", "contactid", "customerid")]
    if first("systemmodstamp datatype") or any(survey.looks_like(h, f"(?:00[136Q]|500){_SALESFORCE_ID}") for h in ids):
        return System("Salesforce")
    if any(survey.looks_like(header, r"(?:cus|sub)_\w+") for header in ids) or "Created (UTC)" in headers:
        return System("Stripe")
    if first("recordid sourcetype fivetransynced hsobjectid") or any(h.startswith("properties.") for h in headers):
        return System("HubSpot", "hubspot")
    if first("signedup intercomid monthlyspend") and first("email"):
        return System("Intercom", "intercom")
    if first("requesteremail requester domainnames") or any(header.endswith("[list]") for header in headers):
        return System("Zendesk", "zendesk")
    return System()


def _claims(survey: Survey, system: System) -> Draft | None:
    complete = all(survey.first(name) for name in ("subject", "predicate", "value"))
    return Draft("one claim a row", CLAIM_ROWS) if complete else None


def _history(survey: Survey, system: System) -> Draft | None:
    first = survey.first
    field, value = first("field field/event fieldname property name"), first("newvalue new value")
    time = first("createddate editdate timestamp changedat date")
    key = first(f"{_ACCOUNT_IDS} {_PERSON_IDS} parentid recordid id key symbol")
    if not (field and value and time and key):
        return None
    values = survey.field_values(field, value)
    of_people = plain_name(key) in _PERSON_IDS.split() or {"firstname", "jobtitle"} & set(map(plain_name, values))
    kind = "person" if of_people else "account"
    fields = survey.recognise(kind, values)
    guesses = {} if fields else {name: survey.guess(name, some) for name, some in values.items()}
    if not (fields or guesses):
        return None
    mapping = Mapping(
        shape="history",
        kind=kind,
        key=key,
        prefix=system.prefix,
        predicate=field,
        value=value,
        observed_at=time,
        valid_from=time,
        fields=fields or {name: guess.predicate for name, guess in guesses.items()},
        predicates={guess.predicate: (guess.type, False) for guess in guesses.values()},
        # A changed lookup comes twice: once with names, and once with ids.
        filters=_filter(first("datatype"), without=("EntityId",)),
    )
    return Draft("field history", mapping)


def _subscriptions(survey: Survey, system: System) -> Draft | None:
    first = survey.first
    key, amount = first("customerid customer"), first("amount")
    quantity, interval = first("quantity"), first("interval billinginterval")
    period_end = first("currentperiodend")
    if not (key and amount and (quantity or interval or period_end)):
        return None
    rollups = [
        Rollup(
            predicate="arr",
            take="arr",
            column=amount,
            quantity=quantity,
            interval=interval,
            interval_count=first("intervalcount"),
            every="" if interval else "month",
        )
    ]
    time, plan = first("created startdate start") or period_end, first("planname productname plan product")
    if time and plan and not survey.looks_like(plan, _PRICE_ID):
        rollups.append(Rollup(predicate="plan", take="latest", column=plan, by=time))
    if period_end and interval:
        # The end of a month's billing is no renewal.
        yearly = _filter(interval, only=("year", "yearly", "annual"))
        rollups.append(
            Rollup(predicate="renewal_date", take="latest", column=period_end, by=period_end, filters=yearly)
        )
    mapping = Mapping(
        kind="account",
        key=key,
        record=first("id subscriptionid"),
        currency=first("currency"),
        columns=_named(first("customername name"), "name"),
        match=_account_match(survey, key, first("customeremail email")),
        filters=_filter(first("status"), only=("active", "past_due", "past due")),
        rollups=tuple(rollups),
    )
    notes = ["ARR is amount times quantity, for a year, over the subscriptions that are active or past due."]
    notes += [] if interval else ["No column says how often the amounts are billed, so they are taken as monthly."]
    return Draft("subscriptions", mapping, tuple(notes))


def _tickets(survey: Survey, system: System) -> Draft | None:
    first = survey.first
    name = first(_ACCOUNT_NAMES)
    key, status = first(_ACCOUNT_IDS) or name, first("status ticketstatus")
    if not (key and status and first("requesteremail requester requesterid ticketid casenumber subject")):
        return None
    mapping = Mapping(
        kind="account",
        key=key,
        prefix=system.prefix,
        record=first("id ticketid casenumber"),
        columns=_named(name, "name"),
        match=_account_match(survey, key, first("requesteremail")),
        filters=(*_filter(key, without=("",)), *_filter(status, without=("solved", "closed", "resolved", "deleted"))),
        rollups=(Rollup(predicate="open_tickets", take="count"),),
    )
    return Draft("tickets", mapping, ("A ticket is open unless it is solved, closed, resolved or deleted.",))


def _deals(survey: Survey, system: System) -> Draft | None:
    first = survey.first
    key, stage = (
        first(f"{_ACCOUNT_IDS} primaryassociatedcompanyid associatedcompanyid"),
        first("stagename dealstage stage"),
    )
    if not (key and stage and first("amount")):
        return None
    won = _filter(first("iswon"), only=("true", "1")) or _filter(stage, only=("Closed Won", "closedwon"))
    still_open = _filter(first("isclosed"), without=("true", "1")) or _filter(
        stage, without=("Closed Won", "Closed Lost", "closedwon", "closedlost")
    )
    mapping = Mapping(
        kind="account",
        key=key,
        prefix=system.prefix,
        record=first("id opportunityid recordid"),
        currency=first("currencyisocode currency"),
        filters=_not_deleted(survey),
        rollups=(
            Rollup(predicate="won_amount", take="sum", column=first("amount"), filters=won),
            Rollup(predicate="open_opportunities", take="count", filters=still_open),
        ),
        predicates={"won_amount": (ValueType.MONEY, False), "open_opportunities": (ValueType.NUMBER, False)},
    )
    return Draft("opportunities", mapping, ("Won amounts are added up for each account. They are not taken as ARR.",))


def _people(survey: Survey, system: System) -> Draft | None:
    key = survey.first_complete(f"{_PERSON_IDS} recordid id {_EMAILS}")
    if not key or not _is_about_people(survey, system):
        return None
    names, email = (survey.first("firstname"), survey.first("lastname")), survey.first(_EMAILS)
    columns = survey.recognise("person", survey.values)
    joined: dict[str, tuple[str, ...]] = {"name": names} if all(names) and "name" not in columns.values() else {}
    account = _employer(survey, system, columns)
    if not (columns or joined or account):
        return None
    monthly = _monthly(survey, account.columns) if account else {}
    mapping = Mapping(
        kind="person",
        key=key,
        prefix="" if key == email else system.prefix,
        columns=columns,
        joined=joined,
        match=_named(email, "email"),
        account=account and replace(account, columns=account.columns | monthly),
        monthly=tuple(monthly),
        filters=_not_deleted(survey),
    )
    return Draft("people", mapping, _monthly_notes(monthly))


def _is_about_people(survey: Survey, system: System) -> bool:
    first = survey.first
    if first(f"{_PERSON_IDS} lastname fullname") or survey.looks_like(first("id"), f"00[3Q]{_SALESFORCE_ID}"):
        return True
    if system.name == "Stripe" or not first(_EMAILS):
        return False
    if system.name == "Intercom" or first("title jobtitle") or (first("name") and first(_ACCOUNT_NAMES)):
        return True
    of_accounts = set(survey.recognise("account", survey.values).values()) - {"name", "phone", "note"}
    return not (of_accounts or first(f"{_ACCOUNT_IDS} {_ACCOUNT_NAMES}"))


def _employer(survey: Survey, system: System, taken: dict[str, str]) -> Subject | None:
    key = survey.first(f"primaryassociatedcompanyid associatedcompanyid {_ACCOUNT_IDS}")
    # A CRM brings its accounts in a file of their own, with better evidence than a contact's address.
    from_crm = key and system.name in ("Salesforce", "HubSpot")
    if not (key := key or survey.first(_ACCOUNT_NAMES)):
        return None
    rest = {header: values for header, values in survey.values.items() if header not in taken}
    columns = survey.recognise("account", rest)
    if from_crm:
        # There, an owner or a plan on the row may be the contact's own, and a company's name what they typed in a form.
        columns = {header: name for header, name in columns.items() if plain_name(header).startswith("account")}
    match = {} if from_crm else _account_match(survey, key, survey.first(_EMAILS))
    return Subject(key=key, prefix=system.prefix, columns=columns, match=match)


def _accounts(survey: Survey, system: System) -> Draft:
    columns = survey.recognise("account", survey.values)
    columns = {h: name for h, name in columns.items() if not (name == "plan" and survey.looks_like(h, _PRICE_ID))}
    unique = [header for header in survey.table.header if survey.is_unique(header)]
    key = survey.first(f"{_ACCOUNT_IDS} id recordid key symbol")
    notes = () if key else ("No column is called an id. Check that the chosen one will never change for an account.",)
    key = key or next((h for h in unique if re.search(r"id$|number$", plain_name(h))), "")
    key = key or next((h for h in columns if columns[h] == "name"), "") or [*unique, *survey.table.header][0]
    monthly = _monthly(survey, columns)
    # With nothing recognised, offer every column as a new kind of fact.
    others = [h for h in survey.values if h != key and survey.table.header.count(h) == 1] or [key]
    guesses = {} if columns or monthly else {header: survey.guess(header, survey.values[header]) for header in others}
    new = {guess.predicate: (header, guess.type) for header, guess in guesses.items()}
    mapping = Mapping(
        kind="account",
        key=key,
        prefix=system.prefix,
        currency=survey.first("currencyisocode currency") if "arr" in (columns | monthly).values() else "",
        columns=columns | monthly | {header: predicate for predicate, (header, _) in new.items()},
        predicates={predicate: (value_type, False) for predicate, (_, value_type) in new.items()},
        match=_account_match(survey, key, survey.first("email billingemail")),
        monthly=tuple(monthly),
        filters=_not_deleted(survey),
    )
    return Draft("accounts", mapping, notes + _monthly_notes(monthly))


def _account_match(survey: Survey, key: str, email: str) -> dict[str, str]:
    """Other systems' ids first, then the company's own site, and an address only for want of one."""
    match = {}
    for header in survey.values:
        name = plain_name(header)
        if header == key:
            continue
        if re.match(r"hubspot(?:company)?id$", name):
            match[header] = "id:hubspot"
        elif re.match(r"(?:salesforce|sfdc|sf)(?:account)?id$|stripe(?:customer)?id$", name) or (
            name in ("crmid", "externalid") and survey.looks_like(header, f"001{_SALESFORCE_ID}")
        ):
            match[header] = "id"
    sites = [header for header, name in survey.recognise("account", survey.values).items() if name == "domain"]
    return match | dict.fromkeys(sites or filter(None, [email]), "domain")


def _monthly(survey: Survey, columns: dict[str, str]) -> dict[str, str]:
    return {} if "arr" in columns.values() else _named(survey.first("mrr monthlyspend monthlyrecurringrevenue"), "arr")


def _monthly_notes(monthly: dict[str, str]) -> tuple[str, ...]:
    return tuple(f'ARR is twelve times "{header}".' for header in monthly)


def _not_deleted(survey: Survey) -> tuple[Filter, ...]:
    return _filter(survey.first("isdeleted"), without=("true", "1"))


def _filter(header: str, **values: Any) -> tuple[Filter, ...]:
    return (Filter(column=header, **values),) if header else ()


def _named(header: str, meaning: str) -> dict[str, str]:
    return {header: meaning} if header else {}
