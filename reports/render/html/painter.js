// SPDX-License-Identifier: GPL-2.0-or-later
/* How a lane is drawn. */

const BAND_HEIGHT = 16;
const STRIP_HEIGHT = 7;
const MIN_BAR_WIDTH = 2;
const MIN_BAR_HEIGHT = 7;
const DIMMED = 0.15;
const SVG = "http://www.w3.org/2000/svg";

/** Late wake-ups in a strip, bars as tall as the logarithm of their own time, a band of states. */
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
		return STRIP_HEIGHT + 2 + Math.round((this.floor - STRIP_HEIGHT - 2 - MIN_BAR_HEIGHT) * (1 - share));
	}

	/**
	 * Never thinner than MIN_BAR_WIDTH, so that a microsecond shows in an hour.
	 * @param {Bar} bar
	 * @param {[start: number, length: number, ...rest: number[]]} piece
	 */
	box(bar, [start, length]) {
		const from = this.x(start), to = this.x(start + length);
		if (to < 0 || from > this.width)
			return null;
		const left = Math.round(Math.min(Math.max(from, 0), this.width - MIN_BAR_WIDTH));
		const width = Math.max(Math.round(Math.min(to, this.width)) - left, MIN_BAR_WIDTH);
		const top = bar.wakeup ? 0 : this.y(bar.own);
		return { left, width, top, height: bar.wakeup ? STRIP_HEIGHT : this.floor - top };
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
		const step = Math.ceil(14 / (this.y(1e3) - this.y(1e4) || 1));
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
	 * @param {(cause: number) => boolean} isChosen
	 */
	drawBars(bars, causes, colorNames, isChosen) {
		const colors = new Map([...new Set(colorNames)].map((name) => [name, color(name)]));
		const paper = color("card"), ink = color("ink");
		for (const bar of bars) {
			for (const piece of bar.pieces) {
				const box = this.box(bar, piece), cause = causes[piece[2]];
				if (!box)
					continue;
				this.pen.globalAlpha = isChosen(piece[2]) ? 1 : DIMMED;
				this.pen.fillStyle = colors.get(colorNames[piece[2]]) ?? "";
				this.pen.fillRect(box.left, box.top, box.width, box.height);
				const isRoomy = box.width > 60 && box.height > 16;
				if (isRoomy && this.pen.measureText(cause.name).width < box.width - 8) {
					this.pen.fillStyle = isLoss(cause) ? paper : ink;
					this.pen.fillText(cause.name, box.left + 4, box.top + 13);
				}
			}
		}
		this.pen.globalAlpha = 1;
	}

	/** @param {Bar} bar */
	drawSelection(bar) {
		const boxes = bar.pieces.flatMap((piece) => this.box(bar, piece) ?? []);
		this.pen.strokeStyle = color("ink");
		/* Pieces that nearly touch share an outline. */
		for (let first = 0, i = 0; i < boxes.length; i++) {
			const { left, top, height } = boxes[first], right = boxes[i].left + boxes[i].width;
			if (boxes[i + 1]?.left - right < 8)
				continue;
			this.pen.strokeRect(left - 1.5, Math.max(top - 1.5, 0.5), right - left + 3, height + 3);
			first = i + 1;
		}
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
			for (const piece of bar.pieces) {
				const box = this.box(bar, piece);
				if (!box)
					continue;
				const beside = Math.max(box.left - x, x - box.left - box.width, 0);
				const above = Math.max(box.top - y, 0) / this.floor * 4;
				const distance = beside + (bar.wakeup ? Math.max(y - box.height, 0) : above);
				if (distance <= nearest)
					[best, nearest] = [bar, distance];
			}
		}
		return best;
	}
}

/**
 * From the band of the thread that woke another to that one's band. Of those that would fall on
 * the same pixels, one is enough.
 * @param {SVGElement} layer which covers all lanes
 * @param {{lane: Lane, canvas: HTMLCanvasElement}[]} rows
 * @param {View} view
 */
function drawArrows(layer, rows, view) {
	const frame = layer.getBoundingClientRect();
	const boxes = rows.map((row) => row.canvas.getBoundingClientRect());
	/** @type {Set<string>} */
	const shapes = new Set();
	rows.forEach(({ lane }, index) => {
		for (const [start, length, , , , waker = -1] of lane.stretches) {
			const share = (start + length - view.start) / view.length;
			if (waker < 0 || share < 0 || share > 1)
				continue;
			const x = Math.round(boxes[index].left - frame.left + share * boxes[index].width) + 0.5;
			const [from, to] = [waker, index].map((i) => boxes[i].bottom - frame.top - BAND_HEIGHT / 2);
			const back = to > from ? -6 : 6;
			shapes.add(`M${x} ${from}m-2 0h4m-2 0V${to}m-3 ${back}l3 ${-back}l3 ${back}`);
		}
	});
	layer.replaceChildren(...[...shapes].map((shape) => {
		const path = document.createElementNS(SVG, "path");
		path.setAttribute("d", shape);
		return path;
	}));
}
