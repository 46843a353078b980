/* The controls: zooming, panning and selecting on the timeline, and sorting tables. */

const MIN_VIEW = 100;
const DRAG_SLOP = 4;
const HELP = "Drag to pan. Ctrl+wheel or + \u2212 zooms, \u2190 \u2192 step through " +
	"interruptions, Shift+\u2190 \u2192 pan, Enter zooms to one, 0 shows all.";

/**
 * @typedef {{lane: Lane, canvas: HTMLCanvasElement, scale: HTMLElement, byTime: Bar[],
 *            stacked: Bar[]}} Row
 */

class TimelineView {
	/**
	 * @param {Timeline} timeline
	 * @param {HTMLElement} root
	 */
	constructor(timeline, root) {
		this.timeline = timeline;
		this.root = root;
		this.colors = assignColors(timeline.causes);
		this.whole = Math.max(timeline.length, MIN_VIEW);
		this.view = { start: 0, length: this.whole };
		/** @type {Bar | null} */
		this.selected = null;
		this.rows = timeline.lanes.map((lane) => this.createRow(lane));
		const longest = Math.max(1e4, ...this.rows.flatMap((row) => row.byTime.map((bar) => bar.own)));
		this.decades = Math.ceil(Math.log10(longest));
		this.axis = element("div", "axis");
		this.range = element("span", "range");
		this.details = element("div", "details");
		this.details.setAttribute("aria-live", "polite");
		this.lanes = element("div", this.rows.length > 2 ? "lanes compact" : "lanes",
			...this.rows.map((row) => element("div", "lane",
				element("p", "", row.lane.title), row.scale, row.canvas)));

		root.append(this.createToolbar(), this.lanes, this.axis, this.createLegend(), this.details);
		root.hidden = false;
		this.lanes.addEventListener("scroll", () => this.draw());
		new ResizeObserver(() => this.draw()).observe(this.lanes);
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
		this.select(this.longestInterruption());
	}

	/** @param {Bar} bar */
	interrupts(bar) {
		return this.timeline.causes[bar.cause].interrupts;
	}

	longestInterruption() {
		const bars = this.rows.flatMap((row) => row.byTime).filter((bar) => this.interrupts(bar));
		return bars.sort((a, b) => b.own - a.own)[0] ?? null;
	}

	/**
	 * Short bars are drawn over tall ones, and interruptions over the target's own calls.
	 * @param {Lane} lane
	 * @returns {Row}
	 */
	createRow(lane) {
		const canvas = element("canvas", ""), byTime = barsOf(lane);
		const stacked = [...byTime].sort((a, b) =>
			Number(this.interrupts(a)) - Number(this.interrupts(b)) || b.own - a.own);
		const row = { lane, canvas, scale: element("div", "scale"), byTime, stacked };
		canvas.tabIndex = 0;
		canvas.setAttribute("role", "application");
		canvas.setAttribute("aria-label", `Timeline of ${lane.title}. ${HELP}`);
		canvas.addEventListener("keydown", (event) => this.onKey(row, event));
		canvas.addEventListener("wheel", (event) => this.onWheel(row, event), { passive: false });
		canvas.addEventListener("dblclick", () => this.zoomToSelection());
		this.followPointer(row);
		return row;
	}

	createToolbar() {
		/** @type {[string, () => void][]} */
		const actions = [
			["Zoom in", () => this.zoom(0.5)],
			["Zoom out", () => this.zoom(2)],
			["To selection", () => this.zoomToSelection()],
			["All", () => this.show(0, this.whole)],
		];
		const buttons = actions.map(([label, action]) => {
			const button = element("button", "", label);
			button.addEventListener("click", action);
			return button;
		});
		return element("div", "toolbar", this.range, ...buttons);
	}

	createLegend() {
		/** @type {Map<string, string>} */
		const labels = new Map(STATES.map((state) => [state, state]));
		/** @type {Record<string, string>} */
		const shared = { "own": "not an interruption", "cause-rest": "other interruptions" };
		const used = new Set(this.rows.flatMap((row) => row.byTime.map((bar) => bar.cause)));
		for (const cause of [...used].sort((a, b) => a - b))
			labels.set(this.colors[cause], shared[this.colors[cause]] ?? this.timeline.causes[cause].name);
		const entries = [...labels].map(([name, label]) => element("span", "", swatch(name), label));
		return element("div", "legend", element("p", "", ...entries.slice(STATES.length)),
			element("p", "", ...entries.slice(0, STATES.length)), element("p", "note", HELP));
	}

