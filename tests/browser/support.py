PASSWORD = "a long password"


def jpeg(contents):
    """A file for an upload field."""
    return {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": contents}


def get_started(page, condition):
    page.goto("/get-started")
    page.get_by_label(condition, exact=True).check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Save and continue").click()
    page.wait_for_url("**/verdict")
