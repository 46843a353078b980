// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/render/metrics.h"

#include <inttypes.h>

/* Exactly, and without trailing zeros. */
static struct tg_label seconds(int64_t ns)
{
	struct tg_label label;
	int length = snprintf(label.text, sizeof(label.text), "%" PRId64 ".%09" PRId64,
			      ns / TG_SECOND, ns % TG_SECOND);

	while (label.text[length - 1] == '0')
		length--;
	label.text[length - (label.text[length - 1] == '.')] = '\0';
	return label;
}

static void declare(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP tracegap_%s %s\n# TYPE tracegap_%s %s\n", name, help, name, type);
}

static void put_counter(FILE *out, const char *name, int64_t count, const char *help)
{
	declare(out, name, "counter", help);
	fprintf(out, "tracegap_%s %" PRId64 "\n", name, count);
}

static void put_gauge(FILE *out, const char *name, const char *value, const char *help)
{
	declare(out, name, "gauge", help);
	fprintf(out, "tracegap_%s %s\n", name, value);
}

static void put_histogram(FILE *out, const char *name, const struct tg_buckets *buckets,
			  const char *help)
{
	int64_t count = 0;

	declare(out, name, "histogram", help);
	for (int i = 0; i <= TG_BOUNDS; i++) {
		count += buckets->counts[i];
		fprintf(out, "tracegap_%s_bucket{le=\"%s\"} %" PRId64 "\n", name,
			i < TG_BOUNDS ? seconds(tg_bounds[i]).text : "+Inf", count);
	}
	fprintf(out, "tracegap_%s_sum %s\n", name, seconds(buckets->total).text);
	fprintf(out, "tracegap_%s_count %" PRId64 "\n", name, count);
}

/* Two names must never give one label: the collector would refuse the second series. */
static void put_label(FILE *out, const struct tg_name *name)
{
	for (const unsigned char *c = (const unsigned char *)(name ? name->text : ""); *c; c++) {
		if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			fprintf(out, "\\\\x%02x", *c);
		else
			fputc(*c, out);
	}
	/* A task can have no name, and an empty label stands for all the rest. */
	if (name && !name->length)
		fputs("\\\\x00", out);
}

static void put_causes(FILE *out, const struct tg_stall_totals *totals)
{
	declare(out, "cause_seconds_total", "counter",
		"Time that watched threads lost to each cause. An empty name is all the rest.");
	for (size_t cpu = 0; cpu < totals->cpu_count; cpu++) {
		for (size_t i = 0; i < totals->cpus[cpu].count; i++) {
			const struct tg_cause_total *cause = &totals->cpus[cpu].causes[i];

			fprintf(out, "tracegap_cause_seconds_total{cpu=\"%zu\",kind=\"%s\",name=\"",
				cpu, tg_kind_key(cause->kind));
			put_label(out, cause->name);
			fprintf(out, "\"} %s\n", seconds(cause->total).text);
		}
	}
}

void tg_render_metrics(const struct tg_metrics *metrics, FILE *out)
{
	const struct tg_incident_totals *incidents = metrics->incidents;
	const struct tg_stall_totals *stalls = metrics->stalls;

	put_gauge(out, "watching", metrics->is_watching ? "1" : "0", "0 once the watch has ended.");
	put_gauge(out, "heartbeat_timestamp_seconds", seconds(metrics->epoch_ns).text,
		  "When this file was written.");
	put_gauge(out, "limit_seconds", seconds(metrics->limit).text,
		  "A longer stall is an incident; 0 if there is no limit.");
	put_gauge(out, "lag_seconds", seconds(metrics->lag).text,
		  "How far the reading of records is behind the kernel.");
	put_counter(out, "incidents_total", stalls->incidents, "Incidents, saved or not.");
	put_counter(out, "skipped_incidents_total", incidents->skipped,
		    "Incidents of a storm, which got no line and no file.");
	put_counter(out, "failed_saves_total", incidents->failed_saves,
		    "Incidents whose file could not be written.");
	put_counter(out, "failed_hooks_total", incidents->failed_hooks,
		    "Runs of --on-incident that failed, were killed or were left out.");
	put_counter(out, "records_total", stalls->records, "Trace records that were read.");
	put_counter(out, "lost_records_total", stalls->lost_records,
		    "Trace records that the kernel overwrote before they were read.");
	put_counter(out, "losses_total", stalls->losses,
		    "Gaps in the records, also those of unknown size.");
	put_causes(out, stalls);
	put_histogram(out, "interruption_seconds", &stalls->interruptions,
		      "Interruptions of watched threads.");
	put_histogram(out, "wakeup_latency_seconds", &stalls->wakeups,
		      "From when a watched thread was due until it ran.");
}
