// Moves charts under a slider with no trip to the server. boards.py describes the data; no statistics happen here.

const NOTCHES = 300;
const boards = new WeakMap();
// The value of each control in this tab, as text, kept while its page is away. "" means the default.
const chosen = (window.dialValues ??= new Map());

export default async function ({ data, parentElement, setStateValue }) {
  await (window.plotlyLoaded ??= new Promise((resolve) => {
    document.head.append(Object.assign(document.createElement("script"), { src: data.plotly, onload: resolve }));
  }));
  if (!data.board) return;
  if (!boards.has(parentElement)) boards.set(parentElement, new Board(parentElement));
  const board = boards.get(parentElement);
  board.load(data, (text) => setStateValue("value", text));
  return () => {
    board.close();
    boards.delete(parentElement);
  };
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const brief = (number) => String(Number(number.toPrecision(3)));

class Board {
  constructor(parent) {
    this.root = element("div", parent, { className: "dial" });
    this.header = element("div", this.root);
    this.grid = element("div", this.root, { className: "dial-charts" });
    this.charts = [];
    this.resizing = new ResizeObserver(() => this.control?.placeLandmarks?.());
    this.resizing.observe(this.root);
  }

  load(data, send) {
    const { control, charts, pieces } = JSON.parse(data.board);
    const template = themeOf(this.root);
    const hadFocus = this.header.contains(document.activeElement);
    this.header.replaceChildren();
    this.control = control && new (control.kind === "dial" ? Dial : Scrubber)(this, control, data, send);
    if (hadFocus) this.control?.slider.focus();
    while (this.charts.length > charts.length) this.charts.pop().close();
    charts.forEach((spec, index) => (this.charts[index] ??= new Chart(this.grid, () => this.paint())).load(spec, pieces, template));
    this.paint();
  }

  // Cheap updates happen on every frame, but only one chart is redrawn in full: the one that has waited longest.
  paint() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const state = this.control?.state() ?? { step: 0 };
      const moving = performance.now() - this.movedAt < 150;
      const due = this.charts.filter((chart) => chart.needsRedraw(state, moving)).sort((a, b) => a.drawnAt - b.drawnAt);
      due[0]?.redraw(state);
      for (const chart of this.charts) chart.slide(state);
      if (due.length > 1 || moving) this.paint();
    });
  }

  close() {
    cancelAnimationFrame(this.frame);
    this.resizing.disconnect();
    for (const chart of this.charts) chart.close();
    this.root.remove();
  }
}

class Control {
  constructor(board, spec, { name, start }, send, notches) {
    Object.assign(this, { board, spec, name, send });
    const box = element("div", board.header, { className: "dial-control" });
    this.caption = element("label", box, { className: "dial-value" });
    this.track = element("div", box, { className: "dial-track" });
    this.slider = element("input", this.track, { type: "range", min: 0, max: notches, ariaLabel: spec.label });
    const sentence = element("div", box, { className: "dial-sentence" });
    this.headline = element("b", sentence);
    this.detail = element("span", sentence);
    this.slider.oninput = () => this.move(this.atNotch(this.slider.valueAsNumber));
    this.slider.onchange = () => this.commit();
    if (!chosen.has(name)) chosen.set(name, start ?? "");
  }

  move(text) {
    chosen.set(this.name, text);
    this.board.movedAt = performance.now();
    this.board.paint();
  }

  // Held arrow keys fire a change at every notch; the server hears only the last.
  commit() {
    clearTimeout(this.pending);
    this.pending = setTimeout(() => this.send(chosen.get(this.name)), 60);
  }
}

class Scrubber extends Control {
  constructor(board, spec, data, send) {
    super(board, spec, data, send, spec.labels.length - 1);
    this.caption.textContent = spec.label;
    this.readout = element("output", this.caption);
  }

  atNotch(notch) {
    return this.spec.labels[notch];
  }

