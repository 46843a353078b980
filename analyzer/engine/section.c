// SPDX-License-Identifier: GPL-2.0-or-later
/* The irqsoff and preemptoff tracers keep one section, and their header says what it was. */
#include "analyzer/engine/state.h"

static bool is_section_trace(const struct tg_input *input)
{
	const struct tg_name *tracer = input->latency.tracer;

	return tracer && tracer->length > 3 &&
	       strcmp(tracer->text + tracer->length - 3, "off") == 0;
}

static void open_section(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	tg_mode_resume(cpu, time);

	struct tg_frame *section = tg_top_frame(cpu);

	tg_top(cpu)->carries = 0;
	section->kind = TG_KIND_SECTION;
	section->name = cpu->engine->input->latency.started_at ?: event->name;
	section->begin_seen = section->end_seen = section->is_stated = true;
	cpu->marked = cpu->in_section = true;
}

bool tg_section_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_latency_header *header = &cpu->engine->input->latency;

	if (!is_section_trace(cpu->engine->input))
		return false;
	if (cpu->engine->totals.records == 1 && cpu->mode == TG_IN_EITHER)
		open_section(cpu, event, time);
	if (!cpu->in_section)
		return false;

	struct tg_frame *section = tg_top_frame(cpu);

	/* The tracer's own last records follow the end, and an excerpt may stop before it. */
	cpu->now = header->latency_ns == TG_UNKNOWN ? time : section->begin + header->latency_ns;
	if (cpu->now > cpu->task->thread.records.end)
		cpu->task->thread.records.end = cpu->now;
	if (event->type == TG_EVENT_STACK)
		section->stack = tg_intern_stack(cpu->engine, event);
	else if (event->type == TG_EVENT_FUNCTION)
		tg_notify(cpu->engine, on_calls, event, 1, event->time, section->serial);
	return true;
}
