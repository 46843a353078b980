// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The data of the timeline, and the bars that it makes. The build joins the scripts into one
 * module. Times are nanoseconds from the start of the first window. An index of -1 is none.
 */

/**
 * @typedef {[start: number, length: number, state: number, cause?: number, sender?: number,
 *            wakerLane?: number]} Stretch  only a sleep has the last three
 * @typedef {[start: number, length: number, own: number, cause: number, sender: number,
 *            delay: number, tree: number]} Mark  an occurrence; -1 is unknown, -2 did not fit
 * @typedef {[thousandths: number[], count: number, start: number, own: number,
 *            cause: number]} Bin  what was merged; the last three describe the longest
 * @typedef {[lane: number, start: number, length: number,
 *            parts: [cause: number, length: number][]]} Wakeup
 * @typedef {[depth: number, name: string, self: number, total: number]} Call
 * @typedef {{text: string, command: string | null, risk: string | null, cost: string,
 *            why: string}} Cure
 * @typedef {{name: string, cure?: Cure,
 *            role: "interrupts" | "displaces" | "delays" | "waits" | "own" | "unexplained"}} Cause
 * @typedef {{title: string, start: number, binWidth: number, functions: boolean, lead: number,
 *            stretches: Stretch[], marks: Mark[], bins: Bin[]}} Lane
 * @typedef {{origin: string, length: number, lanes: Lane[], causes: Cause[], wakeups: Wakeup[],
 *            senders: {name: string, path: string | null}[], trees: Call[][]}} Timeline
 * @typedef {{start: number, length: number}} View
 * @typedef {[start: number, length: number, cause: number]} Piece
 * @typedef {{lane: number, start: number, length: number, own: number, cause: number,
 *            pieces: Piece[], mark?: Mark, bin?: Bin, sleep?: Stretch, wakeup?: Wakeup}} Bar
 *     a mark, the longest of a bin's interruptions, a blocked wait or a late wake-up
 */

const STATES = ["user", "kernel", "preempted", "sleeping", "unknown"];
const SLEEPING = STATES.indexOf("sleeping");
const CAUSE_COLORS = 7;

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

/** @param {Cause} cause */
function isLoss(cause) {
	return cause.role !== "own" && cause.role !== "unexplained";
}

/**
 * The name of each cause's color. The costliest come first, and have one to themselves.
 * @param {Cause[]} causes
 */
function assignColors(causes) {
	/** @type {Map<string, string>} */
	const given = new Map();
	return causes.map((cause, index) => {
		if (!isLoss(cause))
			return cause.role;
		if (index > 0 && !given.has(cause.name) && given.size < CAUSE_COLORS)
			given.set(cause.name, `cause-${given.size}`);
		return given.get(cause.name) ?? "cause-rest";
	});
}

/**
 * Cuts out of each bar what ran inside it: an interrupt that ends in a switch lasts until the
 * thread is back, but that time is the other task's.
 * @param {Bar[]} bars by start, an outer one first
 */
function cutIntoPieces(bars) {
	/** @type {Bar[]} */
	const open = [];
	let time = -Infinity;
	/** @param {number} until */
	const advance = (until) => {
		for (let bar; (bar = open[open.length - 1]); open.pop()) {
			const end = Math.min(bar.start + bar.length, until);
			if (end > time)
				bar.pieces.push([time, end - time, bar.cause]);
			time = Math.max(time, end);
			if (bar.start + bar.length > until)
				break;
		}
		time = until;
	};
	for (const bar of bars) {
		advance(bar.start);
		open.push(bar);
	}
	advance(Infinity);
}

/**
 * What ran inside may have been merged into a bin, so a bar is also held to its own time.
 * @param {Bar} bar
 */
function holdToOwnTime(bar) {
	let left = Math.max(bar.own, 0);
	for (const piece of bar.pieces) {
		piece[1] = Math.min(piece[1], left);
		left -= piece[1];
	}
	bar.pieces = bar.pieces.filter(([, length]) => length);
	if (!bar.pieces.length)
		bar.pieces.push([bar.start, 0, bar.cause]);
}

/**
 * @param {Wakeup} wakeup
 * @returns {Bar} of the cause of its longest part
 */
function barOfWakeup(wakeup) {
	const [lane, start, length, parts] = wakeup;
	let time = start;
	/** @type {Piece[]} */
	const pieces = parts.map(([cause, part]) => [(time += part) - part, part, cause]);
	return { lane, start, length, own: length, cause: sumParts(wakeup)[0]?.[0] ?? 0, pieces, wakeup };
}

/**
 * @param {Wakeup} wakeup
 * @returns {[cause: number, length: number][]} the longest first
 */
function sumParts([, , , parts]) {
	/** @type {Map<number, number>} */
	const sums = new Map();
	for (const [cause, length] of parts)
		sums.set(cause, (sums.get(cause) ?? 0) + length);
	return [...sums].sort((a, b) => b[1] - a[1]);
}

/**
 * @param {Timeline} timeline
 * @param {number} lane
 * @returns {Bar[]} in order of time
 */
function barsOf(timeline, lane) {
	const { marks, stretches, bins } = timeline.lanes[lane];
	/** @type {Bar[]} */
	const bars = marks.map((mark) =>
		({ lane, start: mark[0], length: mark[1], own: mark[2], cause: mark[3], pieces: [], mark }));
	for (const sleep of stretches.filter(([, , state]) => state === SLEEPING)) {
		const [start, length, , cause = -1] = sleep;
		bars.push({ lane, start, length, own: length, cause, pieces: [], sleep });
	}
	cutIntoPieces(bars.sort((a, b) => a.start - b.start || b.length - a.length));
	bars.forEach(holdToOwnTime);
	for (const bin of bins.filter(([, count]) => count)) {
		const [, , start, own, cause] = bin, length = Math.max(own, 0);
		bars.push({ lane, start, length, own, cause, pieces: [[start, length, cause]], bin });
	}
	bars.push(...timeline.wakeups.filter((wakeup) => wakeup[0] === lane).map(barOfWakeup));
	return bars.filter((bar) => bar.cause >= 0).sort((a, b) => a.start - b.start);
}
