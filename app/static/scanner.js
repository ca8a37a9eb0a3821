// Live scanning on /scan. The library is large, so it is fetched only once the camera is wanted.

const FORMATS = ["ean_13", "ean_8", "upc_a", "upc_e", "qr_code", "data_matrix"];
const PAUSE_MS = 80;
const WANTED = "camera-wanted";

const scanner = document.getElementById("scanner");
const video = scanner.querySelector("video");
const status = scanner.querySelector("[role=status]");
const torch = scanner.querySelector("[data-torch]");

let detector;
let stream;

function show(state, message = "") {
  scanner.dataset.state = state;
  status.textContent = message;
}

async function loadDetector() {
  await new Promise((onload, onerror) => {
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: scanner.dataset.library, onload, onerror }));
  });
  // Left alone, the library would fetch its WebAssembly from a CDN.
  const overrides = { locateFile: () => scanner.dataset.wasm };
  await BarcodeDetectionAPI.prepareZXingModule({ overrides, fireImmediately: true });
  return new BarcodeDetectionAPI.BarcodeDetector({ formats: FORMATS });
}

async function start() {
  if (scanner.dataset.state !== "idle") return;
  show("starting", "Starting the camera…");
  try {
    const size = { width: { ideal: 1280 }, height: { ideal: 720 } };
    stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", ...size } });
    video.srcObject = stream;
    await video.play();
    detector ??= await loadDetector();
  } catch (error) {
    return stop(explain(error));
  }
  if (document.hidden) return stop();
  sessionStorage.setItem(WANTED, "yes");
  torch.hidden = !stream.getVideoTracks()[0].getCapabilities?.().torch;
  show("scanning", "Hold the barcode inside the frame.");
  watch(stream);
}

function explain(error) {
  const otherwise = "Use a photo or type the digits.";
  if (error.name === "NotAllowedError") return `The camera is blocked for this site. ${otherwise}`;
  if (error.name === "NotFoundError") return `This device has no camera. ${otherwise}`;
  if (error.name === "NotReadableError") return `Another app is using the camera. ${otherwise}`;
  return `The scanner did not load. Check your connection and try again. ${otherwise}`;
}

function stop(message) {
  stream?.getTracks().forEach((track) => track.stop());
  stream = video.srcObject = null;
  torch.setAttribute("aria-pressed", "false");
  show("idle", message);
}

// Packs also carry QR codes for recipes and competitions. Only a GS1 link names the product.
function namesAProduct({ format, rawValue }) {
  return /^(ean|upc)_/.test(format) || /^https?:\/\/.*\/01\/\d{8}/i.test(rawValue);
}

async function watch(watched) {
  let previous;
  while (stream === watched) {
    const found = (await detector.detect(video).catch(() => [])).find(namesAProduct);
    // A misread can pass the check digit, and would be another food. Two reads must agree.
    if (found && found.rawValue === previous && stream === watched) return open(found);
    previous = found?.rawValue ?? previous;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}

function open({ rawValue, format }) {
  stop("Found it. Looking it up…");
  navigator.vibrate?.(40);
  location.assign(`/scan?${new URLSearchParams({ barcode: rawValue, symbology: format })}`);
}

// Someone working along a shelf need not ask for the camera again at every product.
function resume() {
  if (sessionStorage.getItem(WANTED) && "resumes" in scanner.dataset) start();
}

scanner.querySelector("[data-start]").addEventListener("click", start);
scanner.querySelector("[data-stop]").addEventListener("click", () => {
  sessionStorage.removeItem(WANTED);
  stop();
});
torch.addEventListener("click", async () => {
  const lit = torch.getAttribute("aria-pressed") !== "true";
  await stream.getVideoTracks()[0].applyConstraints({ advanced: [{ torch: lit }] });
  torch.setAttribute("aria-pressed", lit);
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) resume();
  else if (scanner.dataset.state === "scanning") stop();
});

if (navigator.mediaDevices) resume();
else show("unavailable", "The live camera needs a secure connection. Use a photo or type the digits.");
