document.addEventListener("input", ({ target }) => {
  if (!target.dataset.quotes) return;
  const { effort, bill } = JSON.parse(target.dataset.quotes)[target.value];
  document.getElementById("effort").value = effort;
  document.getElementById("bill").value = bill;
});

// Safari does not focus a button that is tapped, and focus is what shows its note.
for (const button of document.querySelectorAll(".store button")) {
  button.addEventListener("click", () => button.focus());
  button.addEventListener("keydown", ({ key }) => key === "Escape" && button.blur());
}
