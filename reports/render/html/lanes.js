/*
 * The data of the timeline, and how a lane is drawn. The build joins this file, details.js and
 * script.js into one module. Times are nanoseconds from the start of the first window.
 */

/**
 * @typedef {[start: number, length: number, state: number]} Stretch
 * @typedef {[start: number, length: number, own: number, cause: number, sender: number,
 *            delay: number, tree: number]} Mark  an occurrence; -1 is unknown, -2 did not fit
 * @typedef {[thousandths: number[], count: number, start: number, own: number,
 *            cause: number]} Bin  what was merged; the last three describe the longest
 * @typedef {[depth: number, name: string, self: number, total: number]} Call
 * @typedef {{title: string, text: string, command: string | null, risk: string | null,
 *     cost: string, explanation: string}} Cure
 * @typedef {{name: string, interrupts: boolean, cure?: Cure}} Cause
 * @typedef {{title: string, start: number, binWidth: number, stretches: Stretch[],
 *            marks: Mark[], bins: Bin[]}} Lane
 * @typedef {{origin: string, length: number, lanes: Lane[], causes: Cause[],
 *            senders: {name: string, path: string | null}[], trees: Call[][]}} Timeline
 * @typedef {{start: number, length: number}} View
 * @typedef {{start: number, length: number, own: number, cause: number, mark?: Mark,
 *            bin?: Bin}} Bar  a mark, or the longest of a bin's interruptions
 */

const STATES = ["user", "kernel", "preempted", "sleeping", "unknown"];
const CAUSE_COLORS = 7;
const BAND_HEIGHT = 16;
const MIN_BAR_WIDTH = 2;
const MIN_BAR_HEIGHT = 7;

/** @param {number} ns */
function formatDuration(ns) {
	if (ns < 0)
		return "an unknown time";
	const power = Math.min(3, Math.floor(Math.log10(Math.max(ns, 1)) / 3));
	return `${Number((ns / 1000 ** power).toFixed(3))} ${["ns", "us", "ms", "s"][power]}`;
}

/**
 * As the trace has it, in seconds. A clock may count past what a number holds exactly.
 * @param {Timeline} timeline
 * @param {number} time
 */
function formatMoment(timeline, time) {
	const digits = String(BigInt(timeline.origin) + BigInt(Math.round(time))).padStart(10, "0");
	return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/000$/, "");
}