  state() {
    const { labels, places, remarks } = this.spec;
    const found = labels.indexOf(chosen.get(this.name));
    const step = found < 0 ? this.spec.default : found;
    this.slider.value = step;
    this.slider.ariaValueText = this.readout.textContent = labels[step];
    this.detail.textContent = remarks[step] ?? "";
    return { step, value: places[step], model: places[step] };
  }
}

class Dial extends Control {
  constructor(board, spec, data, send) {
    super(board, spec, data, send, NOTCHES);
    this.caption.textContent = `${spec.label} ${spec.symbol}`;
    this.field = element("input", this.caption, { inputMode: "decimal", ariaLabel: "Type a constant" });
    this.field.onchange = () => this.type(this.field.value.trim().replace(",", "."));
    this.field.oninput = () => this.field.setCustomValidity("");
    this.marks = element("div", this.track, { className: "dial-landmarks" });
    for (const [value, name] of spec.landmarks) {
      element("i", this.marks).style.left = `${100 * this.share(value)}%`;
      const onclick = () => this.type(value === spec.default ? "" : String(value));
      element("button", this.marks, { textContent: name, title: `Go to ${brief(value)}`, onclick });
    }
    this.placeLandmarks();
  }

  share(value) {
    const [low, high] = this.spec.range;
    return Math.log(value / low) / Math.log(high / low);
  }

  atNotch(notch) {
    const [low, high] = this.spec.range;
    return String(Math.max(brief(low * (high / low) ** (notch / NOTCHES)), this.spec.lowest));
  }

  allows(text) {
    return Number.isFinite(Number(text)) && Number(text) >= this.spec.lowest;
  }

  type(text) {
    const refused = text !== "" && !this.allows(text);
    this.field.setCustomValidity(refused ? `Type a number from ${this.spec.lowest} up.` : "");
    if (!this.field.reportValidity()) return;
    this.move(text && String(Number(text)));
    this.commit();
  }

  // Labels sit under their ticks, and give way to each other where ticks crowd.
  placeLandmarks() {
    const width = this.marks.clientWidth;
    const labels = [...this.marks.querySelectorAll("button")].map((button, index) => {
      const size = button.offsetWidth;
      return { button, size, left: Math.max(0, this.share(this.spec.landmarks[index][0]) * width - size / 2) };
    });
    for (let pass = 0; pass < 20; pass++) {
      labels.forEach((label, index) => {
        const next = labels[index + 1];
        const overlap = Math.max(0, label.left + label.size - (next?.left ?? width + 16));
        label.left = Math.max(-8, label.left - (next ? overlap / 2 : overlap));
        if (next) next.left = Math.max(next.left, label.left + label.size);
      });
    }
    for (const { button, left } of labels) button.style.left = `${left}px`;
  }

  state() {
    const { breakpoints, labels, places, remarks, lowest } = this.spec;
    const text = chosen.get(this.name);
    const value = text !== "" && this.allows(text) ? Number(text) : this.spec.default;
    const step = breakpoints.findLastIndex((breakpoint) => breakpoint <= value) + 1;
    if (value !== this.shown) {
      const [from, to] = [breakpoints[step - 1] ?? lowest, breakpoints[step]];
      const span = to === undefined ? `from ${brief(from)} up` : `from ${brief(from)} to ${brief(to)}`;
      this.shown = value;
      this.slider.value = Math.round(NOTCHES * this.share(value || Number.MIN_VALUE));
      this.field.value = text.length > 0 && text.length < 9 ? value : brief(value);
      this.slider.ariaValueText = `${brief(value)}, selects ${labels[step]}`;
      this.headline.textContent = labels[step];
      this.detail.textContent = ` for every constant ${span}. ${remarks[step] ?? ""}`;
    }
    return { step, value, model: places[step] };
  }
}