	/** @param {Row} row */
	painter(row) {
		return new Painter(row.canvas, this.view, this.decades);
	}

	draw() {
		const frame = this.lanes.getBoundingClientRect(), { start, length } = this.view;
		for (const row of this.rows) {
			const box = row.canvas.getBoundingClientRect();
			if (box.bottom < frame.top || box.top > frame.bottom)
				continue;
			const painter = this.painter(row);
			painter.clear();
			painter.drawScale(row.scale);
			painter.drawBand(row.lane);
			painter.drawMergedPlaces(row.lane);
			painter.drawBars(row.stacked, this.timeline.causes, this.colors);
			if (this.selected && row.byTime.includes(this.selected))
				painter.drawSelection(this.selected);
		}
		this.range.textContent =
			`${formatDuration(Math.round(length))} from ${formatMoment(this.timeline, start)}`;
		this.drawAxis();
	}

	/* Offsets from the left edge, at round steps. */
	drawAxis() {
		const least = this.view.length * 80 / Math.max(this.axis.clientWidth, 80);
		const power = 10 ** Math.floor(Math.log10(least));
		const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
		this.axis.replaceChildren();
		for (let time = 0; time < this.view.length - 0.7 * least; time += step) {
			const tick = element("span", "", time ? `+${formatDuration(time)}` : "0");
			tick.style.left = `${100 * time / this.view.length}%`;
			this.axis.append(tick);
		}
	}

	/**
	 * @param {number} start
	 * @param {number} length
	 */
	show(start, length) {
		this.view.length = Math.min(Math.max(length, MIN_VIEW), this.whole);
		this.view.start = Math.min(Math.max(start, 0), this.whole - this.view.length);
		this.draw();
	}

	/** @param {Bar} bar */
	isInView(bar) {
		const { start, length } = this.view;
		return bar.start + bar.length >= start && bar.start <= start + length;
	}

	/**
	 * @param {number} factor
	 * @param {number} [pivot] the time that stays in place; by default the selection's
	 */
	zoom(factor, pivot) {
		const { start, length } = this.view;
		const focus = this.selected && this.isInView(this.selected) ? this.selected : this.view;
		const middle = Math.min(Math.max(focus.start + focus.length / 2, start), start + length);
		const fixed = pivot ?? middle, scale = Math.max(factor, MIN_VIEW / length);
		this.show(fixed - (fixed - start) * scale, length * scale);
	}

	zoomToSelection() {
		if (!this.selected)
			return;
		const margin = Math.max(this.selected.length, 1000);
		this.show(this.selected.start - margin, this.selected.length + 2 * margin);
	}

	/** @param {Bar | null} bar */
	select(bar) {
		this.selected = bar;
		this.details.replaceChildren(...(bar ? describeBar(this.timeline, bar, this.colors[bar.cause]) : []));
		scrollToHottest(this.details);
		if (bar && !this.isInView(bar))
			this.show(bar.start - this.view.length / 2, this.view.length);
		else
			this.draw();
	}

	/**
	 * To the next interruption; on a lane without any, to the next of the target's own calls.
	 * @param {Row} row
	 * @param {1 | -1} direction
	 */
	step(row, direction) {
		const interrupted = row.byTime.some((bar) => this.interrupts(bar));
		const bars = row.byTime.filter((bar) => bar === this.selected || !interrupted || this.interrupts(bar));
		const place = this.selected ? bars.indexOf(this.selected) : -1;
		const next = place < 0 ? bars.find((bar) => bar.start >= this.view.start) : bars[place + direction];
		if (next)
			this.select(next);
	}