/** @param {string} name */
function color(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * The name of each cause's color. The costliest come first, and have one to themselves.
 * @param {Cause[]} causes
 */
function assignColors(causes) {
	/** @type {Map<string, string>} */
	const given = new Map();
	return causes.map((cause, index) => {
		if (!cause.interrupts)
			return "own";
		if (index > 0 && !given.has(cause.name) && given.size < CAUSE_COLORS)
			given.set(cause.name, `cause-${given.size}`);
		return given.get(cause.name) ?? "cause-rest";
	});
}

/**
 * @param {Lane} lane
 * @returns {Bar[]} in order of time
 */
function barsOf(lane) {
	/** @type {Bar[]} */
	const bars = lane.marks.map((mark) =>
		({ start: mark[0], length: mark[1], own: mark[2], cause: mark[3], mark }));
	for (const bin of lane.bins.filter(([, count]) => count))
		bars.push({ start: bin[2], length: Math.max(bin[3], 0), own: bin[3], cause: bin[4], bin });
	return bars.sort((a, b) => a.start - b.start);
}

/** One lane: bars whose height is the logarithm of their own time, over a band of states. */
class Painter {
	/**
	 * @param {HTMLCanvasElement} canvas
	 * @param {View} view
	 * @param {number} decades the power of ten at the top of the lane
	 */
	constructor(canvas, view, decades) {
		this.canvas = canvas;
		this.view = view;
		this.decades = decades;
		this.width = canvas.clientWidth;
		this.floor = canvas.clientHeight - BAND_HEIGHT - 4;
		this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	}

	/** @param {number} time */
	x(time) {
		return (time - this.view.start) / this.view.length * this.width;
	}

	/** @param {number} own */
	y(own) {
		const share = (Math.log10(Math.max(own, 100)) - 2) / (this.decades - 2);
		return Math.round((this.floor - MIN_BAR_HEIGHT) * (1 - share * 0.95));
	}

	/**
	 * Never thinner than MIN_BAR_WIDTH, so that a microsecond shows in an hour.
	 * @param {Bar} bar
	 */
	box(bar) {
		const from = this.x(bar.start), to = this.x(bar.start + bar.length);
		if (to < 0 || from > this.width)
			return null;
		const left = Math.round(Math.min(Math.max(from, 0), this.width - MIN_BAR_WIDTH));
		const width = Math.max(Math.round(Math.min(to, this.width)) - left, MIN_BAR_WIDTH);
		return { left, width, top: this.y(bar.own) };
	}

	clear() {
		this.canvas.width = this.width * devicePixelRatio;
		this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
		this.pen.scale(devicePixelRatio, devicePixelRatio);
		this.pen.font = "11px system-ui, sans-serif";
	}

	/** @param {HTMLElement} gutter for the labels, which bars would hide */
	drawScale(gutter) {
		gutter.replaceChildren();
		this.pen.fillStyle = color("line");
		const step = Math.ceil(14 * (this.decades - 2) / this.floor);
		for (let power = 3; power <= this.decades; power += step) {
			const y = this.y(10 ** power), label = element("span", "", formatDuration(10 ** power));
			this.pen.fillRect(0, y, this.width, 1);
			label.style.top = `${y}px`;
			gutter.append(label);
		}
	}

	/**
	 * For each state, how much of each column of pixels it fills.
	 * @param {Lane} lane
	 */
	coverage(lane) {
		const columns = STATES.map(() => new Float64Array(this.width));
		/** @type {(start: number, length: number, state: number, share: number) => void} */
		const add = (start, length, state, share) => {
			const from = Math.max(this.x(start), 0);
			const to = Math.min(this.x(start + length), this.width);
			for (let x = Math.floor(from); share && x < to; x++)
				columns[state][x] += share * (Math.min(to, x + 1) - Math.max(from, x));
		};
		for (const [start, length, state] of lane.stretches)
			add(start, length, state, 1);
		lane.bins.forEach(([thousandths], i) => thousandths.forEach((share, state) =>
			add(lane.start + i * lane.binWidth, lane.binWidth, state, share / 1000)));
		return columns;
	}

	/** @param {Lane} lane */
	drawBand(lane) {
		const columns = this.coverage(lane), colors = STATES.map(color);
		const bottom = this.floor + 4 + BAND_HEIGHT;
		for (let x = 0; x < this.width; x++) {
			let rest = columns.reduce((sum, column) => sum + column[x], 0);
			const total = rest;
			columns.forEach((column, state) => {
				const height = Math.max(BAND_HEIGHT * rest / total, 3);
				if (column[x] > 0) {
					this.pen.fillStyle = colors[state];
					this.pen.fillRect(x, bottom - height, 1, height);
				}
				rest -= column[x];
			});
		}
	}

	/** @param {Lane} lane */
	drawMergedPlaces(lane) {
		this.pen.fillStyle = color("faint");
		for (let x = 0; x < this.width; x += 4) {
			const time = this.view.start + x / this.width * this.view.length;
			const bin = lane.bins[Math.floor((time - lane.start) / lane.binWidth)];
			if (bin && (bin[1] || bin[0].some(Boolean)))
				this.pen.fillRect(x, this.floor + 1, 2, 2);
		}
	}

	/**
	 * @param {Bar[]} bars in the order to draw them in
	 * @param {Cause[]} causes
	 * @param {string[]} colorNames
	 */
	drawBars(bars, causes, colorNames) {
		const colors = new Map([...new Set(colorNames)].map((name) => [name, color(name)]));
		const paper = color("card"), ink = color("ink");
		for (const bar of bars) {
			const box = this.box(bar);
			if (!box)
				continue;
			const label = causes[bar.cause].name;
			this.pen.fillStyle = colors.get(colorNames[bar.cause]) ?? "";
			this.pen.fillRect(box.left, box.top, box.width, this.floor - box.top);
			const isRoomy = box.width > 60 && this.floor - box.top > 16;
			if (isRoomy && this.pen.measureText(label).width < box.width - 8) {
				this.pen.fillStyle = causes[bar.cause].interrupts ? paper : ink;
				this.pen.fillText(label, box.left + 4, box.top + 13);
			}
		}
	}

	/** @param {Bar} bar */
	drawSelection(bar) {
		const box = this.box(bar);
		if (!box)
			return;
		this.pen.strokeStyle = color("ink");
		this.pen.strokeRect(box.left - 2.5, box.top - 2.5, box.width + 5, this.floor - box.top + 4);
	}

	/**
	 * The bar nearest to a point; of several under it, the one drawn last.
	 * @param {Bar[]} bars in the order that they were drawn in
	 * @param {number} x
	 * @param {number} y
	 */
	pick(bars, x, y) {
		let best = null, nearest = 8;
		for (const bar of bars) {
			const box = this.box(bar);
			const distance = !box ? Infinity :
				Math.max(box.left - x, x - box.left - box.width, 0) +
				Math.max(box.top - y, 0) / this.floor * 4;
			if (distance <= nearest)
				[best, nearest] = [bar, distance];
		}
		return best;
	}
}
