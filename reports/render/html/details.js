// SPDX-License-Identifier: GPL-2.0-or-later
/* What a click on a bar shows. Text from the trace only ever becomes text nodes. */

const NO_ROOM = -2;
const NO_CALLS = -3;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
	const node = document.createElement(tag);
	node.className = className;
	node.append(...children);
	return node;
}

/** @param {string} colorName */
function swatch(colorName) {
	const node = element("i", "swatch");
	node.style.background = `var(--${colorName})`;
	return node;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function button(className, action, ...children) {
	const node = element("button", className, ...children);
	node.addEventListener("click", action);
	return node;
}

/**
 * @param {string} label
 * @param {() => string} text
 */
function copyButton(label, text) {
	const node = button("copy", async () => {
		try {
			await navigator.clipboard.writeText(text());
			node.textContent = "Copied";
		} catch {
			node.textContent = "The browser refuses";
		}
	}, label);
	node.addEventListener("blur", () => { node.textContent = label; });
	return node;
}

/** @param {Element} command */
function offerCopy(command) {
	const frame = element("div", "copyable");
	command.replaceWith(frame);
	frame.append(command, copyButton("Copy", () => command.textContent ?? ""));
	return frame;
}

/** @param {Cause} cause */
function isOffCpu(cause) {
	return cause.role === "displaces" || cause.role === "delays";
}

/**
 * @param {Timeline} timeline
 * @param {number} index
 * @param {number} delay
 * @returns {(Node | string)[]}
 */
function describeSender(timeline, index, delay) {
	const sender = timeline.senders[index];
	if (!sender)
		return [index === NO_ROOM ? "did not fit on this page" : "none in the trace"];
	return [sender.name + (delay >= 0 ? `, ${formatDuration(delay)} earlier` : ""),
		sender.path ? element("p", "note", sender.path) : ""];
}

/**
 * @param {Timeline} timeline
 * @param {Bar} bar
 */
function listFacts(timeline, bar) {
	const list = element("dl", ""), cause = timeline.causes[bar.cause], cure = cause.cure;
	/** @type {(label: string, ...value: (Node | string)[]) => void} */
	const add = (label, ...value) => list.append(element("dt", "", label), element("dd", "", ...value));
	const nested = bar.own >= 0 && bar.length > bar.own ?
		` of its own, ${formatDuration(bar.length)} from start to end` : "";

	add("Took", `${formatDuration(bar.own)}${nested}, at ${formatMoment(timeline, bar.start)}`);
	if (timeline.lanes.length > 1)
		add("Thread", timeline.lanes[bar.lane].title);
	if (bar.bin)
		add("Merged", `the longest of ${bar.bin[1]} interruptions here; senders are in the table`);
	if (bar.mark && (cause.role === "interrupts" || bar.mark[4] >= 0))
		add(isOffCpu(cause) ? "Woken by" : "Sender", ...describeSender(timeline, bar.mark[4], bar.mark[5]));
	if (bar.sleep)
		add("Woken by", ...describeSender(timeline, bar.sleep[4] ?? -1, -1));
	if (cure) {
		add("Why", cure.why);
		add("Cure", cure.text, cure.command ? offerCopy(element("pre", "command", cure.command)) : "");
		if (cure.risk)
			add("Risk", cure.risk);
		add("Cost", cure.cost);
	}
	return list;
}

/**
 * @param {Timeline} timeline
 * @param {Wakeup} wakeup
 * @param {string[]} colorNames
 */
function drawParts(timeline, wakeup, colorNames) {
	const strip = element("div", "strip", ...wakeup[3].map(([cause, length]) => {
		const part = swatch(colorNames[cause]);
		part.style.flexGrow = String(length);
		return part;
	}));
	const rows = sumParts(wakeup).map(([cause, length]) => element("tr", "",
		element("td", "number", formatDuration(length)),
		element("td", "", swatch(colorNames[cause]), timeline.causes[cause].name)));
	return element("div", "parts", element("p", "note", "From when it was due until it ran:"), strip,
		element("table", "", ...rows));
}

/** @param {Call[]} calls */
function drawTree(calls) {
	const longest = Math.max(1, ...calls.map((call) => call[3]));
	const hottest = Math.max(...calls.map((call) => call[2]));
	const rows = calls.map(([depth, name, self, total]) => {
		const cell = element("td", "", name);
		cell.style.paddingLeft = `calc(0.5em + ${depth} * var(--indent))`;
		cell.style.backgroundSize = `${100 * total / longest}% 100%`;
		return element("tr", self === hottest ? "hot" : "", element("td", "number", formatDuration(total)),
			element("td", "number", self ? formatDuration(self) : ""), cell);
	});
	const header = element("tr", "", element("th", "number", "total"),
		element("th", "number", "self"), element("th", "", "kernel call tree"));
	const tree = element("div", "tree",
		element("table", "", element("thead", "", header), element("tbody", "", ...rows)));
	tree.tabIndex = 0;
	return tree;
}

/**
 * @param {Timeline} timeline
 * @param {Bar} bar
 */
function whyNoTree(timeline, bar) {
	const cause = timeline.causes[bar.cause], tree = bar.mark?.[6];
	if (!timeline.lanes[bar.lane].functions)
		return "the function tracer was off";
	if (isOffCpu(cause))
		return "the thread was off the CPU, and only its own time in the kernel has one";
	if (!isLoss(cause))
		return "only interruptions have one";
	if (tree === NO_CALLS)
		return "the trace has no function record of the thread within it";
	return tree === NO_ROOM ? "it did not fit on this page" :
		"this page keeps those of the longest interruptions only";
}

/**
 * @param {Timeline} timeline
 * @param {Bar} bar
 * @param {string[]} colorNames
 */
function describeBar(timeline, bar, colorNames) {
	const calls = timeline.trees[bar.mark?.[6] ?? -1], name = timeline.causes[bar.cause].name;
	const title = element("h3", "", swatch(colorNames[bar.cause]), bar.wakeup ? `late wake-up: ${name}` : name);
	const summary = element("div", "", title, listFacts(timeline, bar));
	if (bar.wakeup)
		return [summary, drawParts(timeline, bar.wakeup, colorNames)];
	if (calls)
		return [summary, drawTree(calls)];
	if (!bar.sleep)
		summary.append(element("p", "note", `No call tree: ${whyNoTree(timeline, bar)}.`));
	return [summary];
}

/**
 * A tree starts with the way into the kernel, which is seldom where the time went.
 * @param {HTMLElement} details
 */
function scrollToHottest(details) {
	const tree = details.querySelector(".tree"), hot = details.querySelector(".hot");
	if (tree && hot instanceof HTMLElement)
		tree.scrollTop = hot.offsetTop - tree.clientHeight * 2 / 3;
}
