"""What a rule finds at one moment, and which of its alerts are silenced."""

import logging
from dataclasses import dataclass

from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.situation import Finding, Situation
from fleet.domain.scopes import EACH_NODESET
from fleet.store.models import Alert, Rule, Silence

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judgement:
    _rule: Rule
    findings: dict[str, Finding]
    """By subject."""
    _whole_silences: list[Silence]
    _partly_silenced: set[str]
    """The clusters with a silenced node set."""
    _regardless: dict[str, Finding]
    """What is found even without those node sets."""

    def is_of(self, rule: Rule) -> bool:
        """False if the rule has been edited since."""
        columns = (field.attname for field in Rule._meta.concrete_fields)
        return all(getattr(rule, name) == getattr(self._rule, name) for name in columns)

    def silences(self, alert: Alert, situation: Situation) -> bool:
        if alert.cluster in self._partly_silenced:
            finding = self.findings.get(alert.subject)
            # While it is false or unknown, nothing tells whose nodes brought it about.
            holds = finding is not None and finding.holds
            if (alert.subject not in self._regardless) if holds else alert.silenced:
                return True
        return any(
            situation.in_scope(s, alert.project, alert.cluster) for s in self._whole_silences
        )


def judge(rule: Rule, in_force: list[Silence], situation: Situation) -> Judgement | None:
    """None if the check itself broke, which leaves the rule's alerts as they are."""
    silences = [silence for silence in in_force if silence.rule_id in (None, rule.pk)]
    whole = [silence for silence in silences if silence.nodeset in ("", EACH_NODESET)]
    try:
        hidden = {
            (cluster.name, silence.nodeset)
            for silence in silences
            if silence not in whole
            for cluster in situation.clusters(silence)
        }
        findings = _findings(rule, situation)
        regardless = _findings(rule, situation.without(hidden)) if hidden else findings
    except Exception:
        logger.exception("A rule could not be checked", extra={"rule": rule.name})
        return None
    return Judgement(rule, findings, whole, {cluster for cluster, _ in hidden}, regardless)


def _findings(rule: Rule, situation: Situation) -> dict[str, Finding]:
    found = [
        finding
        for finding in CONDITIONS[rule.condition].check(rule, situation)
        if situation.in_scope(rule, finding.project, finding.cluster)
    ]
    # Where two findings share a subject, true outweighs unknown.
    return {each.subject: each for each in sorted(found, key=lambda each: bool(each.holds))}
