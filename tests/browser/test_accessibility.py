"""Every page that links lead to, and the states that only a form leads to, in light and dark."""

import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.labels.render import render_label
from tests.admin.support import code_for
from tests.browser.support import PASSWORD, jpeg

RUN_AXE = "rules => axe.run({...rules, resultTypes: ['violations']}).then(all => all.violations)"
NOT_PAGES = re.compile(r"/(static|api|r|sandbox/labels)/|/(account/export|metrics|healthz)$|\.csv$")
BISCUITS, RICE_CAKES, MISSING = "9529900000022", "9529900000015", "9529900770017"
SAME_FOR_A_VISITOR = {"/", "/pricing", "/privacy", "/licenses", "/scan", "/search", "/sandbox"}
NARROWEST = {"width": 320, "height": 640}
# The text is in the device's own font, so a page that only just fits here fails elsewhere.
TEXT_SIZES = ["100%", "150%"]
WIDTH_WITH_TEXT = """size => {
    const root = document.documentElement;
    root.style.fontSize = size;
    const lastTab = document.querySelector('.tabs > :last-child');
    const width = Math.max(root.scrollWidth, lastTab?.getBoundingClientRect().right ?? 0);
    root.style.fontSize = '';
    return Math.round(width);
}"""


class Inspector:
    def __init__(self, page, origin):
        self.page, self.origin = page, origin
        self.faults, self.kinds = [], set()
        page.on("request", self._note_request)
        page.on("response", self._note_response)

    def _note_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.origin):
            self.faults.append(f"a request left for {request.url}")

    def _note_response(self, response):
        if response.status >= 400 and response.request.resource_type != "document":
            self.faults.append(f"{response.url} answered {response.status}")

    def inspect(self):
        page = self.page
        page.emulate_media(color_scheme="light")
        page.evaluate(Axe().axe_script)
        violations = page.evaluate(RUN_AXE, {})
        # Only colours differ in the dark.
        page.emulate_media(color_scheme="dark")
        violations += page.evaluate(RUN_AXE, {"runOnly": ["color-contrast", "link-in-text-block"]})
        where = urlsplit(page.url).path
        for violation in violations:
            nodes = [node["html"][:100] for node in violation["nodes"]]
            self.faults.append(f"{where}: {violation['id']}: {nodes}")
        for size in TEXT_SIZES:
            if page.evaluate(WIDTH_WITH_TEXT, size) > NARROWEST["width"]:
                self.faults.append(f"{where} is wider than the screen with text at {size}")

    def visit(self, *paths):
        for path in paths:
            self.page.goto(path)
            self.kinds.add(_kind(path))
            self.inspect()

    def crawl(self, *waiting):
        """Inspect one page of each kind that can be reached and has not been seen."""
        waiting, redirected = list(waiting), set()
        while waiting:
            path = waiting.pop(0)
            if (
                path in redirected
                or _kind(path) in self.kinds
                or NOT_PAGES.search(urlsplit(path).path)
            ):
                continue
            assert self.page.goto(path).ok, path
            if _kind(self.page.url) != _kind(path):
                redirected.add(path)
            else:
                self.kinds.add(_kind(path))
                self.inspect()
                links = self.page.locator("a[href^='/']")
                waiting += links.evaluate_all("all => all.map(a => a.getAttribute('href'))")

    def press(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name).first.click()
        self.inspect()


def _kind(address):
    return re.sub(r"\d+", "0", urlsplit(address).path)


@pytest.fixture
def page(new_page):
    return new_page(viewport=NARROWEST)


def test_a_visitor_meets_no_barrier(page, server):
    inspector = Inspector(page, server.url)
    inspector.crawl("/", "/offline", f"/products/{BISCUITS}", "/confirm")
    assert {"/pricing", "/licenses", "/privacy", "/register", "/reset", "/scan"} <= inspector.kinds

    page.goto("/get-started")
    page.get_by_label("Coeliac disease").check()
    inspector.press("Continue")
    page.get_by_label("I agree").check()
    inspector.press("Save and continue")
    inspector.visit(f"/products/{RICE_CAKES}", f"/products/{MISSING}", "/products/1", "/nowhere")
    page.goto("/login")
    page.get_by_label("E-mail address").fill("nobody@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    inspector.press("Sign in")

    assert inspector.faults == []


def test_a_member_and_an_operator_meet_no_barrier(page, server, subscribe):
    server.command("users", "add", "inspector@example.com", "--operator")
    page.goto("/reset")
    page.get_by_label("E-mail address").fill("inspector@example.com")
    page.get_by_role("button", name="Send the link").click()
    expect(page.get_by_role("status")).to_be_visible()
    page.goto(server.link_in_mail("/reset/"))
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    page.get_by_role("button", name="Save password").click()
    page.get_by_label("E-mail address").fill("inspector@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/scan")
    subscribe(page)
    token = page.get_attribute("meta[name=csrf-token]", "content")
    profile = {"conditions": ["ibs", "peanuts"], "consent": True}
    assert page.request.put("/api/profile", data=profile, headers={"X-CSRFToken": token}).ok

    inspector = Inspector(page, server.url)
    page.goto("/capture/9529900770024")
    label = render_label("Rice, sugar, onion powder, zorblax, salt. May contain peanuts.")
    page.set_input_files("#label-photo", jpeg(label))
    expect(page.get_by_role("heading", name="What we read")).to_be_visible()
    inspector.inspect()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".verdict")).to_be_visible()
    inspector.inspect()
    inspector.visit("/admin/code")
    page.get_by_label("Six-digit code").fill(code_for(page.inner_text("#key").replace(" ", "")))
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url("**/admin")
    inspector.kinds |= SAME_FOR_A_VISITOR
    inspector.crawl(f"/products/{BISCUITS}", "/account", "/admin/users/1")

    assert {"/rewards", "/referrals", "/account/delete", "/admin/reports"} <= inspector.kinds
    assert inspector.faults == []