	/**
	 * @param {Row} row
	 * @param {KeyboardEvent} event
	 */
	onKey(row, event) {
		const { start, length } = this.view, place = this.rows.indexOf(row);
		/** @param {1 | -1} direction */
		const move = (direction) => (event.shiftKey ?
			this.show(start + direction * length / 4, length) : this.step(row, direction));
		/** @type {Record<string, (() => void) | undefined>} */
		const actions = {
			"ArrowLeft": () => move(-1),
			"ArrowRight": () => move(1),
			"ArrowUp": () => this.rows[place - 1]?.canvas.focus(),
			"ArrowDown": () => this.rows[place + 1]?.canvas.focus(),
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			"0": () => this.show(0, this.whole),
			"Enter": () => this.zoomToSelection(),
			"Escape": () => this.select(null),
		};
		const action = actions[event.key];
		if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action();
		}
	}

	/**
	 * A plain wheel scrolls the page. A touchpad's pinch arrives as Ctrl and the wheel.
	 * @param {Row} row
	 * @param {WheelEvent} event
	 */
	onWheel(row, event) {
		const { start, length } = this.view, perPixel = length / row.canvas.clientWidth;
		if (event.ctrlKey || event.metaKey)
			this.zoom(2 ** Math.max(-1, Math.min(1, event.deltaY / 60)), start + event.offsetX * perPixel);
		else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			this.show(start + event.deltaX * perPixel, length);
		else
			return;
		event.preventDefault();
	}

	/** @param {Row} row */
	followPointer(row) {
		const canvas = row.canvas;
		let grip = { x: 0, start: 0, moved: false };
		/** @param {MouseEvent} event */
		const pick = (event) => this.painter(row).pick(row.stacked, event.offsetX, event.offsetY);

		canvas.addEventListener("pointerdown", (event) => {
			grip = { x: event.clientX, start: this.view.start, moved: false };
			canvas.setPointerCapture(event.pointerId);
		});
		canvas.addEventListener("pointermove", (event) => {
			if (canvas.hasPointerCapture(event.pointerId)) {
				const pixels = grip.x - event.clientX, length = this.view.length;
				grip.moved = grip.moved || Math.abs(pixels) > DRAG_SLOP;
				if (grip.moved)
					this.show(grip.start + pixels / canvas.clientWidth * length, length);
				return;
			}
			const bar = pick(event);
			canvas.style.cursor = bar ? "pointer" : "";
			canvas.title = bar ? `${this.timeline.causes[bar.cause].name}, ${formatDuration(bar.own)}` : "";
		});
		canvas.addEventListener("click", (event) => {
			const bar = grip.moved ? null : pick(event);
			if (bar)
				this.select(bar);
		});
	}

	/**
	 * Selects the interruption of a lane that starts nearest to a time of the trace.
	 * @param {Row} row
	 * @param {number} moment
	 */
	jump(row, moment) {
		/** @param {Bar} bar */
		const distance = (bar) => Math.abs(bar.start + Number(this.timeline.origin) - moment);
		const bars = row.byTime.filter((bar) => this.interrupts(bar));
		this.select(bars.sort((a, b) => distance(a) - distance(b) || b.own - a.own)[0] ?? null);
		this.zoomToSelection();
		row.canvas.focus();
	}
}

/**
 * Turns a cell's content into a button, which the keyboard reaches too.
 * @param {HTMLElement} cell
 * @param {() => void} action
 */
function makeButton(cell, action) {
	const button = element("button", "plain", ...cell.childNodes);
	button.addEventListener("click", action);
	cell.append(button);
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} header
 */
function sortBy(table, header) {
	const numeric = header.classList.contains("number"), previous = header.getAttribute("aria-sort");
	const descending = previous ? previous === "ascending" : numeric;
	const rows = [...table.tBodies[0].rows].sort((left, right) => {
		const [a, b] = [left, right].map((row) => row.cells[header.cellIndex]);
		const order = numeric ? Number(a.dataset.value) - Number(b.dataset.value) :
			(a.textContent ?? "").localeCompare(b.textContent ?? "");
		return descending ? -order : order;
	});
	table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
	header.setAttribute("aria-sort", descending ? "descending" : "ascending");
	table.tBodies[0].append(...rows);
}

/**
 * @param {HTMLTableElement} table
 * @param {TimelineView | null} view
 */
function enliven(table, view) {
	const lane = view?.rows[Number(table.closest("section")?.dataset.lane)];
	for (const header of table.querySelectorAll("th")) {
		makeButton(header, () => sortBy(table, header));
		if (!view || !lane || !header.classList.contains("moment"))
			continue;
		for (const cell of [...table.tBodies[0].rows].map((row) => row.cells[header.cellIndex]))
			makeButton(cell, () => view.jump(lane, Number(cell.dataset.value)));
	}
}

function main() {
	const tables = [...document.querySelectorAll("table")];
	const data = document.getElementById("data")?.textContent, root = document.getElementById("timeline");
	const view = data && root ? new TimelineView(JSON.parse(data), root) : null;
	for (const table of tables)
		enliven(table, view);
}

main();
