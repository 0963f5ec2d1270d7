"""Which claims only repeat others, and which of those a store can do without.

A store passes its claims, then the last sighting of each (with `repeats` set), then the new claims, with ids rising
in that order. It keeps all but the unneeded repeats, and every repeat moves its claim's last sighting forward.
"""

from collections.abc import Sequence

from .runs import Span
from .story import Report, Story, reports_by_source
from .types import FOREVER, Claim, Repeat

# The claims of a report that are kept all or none: some of them alone would read as a report without the others.
Company = dict[Span, Claim]


def repeats(claims: Sequence[Claim]) -> dict[int, Repeat]:
    """Each repeat among one slot's claims, by id. Leaving out all that are not needed changes no answer."""
    found: dict[int, Repeat] = {}
    if len(claims) > 1 and len({claim.fact for claim in claims}) < len(claims):
        for reports in reports_by_source(claims):
            story, sieve = Story(), _Sieve()
            read = [story.read(report) for report in reports]
            for report in read:
                sieve.sift(report)
            for report in read:
                for claim, span in report.said:
                    if claim is not span.claim:
                        found[claim.id] = Repeat(span.claim.id, claim.id in sieve.kept)
    return found


class _Sieve:
    """Finds the claims of one source that its story cannot do without."""

    def __init__(self) -> None:
        self.kept: set[int] = set()
        self._confidence: dict[Span, int] = {}
        self._newest = 0  # the latest arrival among the claims kept so far
        self._unkept: dict[Span, Company] = {}
        self._backfilled = False  # a past period has arrived since the source last spoke of the present
        self._tangled = False  # the source has sent blanks, or values side by side
        self._resent: set[Span] = set()

    def sift(self, report: Report) -> None:
        keep = {claim.id for claim in report.decisive}
        for claim, span in report.said:
            best = self._confidence.get(span, -1)
            if claim.confidence > best or self._arrived_first(claim, span):
                keep.add(claim.id)
                self._confidence[span] = max(claim.confidence, best)
        present = self._allow_for_suppressions(report, keep)
        company = _company(report, present)
        if company and (keep or _arrived_in_parts(report, company)):
            keep.update(claim.id for claim in company.values())
        if self._unkept:
            self._keep_broken_companies(report)
        if keep:
            self.kept |= keep
            self._newest = max(self._newest, *[c.repeats or c.id for c in report.claims if c.id in keep])
        elif company:
            self._unkept.update(dict.fromkeys(company, company))

    def _allow_for_suppressions(self, report: Report, keep: set[int]) -> list[Span]:
        """A suppression retells the story, and a repeat can then be news: keeps the first of each kind that could.

        Returns the spans that might stand at the report's instant in some retelling.
        """
        opened = [span for claim, span in report.said if claim is span.claim]
        if opened or report.decisive:
            self._tangled = self._tangled or _is_tangled(report)
            self._backfilled = self._backfilled or any(span.start < report.at for span in opened)
            self._resent = set()
        # Without its interruption a run starts earlier, and a backfilled period may then close it.
        if self._backfilled and report.current:
            self._backfilled = False
            keep.update(report.spans[span].id for span in report.current)
        if not self._tangled:
            return report.current
        # A closed value may be revived, and re-sending it then closes the values that stood beside it.
        present = [span for span in report.spans if span.start <= report.at < (span.claim.valid_to or FOREVER)]
        if len(present) > len(report.current) and self._resent != set(present):
            self._resent = set(present)
            keep.update(report.spans[span].id for span in present)
        return present

    def _arrived_first(self, claim: Claim, span: Span) -> bool:
        """Whether the claim may have been news when it arrived, so that a decision can rest on it alone."""
        first = span.claim.repeats or span.claim.id
        return claim.repeats < first if claim.repeats else claim.id < max(first, self._newest)

    def _keep_broken_companies(self, report: Report) -> None:
        """Moving only some of a company's last sightings forward would leave half a report behind."""
        earlier = {id(company): company for span in report.spans if (company := self._unkept.pop(span, None))}
        for company in earlier.values():
            if not company.keys() <= report.spans.keys():
                self.kept.update(claim.id for claim in company.values())


def _is_tangled(report: Report) -> bool:
    """Whether the report has a blank, or two values for one instant."""
    facts = {span.start: span.fact for span in report.spans}
    return len({span.fact for span in report.current}) > 1 or any(
        span.fact is None or span.fact != facts[span.start] for span in report.spans
    )


def _company(report: Report, present: list[Span]) -> Company:
    if len(report.spans) == 1:
        return {}
    side_by_side = present if len({span.fact for span in present}) > 1 else []
    company = {span: report.spans[span] for span in report.scheduling + side_by_side}
    return company if len(company) > 1 else {}


def _arrived_in_parts(report: Report, company: Company) -> bool:
    """Whether the report completes one of which a store may already hold a part."""
    seen = {span for claim, span in report.said if claim.repeats and span in company}
    return 0 < len(seen) < len(company)
