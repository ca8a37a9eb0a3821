"""The outbox: features queue mail in their own transaction, and a job sends it."""

import logging
import smtplib
import ssl
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from urllib.parse import unquote, urlsplit

from flask import current_app
from sqlalchemy import delete, func, select

from app.core import clock
from app.core.database import db, insert
from app.core.leases import take_first
from app.core.models import Mail
from app.core.pauses import must_break_off
from app.core.prepared import Prepared
from app.core.settings import settings

JOB = "send-mail"
CHUNK = 200
MAX_ATTEMPTS = 12
RETRY = timedelta(minutes=30)

_NEXT_DUE = Prepared(select(func.min(Mail.due_at)))

log = logging.getLogger(__name__)


def queue(
    recipient: str,
    subject: str,
    body: str,
    *,
    user_id: int | None,
    once_key: str | None = None,
    urgent: bool = False,
) -> None:
    """Put a message in the outbox, unless one with this `once_key` has been. The caller commits."""
    statement = insert(Mail).values(
        recipient=recipient,
        subject=" ".join(subject.split()),
        body=body,
        user_id=user_id,
        once_key=once_key,
        urgent=urgent,
        due_at=clock.now(),
    )
    db.session.execute(statement.on_conflict_do_nothing())


def render(template: str, **context: object) -> tuple[str, str]:
    """The subject and body of `mail/<template>.txt`, whose first line is the subject."""
    text = current_app.jinja_env.get_template(f"mail/{template}.txt").render(**context)
    subject, _, body = text.strip().partition("\n")
    return subject, body.strip() + "\n"


def erase(user_id: int) -> None:
    db.session.execute(delete(Mail).where(Mail.user_id == user_id))


def next_due() -> datetime | None:
    """With no mail server, mail stays in the outbox, where local mode shows it."""
    return _NEXT_DUE.value() if settings().smtp_url else None


def send_due() -> Counter[str]:
    outcomes: Counter[str] = Counter()
    if not settings().smtp_url:
        return outcomes
    with _connect() as server:
        while outcomes.total() < CHUNK and not must_break_off(JOB):
            if not (mail := _claim(urgent=True) or _claim(urgent=False)):
                break
            outcomes[_send(server, mail)] += 1
    return outcomes


def _claim(*, urgent: bool) -> Mail | None:
    now = clock.now()
    due = (Mail.urgent == urgent) & (Mail.due_at <= now)
    mail_id = take_first(
        Mail.id, due, [Mail.due_at], due_at=now + RETRY, attempts=Mail.attempts + 1
    )
    return db.session.get(Mail, mail_id) if mail_id else None


def _send(server: smtplib.SMTP, mail: Mail) -> str:
    message = EmailMessage()
    message["From"] = settings().mail_from
    message["To"] = mail.recipient
    message["Subject"] = mail.subject
    message["Date"] = format_datetime(mail.created_at)
    message["Message-ID"] = make_msgid(domain=urlsplit(settings().base_url).hostname)
    message.set_content(mail.body)
    try:
        server.send_message(message)
    except (
        smtplib.SMTPRecipientsRefused,
        smtplib.SMTPResponseException,
        smtplib.SMTPNotSupportedError,
    ) as refusal:
        log.warning("Mail %d was refused: %s", mail.id, type(refusal).__name__)
        if mail.attempts < MAX_ATTEMPTS:
            return "postponed"
        outcome = "abandoned"
    else:
        mail.sent_at = clock.now()
        outcome = "sent"
    # A body may hold a link that resets a password.
    mail.due_at, mail.body = None, ""
    db.session.commit()
    return outcome


@contextmanager
def _connect() -> Iterator[smtplib.SMTP]:
    url = urlsplit(settings().smtp_url)
    host, tls = url.hostname or "", ssl.create_default_context()
    with (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=20, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 587, timeout=20)
    ) as server:
        if url.username:
            if url.scheme != "smtps":
                server.starttls(context=tls)
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
