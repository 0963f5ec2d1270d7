"""Which claims only repeat others, and which of those a store can do without."""

from collections.abc import Sequence

from .runs import Span
from .story import Report, Story, reports_by_source
from .types import Claim, Repeat


def repeats(claims: Sequence[Claim]) -> dict[int, Repeat]:
    """Each repeat among one slot's claims, by id. Leaving out all that are not needed changes no answer."""
    found: dict[int, Repeat] = {}
    if len(claims) > 1:
        for reports in reports_by_source(claims):
            story = Story()
            read = [story.read(report) for report in reports]
            kept = _kept(read)
            for report in read:
                for claim, span in report.said:
                    if claim is not span.claim:
                        found[claim.id] = Repeat(span.claim.id, claim.id in kept)
    return found


def _kept(reports: list[Report]) -> set[int]:
    """The claims of one source that its story cannot do without."""
    kept: set[int] = set()
    confidence: dict[Span, int] = {}
    last_company: dict[Span, dict[Span, Claim]] = {}
    newest = 0
    for report in reports:
        keep = {claim.id for claim in report.decisive}
        for claim, span in report.said:
            if claim.confidence > confidence.get(span, -1) or _arrived_first(claim, span, newest):
                keep.add(claim.id)
                confidence[span] = max(claim.confidence, confidence.get(span, -1))
        company = _company(report)
        if company and (keep or _arrived_in_parts(report, company)):
            keep.update(claim.id for claim in company.values())
        # A store remembers one sighting of each claim. Moving on only some would leave half a report behind.
        earlier = {id(last): last for span in report.spans if (last := last_company.pop(span, None))}
        for last in earlier.values():
            if not last.keys() <= report.spans.keys():
                kept.update(claim.id for claim in last.values())
        if keep:
            kept |= keep
            newest = max(newest, *(claim.repeats or claim.id for claim in report.claims if claim.id in keep))
        elif company:
            last_company.update(dict.fromkeys(company, company))
    return kept


def _arrived_first(claim: Claim, span: Span, newest: int) -> bool:
    """Whether the claim may have been news when it arrived, so that a decision can rest on it alone."""
    first = span.claim.repeats or span.claim.id
    if claim.repeats:
        return claim.repeats < first and claim.repeats != span.claim.id
    return claim.id < max(first, newest)


def _company(report: Report) -> dict[Span, Claim]:
    """The claims that are kept all or none: some of them alone would read as a report without the others."""
    spans = report.scheduling
    if len({span.fact for span in report.current}) > 1:
        spans = spans + report.current
    company = {span: report.spans[span] for span in spans}
    return company if len(company) > 1 else {}


def _arrived_in_parts(report: Report, company: dict[Span, Claim]) -> bool:
    """Whether the report completes one of which a store may already hold a part."""
    seen = {span for claim, span in report.said if claim.repeats}
    return bool(seen) and not company.keys() <= seen