class Chart {
  constructor(grid, repaint) {
    this.box = element("figure", grid, { className: "dial-chart" });
    const caption = element("figcaption", this.box);
    this.title = element("span", caption);
    this.help = element("abbr", caption);
    for (const format of ["svg", "png"]) {
      const onclick = () => this.download(format);
      element("button", caption, { textContent: format.toUpperCase(), title: "Download this chart", onclick });
    }
    this.legend = element("div", this.box, { className: "dial-legend" });
    this.frame = element("div", this.box, { className: "dial-frame" });
    this.plot = element("div", this.frame, { className: "dial-plot" });
    this.cursor = element("div", this.frame, { className: "dial-cursor", hidden: true });
    this.sizing = new ResizeObserver(() => {
      this.size = [this.frame.clientWidth, this.frame.clientHeight];
      repaint();
    });
    this.sizing.observe(this.frame);
  }

  load(spec, pieces, template) {
    Object.assign(this, { spec, pieces, template, drawn: null, drawnAt: 0, top: undefined });
    this.title.textContent = this.title.title = this.box.ariaLabel = spec.title;
    Object.assign(this.help, { textContent: spec.help && "?", title: spec.help });
    Object.assign(this.box.style, { gridColumn: `span ${spec.width}`, gridRow: `span ${spec.rows}`, minHeight: `${spec.height}px` });
    this.showLegend(spec.frames.flatMap((frame) => frame.slice(1)).map((piece) => pieces[piece]));
    this.size = [this.frame.clientWidth, this.frame.clientHeight];
  }

  // One legend for all frames, so that it holds still during a drag. Plotly's own is used only in downloads.
  showLegend(traces) {
    this.legend.replaceChildren();
    for (const [name, trace] of new Map(traces.filter((trace) => trace.showlegend).map((trace) => [trace.name, trace]))) {
      const { line, marker, fillcolor, type } = trace;
      const stroked = line && !fillcolor;
      const look = stroked ? `line ${line.dash}` : fillcolor || type === "bar" ? "area" : `dot ${[marker?.symbol].flat()[0]}`;
      const item = element("span", this.legend);
      element("i", item, { className: look }).style.color = fillcolor ?? line?.color ?? [marker?.color].flat()[0];
      item.append(new DOMParser().parseFromString(name, "text/html").body.textContent);
    }
  }

  parts({ step }) {
    return this.spec.frames[Math.min(step, this.spec.frames.length - 1)].map((piece) => this.pieces[piece]);
  }

  // What a full redraw depends on. Lines that slide need one only when the axis rescales or the hand rests.
  signature(state) {
    const [, ...traces] = this.parts(state);
    const minimum = traces.find((trace) => trace.meta?.slope && trace.meta.x && trace.type === "scatter" && !traces[0].z);
    if (minimum) {
      const height = traceAt(minimum, state).y[0] || 1;
      if (!(height > 0.17 * this.top && height < 0.8 * this.top)) this.top = 2.7 * height;
    }
    const changes = traces.some((trace) => trace.meta?.until || (trace.meta?.slope && trace.z));
    const frame = this.spec.frames[Math.min(state.step, this.spec.frames.length - 1)];
    return [frame, this.top, this.size, changes && (traces[0].z ? state.value : state.step)].join();
  }

  needsRedraw(state, moving) {
    if (!this.size[0]) return false;
    const slid = state.value !== this.drawnValue && this.parts(state).some((trace) => trace.meta?.slope);
    return this.signature(state) !== this.drawn || (slid && !moving);
  }

  redraw(state) {
    const [shared, ...traces] = this.parts(state);
    const layout = { ...structuredClone(shared), template: this.template, width: this.size[0], height: this.size[1], showlegend: false };
    if (this.top) layout.yaxis.range = [-0.03 * this.top, this.top];
    Object.assign(this, { drawn: this.signature(state), drawnAt: performance.now() });
    this.drawnValue = this.slidValue = state.value;
    const data = traces.map((trace, index) => ({ ...traceAt(trace, state), uid: `t${index}` }));
    Plotly.react(this.plot, data, layout, { displayModeBar: false, showTips: false });
    this.plot.removeAllListeners("plotly_relayout");
    this.plot.on("plotly_relayout", () => this.slide(this.state));
  }

