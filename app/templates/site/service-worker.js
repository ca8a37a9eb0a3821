// Keeps the offline page and nothing else. Any other page may hold health data, and a verdict
// from yesterday may be wrong today.

const FILES = {{ [static_url("site.css"), static_url("fonts/young-serif.woff2"), static_url("icons/logo.svg")]|tojson }};
const CACHE = FILES.join();

addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(["/offline", ...FILES])));
  skipWaiting();
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && request.method === "GET") {
    event.respondWith(page(event).catch(() => caches.match("/offline")));
  } else if (FILES.includes(request.url.slice(location.origin.length))) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});

async function page(event) {
  return (await event.preloadResponse) ?? fetch(event.request);
}

async function takeOver() {
  await registration.navigationPreload?.enable();
  for (const name of await caches.keys()) {
    if (name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}
