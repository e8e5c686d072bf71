// Holds folium's page in a frame, and hands it scenes, the theme and a drag control's position.

function isDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g).map(Number);
  return red + green + blue > 384;
}

function refresh(frame) {
  const sheet = frame.loaded && frame.contentWindow?.fluorimap;
  if (!sheet) return;
  const { data, setStateValue } = frame.component;
  sheet.onClick = data.clickable ? (row) => setStateValue("clicked", row) : null;
  sheet.position = window.dragPositions?.[data.follows] ?? 0;
  sheet.show(data.scene, isDark(frame));
}

function createFrame(page) {
  const frame = document.createElement("iframe");
  frame.title = "Map";
  frame.allow = "fullscreen";
  // The transition tells us when the theme changes.
  frame.style.cssText = `display: block; width: 100%; box-sizing: border-box; border-radius: 8px;
    border: 1px solid rgb(128 128 128 / 25%); color: var(--st-text-color); transition: color 1ms`;
  frame.ontransitionend = () => refresh(frame);
  frame.onload = () => {
    frame.loaded = true;
    refresh(frame);
  };
  frame.srcdoc = frame.page = page;
  frame.follow = ({ detail }) => {
    if (!frame.isConnected) window.removeEventListener("drag-control", frame.follow);
    else if (detail.key === frame.component.data.follows) {
      frame.contentWindow.fluorimap?.moveTo(detail.position);
    }
  };
  window.addEventListener("drag-control", frame.follow);
  return frame;
}

export default function (component) {
  const { data, parentElement } = component;
  let frame = parentElement.querySelector("iframe");
  if (frame?.page !== data.page) {
    frame?.remove();
    frame = parentElement.appendChild(createFrame(data.page));
  }
  frame.component = component;
  frame.style.height = data.height;
  refresh(frame);
}