  // Moves the SVG that Plotly drew, in a tenth of the time of asking it to draw again.
  slide(state) {
    this.state = state;
    const { xaxis, yaxis } = this.plot._fullLayout ?? {};
    if (!xaxis || this.drawn === null) return;
    const at = this.spec.cursor ? xaxis.d2p(state[this.spec.cursor]) : NaN;
    this.cursor.hidden = !(at >= 0 && at <= xaxis._length);
    const position = { transform: `translateX(${xaxis._offset + at}px)`, top: `${yaxis._offset}px`, height: `${yaxis._length}px` };
    if (!this.cursor.hidden) Object.assign(this.cursor.style, position);
    if (state.value === this.slidValue) return;
    this.slidValue = state.value;
    this.parts(state).slice(1).forEach((trace, index) => {
      const group = trace.meta?.slope && this.plot.querySelector(`.scatterlayer .tracet${index}`);
      if (!group) return;
      const { x, y } = traceAt(trace, state);
      const points = x.map((place, i) => `${xaxis.d2p(place)},${Math.max(yaxis.d2p(y[i]), -1e5)}`);
      group.querySelectorAll(".js-line").forEach((path, i) => path.setAttribute("d", i ? "" : `M${points.join("L")}`));
      group.querySelectorAll(".point").forEach((dot) => dot.setAttribute("transform", `translate(${points[dot.__data__.i]})`));
    });
  }

  download(format) {
    const { data, layout } = this.plot;
    const paper = getComputedStyle(this.box).getPropertyValue("--st-background-color");
    const { cursor, title } = this.spec;
    const at = this.state[cursor];
    const marker = { type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1, line: { color: "#d55e00" } };
    const shapes = [...(layout.shapes ?? []), ...(cursor ? [marker] : [])];
    const size = { width: Math.max(this.size[0], 720), height: Math.max(this.size[1], 420), scale: format === "png" ? 2 : 1 };
    const filename = title.toLowerCase().replace(/\W+/g, "-");
    Plotly.downloadImage({ data, layout: { ...layout, shapes, paper_bgcolor: paper, showlegend: true } }, { format, filename, ...size });
  }

  close() {
    this.sizing.disconnect();
    Plotly.purge(this.plot);
    this.box.remove();
  }
}

// A trace as it stands at one value of the control, following its `meta`.
function traceAt(trace, { step, value }) {
  const { meta, ...shown } = trace;
  if (meta?.until) {
    const kept = meta.until.map((until, i) => (meta.from?.[i] ?? 0) <= value && value < (until ?? Infinity));
    const thin = (part) => {
      if (Array.isArray(part)) return part.length === kept.length ? part.filter((_, i) => kept[i]) : part;
      return part?.constructor === Object ? Object.fromEntries(Object.entries(part).map(([name, inner]) => [name, thin(inner)])) : part;
    };
    return thin(shown);
  }
  if (!meta?.slope) return { ...trace };
  const height = (i) => (meta.intercept[i] === null ? null : meta.intercept[i] + value * meta.slope[i]);
  if (meta.x) return { ...shown, x: [meta.x[step]], y: [height(step)] };
  const heights = meta.slope.map((_, i) => height(i));
  if (!trace.z) return { ...shown, y: heights };
  const lowest = Math.min(...heights.filter((h) => h !== null));
  const z = heights.map((h) => (h === null ? null : h - lowest));
  return { ...shown, z, zmin: 0, zmax: z.filter((gap) => gap !== null).sort((a, b) => a - b)[Math.floor(0.6 * z.length)] || 1 };
}

function themeOf(root) {
  const style = getComputedStyle(root);
  const [text, border, paper, family] = ["text-color", "border-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`).trim(),
  );
  const axis = { gridcolor: "rgba(134,140,150,0.16)", linecolor: border, zeroline: false, automargin: true, title: { standoff: 5, font: { size: 13 } } };
  return {
    layout: {
      font: { color: text, family, size: 13 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 52, r: 8, t: 8, b: 40 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
      hoverlabel: { bgcolor: paper, font: { color: text }, namelength: -1, align: "left" },
    },
  };
}
