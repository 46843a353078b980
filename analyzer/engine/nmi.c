// SPDX-License-Identifier: GPL-2.0-or-later
/* NMIs, which fire no marker and so can lie anywhere, even inside a gap. */
#include "analyzer/engine/state.h"

static bool is_handler_report(const struct tg_event *event)
{
	return event->type == TG_EVENT_PAST && event->activity.type == TG_ACT_NMI;
}

static bool is_entry(struct tg_symbol symbol)
{
	return symbol.class == TG_SYM_CAUSE && symbol.activity == TG_ACT_NMI;
}

static bool continues(const struct tg_cpu *cpu, const struct tg_event *event,
		      struct tg_symbol symbol, int64_t time)
{
	const struct tg_frame *nmi = tg_top_frame(cpu);

	if (is_handler_report(event))
		return time - event->activity.duration - cpu->nmi_last <= TG_NMI_SILENCE;
	if (time - cpu->nmi_last > TG_NMI_SILENCE || (is_entry(symbol) && nmi->name))
		return false;
	if (event->context != TG_CONTEXT_UNKNOWN)
		return event->context == TG_CONTEXT_NMI;
	return event->type <= TG_EVENT_RETURN && symbol.class < TG_SYM_USER_ENTER ?
		       true :
		       is_entry(symbol);
}

/* Every registered handler logs itself, and the one that handled it gives the name. */
static void name_after(struct tg_frame *nmi, const struct tg_activity_fields *handler)
{
	if (handler->number != 0 || !nmi->name)
		nmi->name = handler->name;
}

/* With no function records around it, the handler's own duration is all that shows. */
static void add_handler(struct tg_cpu *cpu, const struct tg_activity_fields *handler, int64_t time)
{
	int64_t begin = time - handler->duration;
	struct tg_frame *nmi =
		&tg_stack_push(cpu, TG_ACT_NMI, -1, begin > cpu->now ? begin : cpu->now)->frame;

	nmi->name = handler->name;
	nmi->is_stated = true;
	nmi->begin_seen = handler->number != 0;
	tg_stack_pop(cpu, cpu->stack.count - 1, time, true);
}

bool tg_nmi_feed(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		 int64_t time)
{
	bool inside = tg_top(cpu)->type == TG_ACT_NMI;

	if (inside && !continues(cpu, event, symbol, time)) {
		tg_stack_pop(cpu, cpu->stack.count - 1, cpu->nmi_last, false);
		inside = false;
	}
	if (!inside && event->context != TG_CONTEXT_NMI && !is_handler_report(event) &&
	    !is_entry(symbol))
		return false;

	if (!inside)
		tg_mode_catch_up(cpu,
				 time - (is_handler_report(event) ? event->activity.duration : 0));
	cpu->nmi_last = time;
	if (!inside && is_handler_report(event)) {
		add_handler(cpu, &event->activity, time);
		return true;
	}
	if (!inside)
		tg_stack_push(cpu, TG_ACT_NMI, -1, time);

	struct tg_frame *nmi = tg_top_frame(cpu);

	if (is_handler_report(event) || event->type == TG_EVENT_BEGIN)
		name_after(nmi, &event->activity);
	if (event->type != TG_EVENT_FUNCTION)
		return true;
	if (!nmi->name && symbol.class == TG_SYM_NONE &&
	    event->call.caller == cpu->engine->nmi_handle)
		nmi->name = event->name;
	tg_notify(cpu->engine, on_calls, event, 1, time, nmi->serial);
	return true;
}
