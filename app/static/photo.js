// A form with `data-photo` sends its photo as soon as one is taken, shrunk for a poor connection.
// The photo stays in the form until the server has judged it, so a failed upload can go again.

// The reader works at about this size, so more pixels would only make the upload slower.
const LONG_SIDE = 2048;
const JPEG_QUALITY = 0.88;
const SMALL_ENOUGH_BYTES = 600_000;

async function shrunk(photo) {
  const image = await createImageBitmap(photo, { imageOrientation: "from-image" });
  const scale = Math.min(1, LONG_SIDE / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(image.width * scale);
  canvas.height = Math.round(image.height * scale);
  const context = canvas.getContext("2d");
  // JPEG would make a transparent background black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  const jpeg = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  return jpeg.size < photo.size ? new File([jpeg], "photo.jpg", { type: jpeg.type }) : photo;
}

document.addEventListener("change", async ({ target: input }) => {
  const form = input.closest("form[data-photo]");
  const photo = input.files?.[0];
  if (!form || !photo) return;
  form.dataset.photo = "sending";
  if (photo.size > SMALL_ENOUGH_BYTES) {
    // Few browsers decode HEIC. The server does, so it gets the original.
    const chosen = new DataTransfer();
    chosen.items.add(await shrunk(photo).catch(() => photo));
    if (input.files[0] !== photo) return;
    input.files = chosen.files;
  }
  form.requestSubmit();
});

function onPhotoForm(type, handle) {
  document.addEventListener(type, ({ detail: { ctx } }) => {
    if (ctx?.sourceElement?.matches("form[data-photo]")) handle(ctx.sourceElement, ctx);
  });
}

onPhotoForm("htmx:before:request", (form) => {
  form.dataset.photo = "sending";
  form.previousElementSibling.replaceChildren();
});

onPhotoForm("htmx:error", (form) => {
  form.dataset.photo = "lost";
});

onPhotoForm("htmx:after:request", (form, { response: { status } }) => {
  const worthAnotherTry = status === 408 || status === 429 || status >= 500;
  form.dataset.photo = worthAnotherTry ? "refused" : "";
  if (!worthAnotherTry) form.reset();
});
