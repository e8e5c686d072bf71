// The nomogram as a dashboard component. Picked answers survive a rerun that changes nothing.
export default function ({ parentElement, data }) {
  let host = parentElement.querySelector(".host");
  if (!host) {
    host = parentElement.appendChild(document.createElement("div"));
    host.className = "host";
  }
  if (host.shown !== data) {
    host.innerHTML = host.shown = data;
    wireNomogram(host.querySelector(".nomogram"));
  }
}
