// The address always says what the page shows, so that a reload, Back and a live refresh agree with it.

export const ownAddress = () => location.pathname + location.search;

export function setAddress(address, how = "replaceState") {
  history[how](how === "replaceState" ? history.state : null, "", address);
  document.body.dataset.shows = ownAddress();
}

/** Take on the address that the server gives a view: an article's new path, or a passage's new place. */
export function followAddress() {
  const given = document.querySelector("[data-address]")?.dataset.address;
  const address = new URL(given ?? location, location);
  address.searchParams.delete("token");
  address.hash = location.hash;
  setAddress(address);
}

/** Keep something with this step of the history, for when Back returns to it. */
export function keep(values) {
  history.replaceState({ ...history.state, ...values }, "");
}

export const kept = history.state ?? {};

addEventListener("popstate", () => ownAddress() !== document.body.dataset.shows && location.reload());
