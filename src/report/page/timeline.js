// Each method's error over the frames of --frames.

const TIMELINE = { height: 220, left: 48, right: 16, top: 12, bottom: 28 };

function drawTimeline() {
  const svg = find("#timeline");
  const { height, left, right, top, bottom } = TIMELINE;
  const across = svg.clientWidth - left - right;
  const last = record.views.length - 1;
  const most = Math.max(1e-3, ...record.methods.map((method) => method.worst_error));
  const x = (view) => left + (across * view) / Math.max(last, 1);
  const y = (error) => top + (height - top - bottom) * (1 - error / most);
  function add(tag, attributes, text = "") {
    const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
  }

  svg.replaceChildren();
  svg.setAttribute("height", height);
  for (const error of [0, most / 2, most]) {
    add("line", { class: "rule", x1: left, x2: x(last), y1: y(error), y2: y(error) });
    add("text", { x: left - 6, y: y(error) + 4, "text-anchor": "end" }, error.toFixed(2));
  }
  add("text", { x: x(0), y: height - 8 }, record.views[0].name);
  add("text", { x: x(last), y: height - 8, "text-anchor": "end" }, record.views[last].name);
  add("line", { class: "now", x1: x(state.view), x2: x(state.view), y1: top, y2: y(0) });
  const chosen = record.methods[state.method];
  for (const method of [...record.methods.filter((other) => other !== chosen), chosen]) {
    const points = method.views.map((view, index) => `${x(index)},${y(view.error)}`).join(" ");
    add("polyline", { class: method === chosen ? "chosen" : "", points });
  }
  record.views.forEach((view, index) => {
    if (chosen.pops.includes(view.name)) add("circle", { cx: x(index), cy: y(chosen.views[index].error), r: 6 });
  });
  svg.onclick = (event) => {
    const share = (event.clientX - svg.getBoundingClientRect().left - left) / across;
    update({ view: Math.round(clamp(share, 0, 1) * last), playing: false });
  };
}

if (hasFrames) {
  watch(["method", "view"], drawTimeline);
  addEventListener("resize", drawTimeline);
}
