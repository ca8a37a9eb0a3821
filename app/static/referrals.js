// The device's own share sheet, where there is one, takes the place of the e-mail link.

const button = document.querySelector("[data-share]");

if (navigator.share) {
  button.hidden = false;
  document.querySelector("[data-share-fallback]").remove();
  button.addEventListener("click", () => {
    const text = "Scan a barcode and learn whether you can eat it.";
    // Closing the sheet rejects, and is no error.
    navigator.share({ title: "Munchable", text, url: button.dataset.share }).catch(() => {});
  });
}
