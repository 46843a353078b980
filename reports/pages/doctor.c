// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/doctor.h"

#include "model/shell.h"

static const struct tg_column columns[] = { { "check" }, { "found" } };

static const char *const captions[TG_STATUSES] = {
	[TG_STATUS_UNKNOWN] = "Unknown",
	[TG_STATUS_OK] = "Passed",
};

static int64_t count_status(const struct tg_audit *audit, enum tg_status status)
{
	int64_t count = 0;

	for (size_t i = 0; i < audit->finding_count; i++)
		count += audit->findings[i].status == status;
	return count;
}

static void add_verdict(struct tg_doc *doc, const struct tg_audit *audit)
{
	int64_t warnings = count_status(audit, TG_STATUS_WARN);
	int64_t unknown = count_status(audit, TG_STATUS_UNKNOWN);
	TG_FREE char *cpus = tg_cpuset_format_list(&audit->cpus);
	TG_FREE char *text =
		tg_format("%zu checks of CPU%s %s gave %d warning%s", audit->finding_count,
			  tg_plural(tg_cpuset_count(&audit->cpus)), cpus, (int)warnings,
			  tg_plural(warnings));

	if (unknown)
		tg_concat(&text, "; %d could not be made", (int)unknown);
	tg_concat(&text, ".%s",
		  warnings ? " The worst come first; the commands need a root shell." : "");
	tg_doc_verdict(doc, warnings ? TG_TONE_BAD : unknown ? TG_TONE_DOUBT : TG_TONE_GOOD, text);
}

static void add_warning(struct tg_doc *doc, const struct tg_finding *finding)
{
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s: %s. Fix: %s%s", finding->id, finding->found,
		   finding->fix, finding->command ? ":" : ".");
	tg_doc_commands(doc, finding->command, finding->risk);
}

static void add_tune(struct tg_doc *doc, const struct tg_audit *audit)
{
	TG_FREE char *cpus = tg_cpuset_format_list(&audit->cpus);
	int count = 0;

	for (size_t i = 0; i < audit->finding_count; i++) {
		enum tg_method method = tg_setting_find(audit->findings[i].id)->method;

		count += audit->findings[i].curable && method != TG_BY_HAND &&
			 method != TG_BY_REBOOT;
	}
	if (count)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "tracegap tune -c %s can make %d of these fixes, and undo them.", cpus,
			   count);
}

static void add_table(struct tg_doc *doc, const struct tg_audit *audit, enum tg_status status)
{
	tg_doc_add(doc, TG_BLOCK_HEADING, "%s", captions[status]);
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < audit->finding_count; i++) {
		const struct tg_finding *finding = &audit->findings[i];

		if (finding->status != status)
			continue;
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", finding->id);
		tg_doc_cell(doc, "%s", finding->found);
		if (finding->fix)
			tg_doc_note(doc, "%s", finding->fix);
	}
}

static void add_names(struct tg_doc *doc, const struct tg_audit *audit, enum tg_status status)
{
	TG_FREE char *names = NULL;

	for (size_t i = 0; i < audit->finding_count; i++) {
		if (audit->findings[i].status == status)
			tg_concat(&names, "%s%s", names ? ", " : "", audit->findings[i].id);
	}
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s%s: %s.", captions[status],
		   status == TG_STATUS_UNKNOWN ? " (-v says why)" : "", names);
}

void tg_boot_line_describe(struct tg_doc *doc, const char *add, const char *remove)
{
	if (remove)
		tg_doc_add(doc, TG_BLOCK_QUOTE,
			   "On the kernel's boot line, replace %s with:", remove);
	else
		tg_doc_add(doc, TG_BLOCK_QUOTE, "Add to the kernel's boot line:");
	/* Not a command, which a shell would let us continue on the next line. */
	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", add);
}

json_t *tg_boot_line_json(const char *add, const char *remove)
{
	return TG_JSON_OBJECT({ "add", tg_json_text(add) }, { "remove", tg_json_text(remove) });
}

json_t *tg_cpuset_json(const struct tg_cpuset *cpus)
{
	json_t *array = json_array();

	tg_for_each_cpu(cpu, cpus)
		json_array_append_new(array, json_integer(cpu));
	return array;
}

static void add_data(json_t *data, const struct tg_audit *audit)
{
	json_t *checks = json_array();

	for (size_t i = 0; i < audit->finding_count; i++) {
		const struct tg_finding *finding = &audit->findings[i];
		TG_FREE char *fix =
			finding->fix ? tg_shell_inline(finding->fix, finding->command) : NULL;

		json_array_append_new(
			checks,
			TG_JSON_OBJECT({ "id", json_string(finding->id) },
				       { "status", json_string(tg_status_key(finding->status)) },
				       { "found", tg_json_text(finding->found) },
				       { "fix", tg_json_text(fix) },
				       { "command", tg_json_text(finding->command) },
				       { "risk", tg_json_text(finding->risk) }));
	}
	json_object_set_new(data, "cpus", tg_cpuset_json(&audit->cpus));
	json_object_set_new(data, "housekeeping", tg_cpuset_json(&audit->housekeeping));
	json_object_set_new(data, "checks", checks);
	json_object_set_new(data, "boot_line",
			    tg_boot_line_json(audit->boot_add, audit->boot_remove));
}

struct tg_doc *tg_doctor_build(const struct tg_audit *audit, bool verbose)
{
	struct tg_doc *doc = tg_doc_create("tracegap doctor");

	add_verdict(doc, audit);
	for (size_t i = 0; i < audit->finding_count; i++) {
		if (audit->findings[i].status == TG_STATUS_WARN)
			add_warning(doc, &audit->findings[i]);
	}
	add_tune(doc, audit);
	for (enum tg_status status = TG_STATUS_UNKNOWN; status < TG_STATUSES; status++) {
		if (count_status(audit, status))
			(verbose ? add_table : add_names)(doc, audit, status);
	}
	if (audit->boot_add)
		tg_boot_line_describe(doc, audit->boot_add, audit->boot_remove);
	else
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "These checks have nothing to add to the boot line.");
	add_data(doc->data, audit);
	return doc;
}
