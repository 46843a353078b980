// SPDX-License-Identifier: GPL-2.0-or-later
/* Zooming, panning and selecting on the timeline. */

const MIN_VIEW = 100;
const DRAG_SLOP = 4;
const LANES_IN_VIEW = 5;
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
	 * @param {number[]} reported the lanes that the page has a report on
	 */
	constructor(timeline, root, reported) {
		this.timeline = timeline;
		this.root = root;
		this.colors = assignColors(timeline.causes);
		this.whole = Math.max(timeline.length, MIN_VIEW);
		this.view = { start: 0, length: this.whole };
		/** @type {Bar | null} */
		this.selected = null;
		/** @type {Set<string>} the names of the causes that stand out; if none, all do */
		this.chosen = new Set();
		this.rows = timeline.lanes.map((_, index) => this.createRow(index));
		const answered = reported.flatMap((index) => this.rows[index] ?? []);
		/** From top to bottom. */
		this.order = [...new Set([...answered, ...this.rows])];
		const longest = Math.max(1e4, ...this.rows.flatMap((row) => row.byTime.map((bar) => bar.own)));
		this.decades = Math.ceil(Math.log10(longest));
		this.axis = element("div", "axis");
		this.range = element("span", "range");
		this.details = element("div", "details");
		this.details.setAttribute("aria-live", "polite");
		this.arrows = document.createElementNS(SVG, "svg");
		this.lanes = element("div", this.rows.length > 2 ? "lanes compact" : "lanes", element("div", "",
			...this.order.map((row) => element("div", "lane",
				element("p", "", row.lane.title), row.scale, row.canvas)), this.arrows));
		this.legend = this.createLegend();

		root.append(this.createToolbar(), this.lanes, this.axis, this.legend, this.details);
		root.hidden = false;
		this.lanes.addEventListener("scroll", () => this.draw());
		new ResizeObserver(() => this.draw()).observe(this.lanes);
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
		addEventListener("hashchange", () => this.follow(location.hash));
		const leads = answered.flatMap((row) => row.byTime.filter((bar) => bar.cause === row.lane.lead));
		this.select(this.longest(leads) ??
			this.longest(answered.flatMap((row) => row.byTime).filter((bar) => this.interrupts(bar))));
		this.follow(location.hash);
	}

	/** @param {Bar} bar */
	interrupts(bar) {
		return Boolean(bar.wakeup) || isLoss(this.timeline.causes[bar.cause]);
	}

	/** @param {number} cause */
	isChosen(cause) {
		return !this.chosen.size || this.chosen.has(this.timeline.causes[cause].name);
	}

	/** @param {Bar[]} bars */
	longest(bars) {
		return bars.length ? bars.reduce((best, bar) => (bar.own > best.own ? bar : best)) : null;
	}

	/** The selection and the view, as the end of an address. */
	fragment() {
		const { start, length } = this.view, bar = this.selected;
		const fields = new URLSearchParams({ from: start.toFixed(), length: length.toFixed() });
		if (bar)
			fields.set("bar", `${bar.lane}.${this.rows[bar.lane].byTime.indexOf(bar)}`);
		this.chosen.forEach((name) => fields.append("cause", name));
		return `#${fields}`;
	}

	/** @param {string} fragment */
	follow(fragment) {
		const fields = new URLSearchParams(fragment.slice(1));
		const [lane, index] = (fields.get("bar") ?? "").split(".").map(Number);
		if (!Number(fields.get("length")))
			return;
		this.chosen = new Set(fields.getAll("cause"));
		this.select(this.rows[lane]?.byTime[index] ?? null);
		this.show(Number(fields.get("from")) || 0, Number(fields.get("length")));
	}

	/**
	 * Makes these causes stand out and selects their longest bar; the second time, undoes that.
	 * @param {string[]} names
	 * @param {Row[]} rows in which to look for that bar
	 */
	choose(names, rows) {
		const isAgain = this.chosen.size === names.length && names.every((name) => this.chosen.has(name));
		this.chosen = new Set(isAgain ? [] : names);
		const bars = rows.flatMap((row) => row.byTime).filter((bar) => this.isChosen(bar.cause));
		this.select(isAgain ? this.selected :
			this.longest(bars.filter((bar) => !bar.wakeup)) ?? this.longest(bars));
	}

	/**
	 * Short bars are drawn over tall ones, and interruptions over the target's own calls.
	 * @param {number} index
	 * @returns {Row}
	 */
	createRow(index) {
		const lane = this.timeline.lanes[index];
		const canvas = element("canvas", ""), byTime = barsOf(this.timeline, index);
		const stacked = [...byTime].sort((a, b) =>
			Number(this.interrupts(a)) - Number(this.interrupts(b)) || b.own - a.own);
		const row = { lane, canvas, scale: element("div", "scale"), byTime, stacked };
		canvas.className = byTime.length ? "" : "bare";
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
		return element("div", "toolbar", this.range,
			...actions.map(([label, action]) => button("", action, label)),
			copyButton("Copy link", () => new URL(this.fragment(), location.href).href));
	}

	createLegend() {
		/** @type {Record<string, string>} */
		const shared = { "own": "its own", "unexplained": "unexplained", "cause-rest": "other interruptions" };
		const pieces = this.rows.flatMap((row) => row.byTime.flatMap((bar) => bar.pieces));
		/** @type {Map<string, Set<string>>} */
		const namesByColor = new Map();
		for (const cause of [...new Set(pieces.map((piece) => piece[2]))].sort((a, b) => a - b)) {
			const names = namesByColor.get(this.colors[cause]) ?? new Set();
			namesByColor.set(this.colors[cause], names.add(this.timeline.causes[cause].name));
		}
		const entries = [...namesByColor].map(([name, [...names]]) => {
			const entry = button("plain", () => this.choose(names, this.rows),
				swatch(name), shared[name] ?? names[0]);
			entry.dataset.cause = names[0];
			return entry;
		});
		const states = STATES.map((state) => element("span", "", swatch(state), state));
		const hasArrows = this.rows.some((row) => row.lane.stretches.some((sleep) => Number(sleep[5]) >= 0));
		const hasStrip = this.timeline.wakeups.length > 0;
		return element("div", "legend", element("p", "", ...entries), element("p", "", ...states),
			element("p", "note",
				this.rows.length > LANES_IN_VIEW ? `Scroll for all ${this.rows.length} lanes. ` : "",
				hasStrip ? "The strip on top has the longest wake-ups. " : "",
				hasArrows ? "An arrow points to the thread that was woken. " : "", HELP));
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
			if (row.byTime.length)
				painter.drawScale(row.scale);
			painter.drawBand(row.lane);
			painter.drawMergedPlaces(row.lane);
			painter.drawBars(row.stacked, this.timeline.causes, this.colors, this.isChosen.bind(this));
			if (this.selected && this.rows[this.selected.lane] === row)
				painter.drawSelection(this.selected);
		}
		drawArrows(this.arrows, this.rows, this.view);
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
		this.details.replaceChildren(...(bar ? describeBar(this.timeline, bar, this.colors) : []));
		for (const entry of this.legend.querySelectorAll("button"))
			entry.setAttribute("aria-pressed", String(this.chosen.has(entry.dataset.cause ?? "")));
		scrollToHottest(this.details);
		if (bar && !this.isInView(bar))
			this.show(bar.start - this.view.length / 2, this.view.length);
		else
			this.draw();
	}

	/**
	 * To the next of the chosen causes, else the next interruption, else the next of its own calls.
	 * @param {Row} row
	 * @param {1 | -1} direction
	 */
	step(row, direction) {
		const interrupted = row.byTime.some((bar) => this.interrupts(bar));
		const bars = row.byTime.filter((bar) => bar === this.selected ||
			(this.chosen.size ? this.isChosen(bar.cause) : !interrupted || this.interrupts(bar)));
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
		const { start, length } = this.view, place = this.order.indexOf(row);
		/** @param {1 | -1} direction */
		const move = (direction) => (event.shiftKey ?
			this.show(start + direction * length / 4, length) : this.step(row, direction));
		/** @type {Record<string, (() => void) | undefined>} */
		const actions = {
			"ArrowLeft": () => move(-1),
			"ArrowRight": () => move(1),
			"ArrowUp": () => this.order[place - 1]?.canvas.focus(),
			"ArrowDown": () => this.order[place + 1]?.canvas.focus(),
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			"0": () => this.show(0, this.whole),
			"Enter": () => this.zoomToSelection(),
			"Escape": () => {
				this.chosen.clear();
				this.select(null);
			},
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
			if (bar && !this.isChosen(bar.cause))
				this.chosen.clear();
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
