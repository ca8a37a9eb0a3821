import re

from playwright.sync_api import expect

from app.local import demo
from tests.admin.support import code_for


def test_an_operator_enrols_finds_a_reward_and_pauses_a_job(page, server, sign_up):
    server.command("users", "promote", sign_up(page))
    page.goto("/admin")
    expect(page.locator(".enrol svg")).to_be_visible()
    page.get_by_label("Six-digit code").fill(code_for(page.inner_text("#key").replace(" ", "")))
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("img", name="Reward cost").locator("rect").first).to_be_visible()

    page.get_by_label("Find a user").fill(demo.EMAIL)
    page.get_by_role("button", name="Find").click()
    expect(page.locator(".reward").first).to_contain_text("Products added in")
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.get_by_role("link", name="Jobs").click()
    job = page.locator("#repair-vouchers")
    for action, state in (("Pause", "Paused"), ("Resume", "On time")):
        job.locator("summary").click()
        job.get_by_label("Reason").fill("Trying the kill switch")
        job.get_by_role("button", name=action).click()
        expect(job.locator(".badge")).to_have_text(state)
    page.get_by_role("link", name="Log", exact=True).click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("Resumed.*kill switch", re.S))
