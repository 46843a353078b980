/* NMIs, which fire no marker and so can lie anywhere, even inside a gap. */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

static bool is_handler_report(const struct tg_event *event)
{
	return event->type == TG_EVENT_PAST && event->activity.type == TG_ACT_NMI;
}

static bool is_entry(struct tg_role role)
{
	return role.type == TG_ROLE_CAUSE && role.activity == TG_ACT_NMI;
}

static bool continues(const struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		      int64_t time)
{
	const struct tg_episode *nmi = tg_top_episode(cpu);

	if (is_handler_report(event))
		return time - event->activity.duration - cpu->nmi_last <= TG_NMI_SILENCE;
	if (time - cpu->nmi_last > TG_NMI_SILENCE || (is_entry(role) && nmi->name))
		return false;
	if (event->context != TG_CONTEXT_UNKNOWN)
		return event->context == TG_CONTEXT_NMI;
	return event->type <= TG_EVENT_RETURN && role.type < TG_ROLE_USER_ENTER ? true :
										  is_entry(role);
}

/* Every registered handler logs itself, and the one that handled it gives the name. */
static void name_after(struct tg_episode *nmi, const struct tg_activity_fields *handler)
{
	if (handler->number != 0 || !nmi->name)
		nmi->name = handler->name;
}

/* With no function records around it, the handler's own duration is all that shows. */
static void add_handler(struct tg_cpu *cpu, const struct tg_activity_fields *handler, int64_t time)
{
	int64_t begin = time - handler->duration;
	struct tg_episode *nmi =
		&tg_stack_push(cpu, TG_ACT_NMI, -1, begin > cpu->now ? begin : cpu->now)->episode;

	nmi->name = handler->name;
	nmi->begin_seen = handler->number != 0;
	tg_stack_pop(cpu, cpu->stack.count - 1, time, true);
}

bool tg_nmi_feed(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		 int64_t time)
{
	bool inside = tg_top(cpu)->type == TG_ACT_NMI;

	if (inside && !continues(cpu, event, role, time)) {
		tg_stack_pop(cpu, cpu->stack.count - 1, cpu->nmi_last, false);
		inside = false;
	}
	if (!inside && event->context != TG_CONTEXT_NMI && !is_handler_report(event) &&
	    !is_entry(role))
		return false;

	if (!inside)
		tg_edges_catch_up(cpu, time);
	cpu->nmi_last = time;
	if (!inside && is_handler_report(event)) {
		add_handler(cpu, &event->activity, time);
		return true;
	}
	if (!inside)
		tg_stack_push(cpu, TG_ACT_NMI, -1, time);

	struct tg_episode *nmi = tg_top_episode(cpu);

	if (is_handler_report(event) || event->type == TG_EVENT_BEGIN)
		name_after(nmi, &event->activity);
	if (event->type != TG_EVENT_FUNCTION)
		return true;
	if (!nmi->name && role.type == TG_ROLE_NONE && event->call.caller == cpu->pass->nmi_handle)
		nmi->name = event->name;
	if (cpu->watch)
		tg_calls_add(&cpu->watch->calls, event, time, nmi->serial);
	return true;
}
