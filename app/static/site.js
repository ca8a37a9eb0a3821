// What every page shares. Each form also works without it.

const toast = document.getElementById("toast");

function warn(message) {
  const notice = document.createElement("p");
  notice.textContent = message;
  const dismiss = document.createElement("button");
  dismiss.className = "secondary small";
  dismiss.textContent = "Dismiss";
  dismiss.addEventListener("click", () => toast.replaceChildren());
  toast.replaceChildren(notice, dismiss);
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.request.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
  toast.replaceChildren();
});

// htmx swaps error bodies. One that would wipe out what was typed, or that is not ours, is a toast.
document.addEventListener("htmx:after:request", (event) => {
  const { response, text, target, sourceElement } = event.detail.ctx;
  if (response.status < 400) return;
  const body = new DOMParser().parseFromString(text, "text/html");
  const refusal = body.querySelector("body > [data-refusal]:only-child");
  if (refusal?.dataset.refusal === "csrf") {
    // The session has ended. A fresh page has a fresh token, or leads to signing in.
    warn(refusal.textContent.trim());
    const reload = toast.lastChild;
    reload.textContent = "Reload";
    reload.addEventListener("click", () => location.reload());
  } else if (refusal && target.contains(sourceElement)) {
    warn(refusal.textContent.trim());
  } else if (!refusal && response.status >= 500) {
    warn("Munchable is briefly unavailable. Try again in a moment.");
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (!ctx?.sourceElement?.closest("[data-own-errors]")) {
    warn("That did not get through. Check your connection and try again.");
  }
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  source.select();
  // There is no clipboard on plain HTTP, where the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.value);
  button.lastChild.textContent = "Copied";
});

// The offline page is a nicety, and private windows may refuse it.
navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
