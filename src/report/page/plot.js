// Error against memory, drawn at the page's present width.

const plot = find("#plot");
const MARGIN = { left: 60, right: 24, top: 24, bottom: 48 };
const LONGEST_LABEL = 48;
const costed = record.methods
  .map((method, index) => ({ ...method, index, bytes: method.cost?.bytes, error: display.ranked[index] }))
  .filter((method) => method.bytes > 0);

function draw(tag, attributes, text = "", parent = plot) {
  const element = document.createElementNS(plot.namespaceURI, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function powerOfTwoBytes(exponent) {
  const unit = Math.floor(exponent / 10);
  return `${2 ** (exponent - 10 * unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

/** Draws the axes inside `frame`, and returns where a method falls on them. */
function drawAxes(frame) {
  const exponents = costed.map((method) => Math.log2(method.bytes));
  const [low, high] = [Math.max(Math.ceil(Math.min(...exponents)) - 1, 0), Math.floor(Math.max(...exponents)) + 1];
  const x = (exponent) => frame.left + ((exponent - low) / (high - low)) * (frame.right - frame.left);
  const stride = Math.ceil(((high - low) * 70) / (frame.right - frame.left));
  for (let exponent = low; exponent <= high; exponent += stride) {
    draw("line", { class: "grid", x1: x(exponent), x2: x(exponent), y1: frame.top, y2: frame.bottom });
    draw("text", { x: x(exponent), y: frame.bottom + 18, "text-anchor": "middle" }, powerOfTwoBytes(exponent));
  }

  const largest = Math.max(...costed.map((method) => method.error), record.noise_floor, 0.001);
  const decade = 10 ** Math.floor(Math.log10(largest / 6));
  const step = [1, 2, 5, 10].map((multiple) => multiple * decade).find((size) => size * 6 >= largest);
  const steps = Math.ceil(largest / step);
  const y = (error) => frame.bottom - (error / (steps * step)) * (frame.bottom - frame.top);
  for (let tick = 0; tick <= steps; tick++) {
    const level = y(tick * step);
    draw("line", { class: "grid", x1: frame.left, x2: frame.right, y1: level, y2: level });
    draw("text", { x: frame.left - 8, y: level + 4, "text-anchor": "end" }, Number((tick * step).toPrecision(3)));
  }

  const floor = y(record.noise_floor);
  draw("line", { class: "floor", x1: frame.left, x2: frame.right, y1: floor, y2: floor });
  draw("text", { id: "floor-label", x: frame.right - 4, y: floor - 5, "text-anchor": "end" }, "noise floor");
  const middle = { x: (frame.left + frame.right) / 2, y: (frame.top + frame.bottom) / 2 };
  draw("text", { x: middle.x, y: frame.bottom + 38, "text-anchor": "middle" }, "GPU memory");
  draw("text", { transform: `translate(18 ${middle.y}) rotate(-90)`, "text-anchor": "middle" }, display.ranked_name);
  return (method) => ({ x: x(Math.log2(method.bytes)), y: y(method.error) });
}

const overlap = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;
const around = ({ x, y }, radius) => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius });

/** Small boxes along the line from a point's rim to the nearest place on `box`. */
function leaderTo(box, point) {
  const end = { x: clamp(point.x, box.left, box.right), y: clamp(point.y, box.top + 3, box.bottom - 3) };
  const length = Math.hypot(end.x - point.x, end.y - point.y);
  const [right, down] = [(end.x - point.x) / length, (end.y - point.y) / length];
  const along = (far) => ({ x: point.x + right * far, y: point.y + down * far });
  const steps = Array.from({ length: Math.max(length - 10, 0) / 3 }, (_, step) => around(along(11 + 3 * step), 1));
  return { start: along(5), end, steps };
}

/** Draws a label, cut short if it is wider than `room`. */
function fittedLabel(point, room) {
  const label = draw("text", { class: point.isKey ? "label best" : "label", "data-label": point.index });
  for (let most = LONGEST_LABEL; most > 0; most--) {
    label.textContent = point.name.length > most ? `${point.name.slice(0, most - 1)}…` : point.name;
    if (label.getComputedTextLength() <= room) break;
  }
  return label;
}

/**
 * Puts a label in the nearest free place, with a line to its point, so that it cannot be read as a neighbour's.
 * A key point's label goes as far as it must. Any other, with no room nearby, leaves only the tooltip.
 */
function drawLabel(point, frame, taken) {
  const [least, most] = [frame.left + 2, frame.right + MARGIN.right - 4];
  const label = fittedLabel(point, most - least);
  const length = label.getComputedTextLength();
  const drops = Array.from({ length: point.isKey ? 50 : 7 }, (_, row) => Math.ceil(row / 2) * (row % 2 ? 14 : -14));
  const lefts = [14, -14 - length].map((right) => clamp(point.x + right, least, most - length));
  const places = drops
    // The frontier runs level through its points, and below it there is most room.
    .filter((down) => down || !point.onFrontier)
    .flatMap((down) => lefts.map((left) => ({ ...around({ x: 0, y: point.y + down }, 7), left, right: left + length })))
    .filter((box) => box.top > 0 && box.bottom < frame.bottom + 2);
  const isFree = (box) => !taken.some((other) => overlap(box, other));
  const free = places.filter(isFree);
  const clear = free.find((box) => leaderTo(box, point).steps.every(isFree));
  const box = clear ?? (point.isKey && (free[0] ?? places[0]));
  if (!box) return label.remove();
  label.setAttribute("x", box.left);
  label.setAttribute("y", box.bottom - 3);
  const { start, end, steps } = leaderTo(box, point);
  draw("line", { class: "leader", "data-label": point.index, x1: start.x, y1: start.y, x2: end.x, y2: end.y });
  taken.push(box, ...steps);
}

function drawPoint({ x, y, index, name, error, best_trade_off, cost }) {
  const shared = { class: "point", "data-method": index };
  const dot = cost.rays_per_pixel
    ? draw("rect", { ...shared, x: x - 5, y: y - 5, width: 10, height: 10 })
    : draw("circle", { ...shared, cx: x, cy: y, r: 5 });
  dot.classList.toggle("best", best_trade_off);
  dot.classList.toggle("chosen", index === state.method);
  draw("title", {}, `${name}: ${error.toFixed(3)}`, dot);
  dot.onclick = () => showInViewer(index);
}

function drawPlot() {
  plot.replaceChildren();
  const size = plot.getBoundingClientRect();
  const frame = { ...MARGIN, right: size.width - MARGIN.right, bottom: size.height - MARGIN.bottom };
  if (frame.right <= frame.left) return;
  const place = drawAxes(frame);
  const points = costed.map((method, order) => ({
    ...method,
    ...place(method),
    isKey: order === 0 || method.best_trade_off,
    onFrontier: method.best_trade_off && !method.cost.rays_per_pixel,
  }));
  const maps = points.filter((point) => point.onFrontier).sort((a, b) => a.x - b.x);
  const stairs = maps.map(({ x, y }, index) => (index ? `H${x}V${y}` : `M${x} ${y}`)).join("");
  if (stairs) draw("path", { class: "frontier", d: `${stairs}H${frame.right}` });

  // Points are in order of rank, so the best is labelled first and drawn on top.
  const ordered = [...points.filter((point) => point.isKey), ...points.filter((point) => !point.isKey)];
  const floor = find("#floor-label").getBBox();
  const taken = points.map((point) => around(point, 6));
  taken.push({ left: floor.x, right: floor.x + floor.width, top: floor.y, bottom: floor.y + floor.height });
  for (const point of ordered) drawLabel(point, frame, taken);
  ordered.reverse().forEach(drawPoint);
}

if (costed.length) new ResizeObserver(drawPlot).observe(find("#trade-offs"));
else find("#trade-offs").hidden = true;
