// Choosing tree nuts ticks peanuts where it can be seen and unticked, in place of the fallback
// checkbox that has the server add it.
document.addEventListener("change", ({ target }) => {
  if (!target.matches('[name="conditions"][value="nuts"]') || !target.checked) return;
  target.form.querySelector('[name="conditions"][value="peanuts"]').checked = true;
  target.form.querySelector(".picker-fallback")?.remove();
});
