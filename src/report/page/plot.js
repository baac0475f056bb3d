// Error against memory, drawn at the page's present width.

const plot = find("#plot");
const MARGIN = { left: 60, right: 24, top: 24, bottom: 48 };
const LONGEST_LABEL = 48;
const costed = record.methods
  .map((method, index) => ({ ...method, index, bytes: method.cost?.bytes, error: rankedError(method) }))
  .filter((method) => method.bytes > 0);

function rankedError(method) {
  return record.ranked_by === "worst" ? method.worst_error : method.error;
}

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
  draw("text", { x: frame.right - 4, y: floor - 5, "text-anchor": "end" }, "noise floor");
  const middle = { x: (frame.left + frame.right) / 2, y: (frame.top + frame.bottom) / 2 };
  draw("text", { x: middle.x, y: frame.bottom + 38, "text-anchor": "middle" }, "GPU memory");
  draw("text", { transform: `translate(18 ${middle.y}) rotate(-90)`, "text-anchor": "middle" }, "error");
  return (method) => ({ x: x(Math.log2(method.bytes)), y: y(method.error) });
}

/** Puts a label in the first free place around its point. With none free, the point keeps only its tooltip. */
function drawLabel(point, frame, taken) {
  const text = point.name.length > LONGEST_LABEL ? `${point.name.slice(0, LONGEST_LABEL - 1)}…` : point.name;
  const label = draw("text", { class: point.best_trade_off ? "label best" : "label" }, text);
  const length = label.getComputedTextLength();
  const free = (box) =>
    box.left > frame.left && box.right < frame.right + MARGIN.right &&
    taken.every((at) => at.right < box.left || at.left > box.right || at.bottom < box.top || at.top > box.bottom);
  // The line leaves a best trade-off on its right, so that label goes above or below.
  const box = (point.best_trade_off ? [-12, 13, 0] : [0, -13, 13])
    .flatMap((down) => [9, -9 - length].map((right) => ({ left: point.x + right, top: point.y + down - 6 })))
    .map(({ left, top }) => ({ left, top, right: left + length, bottom: top + 12 }))
    .find(free);
  if (!box) return label.remove();
  label.setAttribute("x", box.left);
  label.setAttribute("y", box.bottom - 2);
  taken.push(box);
}

function drawPlot() {
  plot.replaceChildren();
  const size = plot.getBoundingClientRect();
  const frame = { ...MARGIN, right: size.width - MARGIN.right, bottom: size.height - MARGIN.bottom };
  if (frame.right <= frame.left) return;
  const place = drawAxes(frame);
  const points = costed.map((method) => ({ ...method, ...place(method) }));
  const best = points.filter((point) => point.best_trade_off).sort((a, b) => a.x - b.x);
  const others = points.filter((point) => !point.best_trade_off);
  const maps = best.filter((point) => point.cost.rays_per_pixel === 0);
  const stairs = maps.map(({ x, y }, index) => (index ? `H${x}V${y}` : `M${x} ${y}`)).join("");
  if (stairs) draw("path", { class: "frontier", d: `${stairs}H${frame.right}` });

  for (const { x, y, index, name, error, best_trade_off } of [...others, ...best]) {
    const dot = draw("circle", { cx: x, cy: y, r: 5, "data-method": index });
    dot.classList.toggle("best", best_trade_off);
    dot.classList.toggle("chosen", index === state.method);
    draw("title", {}, `${name}: ${error.toFixed(3)}`, dot);
    dot.onclick = () => showInViewer(index);
  }
  const taken = points.map(({ x, y }) => ({ left: x - 5, right: x + 5, top: y - 5, bottom: y + 5 }));
  for (const point of [...best, ...others]) drawLabel(point, frame, taken);
}

if (costed.length) new ResizeObserver(drawPlot).observe(find("#trade-offs"));
else find("#trade-offs").hidden = true;
