/* What a click on a bar shows. Text from the trace only ever becomes text nodes. */

const NO_ROOM = -2;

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

/** @param {string} text in which backticks enclose code */
function withCode(text) {
	return text.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
}

/**
 * @param {Timeline} timeline
 * @param {Mark} mark
 * @returns {(Node | string)[]}
 */
function describeSender(timeline, [, , , , index, delay]) {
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
	const list = element("dl", ""), cure = timeline.causes[bar.cause].cure;
	/** @type {(label: string, ...value: (Node | string)[]) => void} */
	const add = (label, ...value) => list.append(element("dt", "", label), element("dd", "", ...value));
	const nested = bar.own >= 0 && bar.length > bar.own ?
		` of its own, ${formatDuration(bar.length)} from start to end` : "";

	add("Took", `${formatDuration(bar.own)}${nested}, at ${formatMoment(timeline, bar.start)}`);
	if (bar.bin)
		add("Merged", `the longest of ${bar.bin[1]} interruptions here; senders are in the table`);
	if (bar.mark && (timeline.causes[bar.cause].interrupts || bar.mark[4] >= 0))
		add("Sender", ...describeSender(timeline, bar.mark));
	if (cure) {
		add("Why", ...withCode(cure.explanation));
		add("Cure", ...withCode(cure.text));
		if (cure.risk)
			add("Risk", cure.risk);
		add("Cost", ...withCode(cure.cost));
	}
	return list;
}

/** @param {Call[]} calls */
function drawTree(calls) {
	const longest = Math.max(1, ...calls.map((call) => call[3]));
	const hottest = Math.max(...calls.map((call) => call[2]));
	const rows = calls.map(([depth, name, self, total]) => {
		const cell = element("td", "", name);
		cell.style.paddingLeft = `${0.5 + depth}em`;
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
 * @param {string} colorName
 */
function describeBar(timeline, bar, colorName) {
	const calls = timeline.trees[bar.mark?.[6] ?? -1];
	const title = element("h3", "", swatch(colorName), timeline.causes[bar.cause].name);
	const summary = element("div", "", title, listFacts(timeline, bar));
	if (calls)
		return [summary, drawTree(calls)];
	summary.append(element("p", "note", timeline.trees.length || bar.mark?.[6] === NO_ROOM ?
		"No call tree: this page keeps those of the longest interruptions only." :
		"No call tree: the trace has no function records of its longest interruptions."));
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
