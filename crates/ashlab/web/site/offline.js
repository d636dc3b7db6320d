// Installs the static site's service worker, and offers a new version when one has arrived.

import { notify } from "../common/notifications.js";
import { firstPicture } from "../common/transport.js";

/** The reading list has no picture to wait for. */
const LONGEST_WAIT_MS = 20_000;

/** @param {ServiceWorker} waiting */
function update(waiting) {
  const answer = new MessageChannel();
  answer.port1.onmessage = ({ data: isAlone }) => isAlone || notify("Close ashlab's other tabs first.");
  navigator.serviceWorker.oncontrollerchange = () => location.reload();
  waiting.postMessage(null, [answer.port2]);
}

// The rest of the site is fetched only after what the first picture needs.
await Promise.race([firstPicture, new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS))]);
// A site on plain HTTP gets no service worker, and works without one.
const registration = await navigator.serviceWorker?.register("service-worker.js").catch(() => null);
if (registration) {
  const offer = () => {
    const { waiting } = registration;
    if (waiting && navigator.serviceWorker.controller)
      notify("A new version of ashlab is ready.", { action: ["Use it now", () => update(waiting)] });
  };
  const watch = () => registration.installing?.addEventListener("statechange", offer);
  registration.addEventListener("updatefound", watch);
  watch();
  setTimeout(offer, 1000);
  // Otherwise a site that has been removed would hide whatever takes its address.
  const response = await fetch("service-worker.js", { cache: "no-store" }).catch(() => null);
  if (response?.status === 404) await registration.unregister();
}
