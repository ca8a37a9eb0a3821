"""The whole audit: the ledger against Stripe, and each source of rewards against the ledger."""

import json
from collections import Counter

from app.contributions import audit as month_audit
from app.core import clock, facts
from app.core.alerts import alert
from app.core.database import db
from app.referrals import audit as referral_audit
from app.rewards import audit as ledger_audit

FINDINGS = "audit-findings"
KEPT = 200

CHECKS = [ledger_audit.audit_problems, month_audit.audit_problems, referral_audit.audit_problems]


def find_problems() -> list[str]:
    """Run every check, and keep what was found for the console."""
    problems = [problem for check in CHECKS for problem in check()]
    findings = {"at": clock.now().isoformat(), "count": len(problems), "problems": problems[:KEPT]}
    facts.write(FINDINGS, json.dumps(findings))
    db.session.commit()
    return problems


def run_and_alert() -> Counter[str]:
    if problems := find_problems():
        alert("audit", f"The audit found {len(problems)} problem(s). The first: {problems[0]}")
        db.session.commit()
    return Counter(problems=len(problems))
