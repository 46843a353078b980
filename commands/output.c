// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/output.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "commands/messages.h"
#include "commands/writable.h"
#include "reports/pages/timeline.h"

struct tg_format {
	const char *name;
	/* A format renders each document by itself, */
	void (*render)(const struct tg_doc *doc, struct tg_style style, FILE *out);
	const char *separator;
	/* or all of them around their timeline. */
	void (*render_all)(struct tg_doc *const *docs, size_t count, FILE *out);
	struct tg_timeline_limits limits;
	size_t call_trees;
	/* Runs before the file is created. */
	struct tg_error *(*check)(const struct tg_timeline *timeline);
	/* A pattern for the names that promise it, or NULL. */
	const char *file_names;
};

static struct tg_error *check_perfetto(const struct tg_timeline *timeline)
{
	TG_FREE char *warning = tg_perfetto_warning(timeline);

	if (tg_timeline_absence(timeline))
		return tg_error(TG_ERR_USAGE, "--format perfetto: %s",
				tg_timeline_absence(timeline));
	if (warning)
		tg_warn("warning: %s", warning);
	return NULL;
}

static const struct tg_format formats[] = {
	{ "text", tg_render_text, "\n\n" },
	{ "markdown", tg_render_markdown, "", .file_names = "*.@(md|markdown)" },
	{ "json", tg_render_json, "", .file_names = "*.json?(l)" },
	{ "html", .render_all = tg_render_html, .limits = TG_HTML_LIMITS, .call_trees = 100,
	  .file_names = "*.htm?(l)" },
	{ "perfetto", .render_all = tg_render_perfetto, .limits = TG_PERFETTO_LIMITS,
	  .check = check_perfetto },
};

static bool can_use(const struct tg_output *output, const struct tg_format *format)
{
	return format->render || (output && output->has_timeline);
}

char *tg_output_list_formats(const struct tg_output *output)
{
	char *list = tg_format("%s (the default)", formats[0].name);

	for (size_t i = 1; i < ARRAY_SIZE(formats) && can_use(output, &formats[i]); i++) {
		bool is_last = i + 1 == ARRAY_SIZE(formats) || !can_use(output, &formats[i + 1]);

		tg_concat(&list, "%s%s", is_last ? " or " : ", ", formats[i].name);
	}
	return list;
}

struct tg_error *tg_output_choose_format(struct tg_output *output, const char *name)
{
	TG_FREE char *known = tg_output_list_formats(output);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (strcmp(name, formats[i].name) != 0)
			continue;
		if (!can_use(output, &formats[i]))
			return tg_error(TG_ERR_USAGE,
					"%s draws a timeline, which only report and record have; "
					"use %s",
					name, known);
		output->format = &formats[i];
		return NULL;
	}
	return tg_error(TG_ERR_USAGE, "'%s' is none of %s", name, known);
}

static const struct tg_format *format_of(const struct tg_output *output)
{
	return output->format ? output->format : formats;
}

bool tg_output_is_by_cpu(const struct tg_output *output)
{
	return format_of(output)->render == tg_render_json;
}

bool tg_output_draws_timeline(const struct tg_output *output)
{
	return format_of(output)->render_all != NULL;
}

bool tg_output_is_on_terminal(const struct tg_output *output)
{
	return format_of(output) == formats && !output->path && isatty(STDERR_FILENO) &&
	       isatty(fileno(output->stream ?: stdout));
}

struct tg_timeline_limits tg_output_timeline(const struct tg_output *output)
{
	return format_of(output)->limits;
}

size_t tg_output_call_trees(const struct tg_output *output)
{
	return format_of(output)->call_trees;
}

static bool wants_color(FILE *out)
{
	const char *no_color = getenv("NO_COLOR");

	return isatty(fileno(out)) && !(no_color && *no_color);
}

struct documents {
	const struct tg_output *output;
	struct tg_doc *const *docs;
	size_t count;
};

static void render(const void *context, FILE *out)
{
	const struct documents *all = context;
	const struct tg_format *format = format_of(all->output);
	struct tg_style style = { .verbose = all->output->verbose, .color = wants_color(out) };

	if (format->render_all)
		format->render_all(all->docs, all->count, out);
	for (size_t i = 0; format->render && i < all->count; i++) {
		fputs(i ? format->separator : "", out);
		format->render(all->docs[i], style, out);
	}
}

/* The name never picks the format, as scripts rely on the default. */
static void hint_at_format(const struct tg_output *output)
{
	TG_FREE char *known = tg_output_list_formats(output);

	for (size_t i = 0; !output->format && i < ARRAY_SIZE(formats); i++) {
		const struct tg_format *format = &formats[i];

		if (!format->file_names ||
		    fnmatch(format->file_names, output->path, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
			continue;
		if (can_use(output, format))
			tg_warn("%s holds plain text; for %s, add --format %s", output->path,
				format->name, format->name);
		else
			tg_warn("%s holds plain text; here --format can be %s", output->path,
				known);
	}
}

struct tg_error *tg_output_write(const struct tg_output *output, struct tg_doc *const *docs,
				 size_t count)
{
	const struct documents all = { output, docs, count };
	FILE *out = output->stream ?: stdout;

	if (format_of(output)->check)
		TG_TRY(format_of(output)->check(docs[0]->timeline));
	if (output->path) {
		TG_TRY(tg_write_file(output->path, (struct tg_writer){ render, &all }));
		hint_at_format(output);
		return NULL;
	}
	render(&all, out);
	return fflush(out) || ferror(out) ? tg_error_errno("cannot write the report") : NULL;
}
