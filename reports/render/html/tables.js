// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting and folding the tables, and leading from them to the timeline. */

const BRIEF_ROWS = 8;

/**
 * Turns content into a button, which the keyboard reaches too.
 * @param {HTMLElement} cell
 * @param {() => void} action
 */
function makeButton(cell, action) {
	cell.prepend(button("plain", action, cell.firstChild ?? ""));
}

/** @param {HTMLTableSectionElement} body */
function dataRows(body) {
	return [...body.rows].filter((row) => !row.classList.contains("group"));
}

/**
 * Within each group of rows.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} header
 */
function sortBy(table, header) {
	const numeric = header.classList.contains("number"), previous = header.getAttribute("aria-sort");
	const descending = previous ? previous === "ascending" : numeric;
	for (const body of table.tBodies) {
		body.append(...dataRows(body).sort((left, right) => {
			const [a, b] = [left, right].map((row) => row.cells[header.cellIndex]);
			const order = numeric ? Number(a.dataset.value) - Number(b.dataset.value) :
				(a.textContent ?? "").localeCompare(b.textContent ?? "");
			return descending ? -order : order;
		}));
	}
	table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
	header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

/**
 * The style sheet hides the later rows of each group of a brief table.
 * @param {HTMLTableElement} table
 */
function abridge(table) {
	const count = [...table.tBodies].flatMap(dataRows).length;
	if (![...table.tBodies].some((body) => body.rows.length > BRIEF_ROWS))
		return;
	const toggle = () => {
		more.textContent = table.classList.toggle("brief") ? `Show all ${count} rows` : "Show fewer";
	};
	const more = button("more", toggle);
	table.after(more);
	toggle();
}

/** @param {HTMLTableElement} table of a label and a count */
function addBars(table) {
	const rows = [...table.rows], counts = rows.map((row) => Number(row.cells[1].dataset.value));
	rows.forEach((row, i) => {
		const bar = element("i", "");
		bar.style.width = `max(${100 * counts[i] / Math.max(...counts)}%, ${counts[i] ? 2 : 0}px)`;
		row.append(element("td", "", bar));
	});
}

/**
 * @param {HTMLTableElement} table
 * @param {TimelineView} view
 * @param {Row} lane
 */
function linkToTimeline(table, view, lane) {
	const names = new Set(lane.byTime.map((bar) => view.timeline.causes[bar.cause].name));
	const moment = table.querySelector("th.moment");
	for (const row of [...table.tBodies].flatMap(dataRows)) {
		const name = row.dataset.cause ?? "";
		if (moment instanceof HTMLTableCellElement) {
			const cell = row.cells[moment.cellIndex];
			makeButton(cell, () => view.jump(lane, Number(cell.dataset.value)));
		} else if (names.has(name)) {
			makeButton(row.cells[row.cells.length - 1], () => {
				view.choose([name], [lane]);
				lane.canvas.focus();
			});
		}
	}
}

function main() {
	const sections = [...document.querySelectorAll("section")];
	const data = document.getElementById("data")?.textContent, root = document.getElementById("timeline");
	const reported = sections.map((section) => Number(section.dataset.lane));
	document.querySelectorAll("pre.command").forEach(offerCopy);
	const view = data && root ? new TimelineView(JSON.parse(data), root, reported) : null;
	sections.forEach((section, i) => {
		for (const table of section.querySelectorAll("table")) {
			for (const header of table.tHead?.querySelectorAll("th") ?? [])
				makeButton(header, () => sortBy(table, header));
			if (view?.rows[reported[i]])
				linkToTimeline(table, view, view.rows[reported[i]]);
			if (table.closest(".bars"))
				addBars(table);
			abridge(table);
		}
	});
}

main();
