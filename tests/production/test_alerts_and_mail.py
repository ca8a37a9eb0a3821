import ssl
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select, update

from app.accounts.users import create_account
from app.core import mail, pauses
from app.core.alerts import alert
from app.core.database import db
from app.core.models import Alert, JobRecord, Mail
from app.rewards.models import LedgerEntry
from jobs import queue, runner, watch
from jobs.schedule import all_jobs
from jobs.status import Status, due_now, ensure_records
from tests.production.conftest import Mailbox


@pytest.fixture
def smtp(mailbox, configure):
    configure(SMTP_URL=mailbox.url, MUNCHABLE_BASE_URL="https://munchable.example")
    return mailbox


def overdue():
    watch.look()
    return {key.split(":")[1] for key in db.session.scalars(select(Alert.once_key))}


def test_the_scheduler_mails_operators_with_redis_and_every_worker_down(deployment, redis, mailbox):
    create_account("operator@example.com", operator=True)
    create_account("someone@example.com")
    deployment.reach_the_present()
    redis.stop()
    deployment.start("scheduler", SMTP_URL=mailbox.url, MUNCHABLE_BASE_URL=deployment.url)
    [message] = deployment.wait(lambda: mailbox.messages, "the alert")
    assert message["To"] == "operator@example.com"
    assert "settle-rewards has been due since" in message.get_content()


def test_ticks_with_no_worker_leave_one_message_for_each_job(app, redis, clock, configure):
    configure(REDIS_URL=redis.url)
    ensure_records()
    clock.advance(days=2)
    for _ in range(20):
        queue.offer(queue.connect(), due_now())
    waiting = [message.args[0] for message in queue.connect().get_jobs()]
    assert waiting == [job.name for job in all_jobs() if job.timed]


def test_a_failed_audit_is_mailed_to_each_operator_once_a_day(buyer, make_user, smtp, clock):
    operators = [make_user(operator=True).email for _ in range(2)]
    buyer.grant(30)
    buyer.subscribe()
    db.session.execute(update(LedgerEntry).values(percent=10))
    for _ in range(2):
        runner.run_now("audit")
        runner.run_due()
    assert [len(smtp.to(operator)) for operator in operators] == [1, 1]
    assert "The audit found 1 problem" in smtp.to(operators[0])[0]["Subject"]
    assert "https://munchable.example/admin" in smtp.to(operators[0])[0].get_content()


def test_an_alert_waits_for_the_first_operator(app, make_user, smtp):
    alert("early", "Raised before anyone could hear it.")
    runner.run_due()
    operator = make_user(operator=True).email
    runner.run_due()
    assert len(smtp.to(operator)) == 1


def test_a_job_is_overdue_after_half_an_hour_and_a_paused_one_after_a_day(app, clock):
    ensure_records()
    pauses.pause("audit")
    clock.set("2027-03-11 04:29")
    assert "settle-rewards" not in overdue()
    clock.set("2027-03-11 04:31")
    assert "settle-rewards" in overdue()
    clock.set("2027-03-11 11:59")
    assert "audit" not in overdue()
    clock.set("2027-03-11 12:01")
    assert "audit" in overdue()


def test_a_long_backlog_is_not_overdue_while_it_moves(clock):
    [job] = [job for job in all_jobs() if job.name == mail.JOB]
    since, record = clock.now - timedelta(hours=3), JobRecord(finished_at=clock.now)
    status = Status(job, record, {"backlog": since})
    assert status.overdue_since is None
    clock.advance(hours=1)
    assert status.overdue_since == record.finished_at


def test_a_reset_link_goes_first_and_leaves_no_copy(client, user, smtp):
    mail.queue("other@example.com", "Crème\r\nBcc: x@example.com", "Brûlée\n.\n£5", user_id=None)
    client.submit("/reset", {"email": user.email})
    runner.run_due()
    reset, other = smtp.messages
    assert "/reset/" in reset.get_content()
    assert (other["Subject"], other["Bcc"]) == ("Crème Bcc: x@example.com", None)
    assert other.get_content().splitlines() == ["Brûlée", ".", "£5"]
    assert set(db.session.scalars(select(Mail.body))) == {""}


def test_mail_outlasts_its_server_and_one_bad_address_holds_up_nobody(app, clock, configure):
    mailbox = Mailbox()
    configure(SMTP_URL=mailbox.url)
    for address in ("nobody@example.com", "somebody@example.com"):
        mail.queue(address, "Hello", "Hello", user_id=None)
    runner.run_due()
    assert "ConnectionRefusedError" in db.session.get(JobRecord, mail.JOB).error
    with mailbox.open():
        clock.advance(minutes=5)
        runner.run_due()
        assert [message["To"] for message in mailbox.messages] == ["somebody@example.com"]
        for _ in range(mail.MAX_ATTEMPTS - 1):
            clock.advance(minutes=30)
            outcomes = mail.send_due()
    assert (outcomes, mail.next_due(), len(mailbox.messages)) == ({"abandoned": 1}, None, 1)


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_password_goes_only_to_a_server_with_a_trusted_certificate(app, configure, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    mailbox, logins = Mailbox(), []

    def accept(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    configure(SMTP_URL=f"smtp://me%40example.com:p%2Fss@127.0.0.1:{mailbox.port}")
    mail.queue("somebody@example.com", "Hello", "Hello", user_id=None)
    with mailbox.open(tls_context=tls, authenticator=accept, auth_required=True):
        with pytest.raises(ssl.SSLCertVerificationError):
            mail.send_due()
        assert logins == []
        configure(SSL_CERT_FILE=tmp_path / "ca.pem")
        assert mail.send_due() == {"sent": 1}
    assert logins == [(b"me@example.com", b"p/ss")]
