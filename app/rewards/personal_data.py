from app.rewards import ledger


def export(user_id: int) -> dict[str, object]:
    return {
        "rewards": [
            {
                "kind": reward.kind,
                "percent": reward.percent,
                "grantedAt": reward.granted_at,
                "status": reward.status,
                "spentOnInvoicesOf": reward.invoice_dates,
                "withdrawalReason": reward.withdrawal_reason,
            }
            for reward in ledger.standings(user_id)
        ]
    }


def erase(user_id: int) -> None:
    """The ledger names nobody and stays whole. What was never spent is closed off."""
    ledger.withdraw_all(user_id, "The account was deleted.")
