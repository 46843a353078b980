// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What is traced on a CPU decides how its records are read, yet may show only late. So the engine
 * goes by what it knows, and notes each time that it took something not to be traced.
 */
#include "analyzer/engine/state.h"

#define VTIME (TG_HAS_VTIME_ENTER | TG_HAS_VTIME_EXIT)
#define TRACKING (TG_HAS_USER_ENTER | TG_HAS_USER_EXIT)

static enum tg_edges edges_of(uint64_t enabled)
{
	if ((enabled & VTIME) == VTIME)
		return TG_EDGES_VTIME;
	if ((enabled & TRACKING) == TRACKING)
		return TG_EDGES_CONTEXT_TRACKING;
	if (enabled & VTIME)
		return TG_EDGES_VTIME;
	if (enabled & TRACKING)
		return TG_EDGES_CONTEXT_TRACKING;
	return enabled & (TG_HAS_ENTRIES | TG_HAS_FUNCTIONS) ? TG_EDGES_INFERRED : TG_EDGES_NONE;
}

/* How a trimmed file without a list of CPUs describes its one. */
static uint64_t stated_by_trim(const struct tg_trim *trim)
{
	const uint64_t activities = TG_HAS_BEGINS(TG_ACTIVITIES) - 1;
	uint64_t stated = ((uint64_t)trim->begins & activities) |
			  ((uint64_t)trim->ends & activities) * TG_HAS_ENDS(0);

	if (strcmp(trim->edges, tg_edges_key(TG_EDGES_VTIME)) == 0)
		stated |= VTIME;
	if (strcmp(trim->edges, tg_edges_key(TG_EDGES_CONTEXT_TRACKING)) == 0)
		stated |= TRACKING;
	if (strcmp(trim->edges, tg_edges_key(TG_EDGES_NONE)) != 0)
		stated |= TG_HAS_ENTRIES;
	return stated | (trim->functions ? TG_HAS_FUNCTIONS : 0) |
	       (trim->switches ? TG_HAS_SWITCHES : 0) | (trim->pid != TG_NO_PID ? TG_HAS_PIDS : 0);
}

/* The recorder knows what it switched on, even if nothing came of it. */
static void presume_recorded(struct tg_cpu *cpu, const struct tg_recording *recording)
{
	const uint64_t basics = TG_HAS_ENTRIES | TG_HAS_SWITCHES | TG_HAS_PIDS;
	const struct tg_enabled_events *enabled = cpu->engine->enabled;

	if (recording->others_scheduled) {
		cpu->info.senders_only = false;
		cpu->shown |= basics;
	}
	for (size_t i = 0; i < recording->cpu_count; i++) {
		if (recording->cpus[i].cpu != cpu->info.id)
			continue;
		cpu->info.senders_only = false;
		cpu->shown |= basics | (recording->functions ? TG_HAS_FUNCTIONS : 0) |
			      (recording->cpus[i].nohz_full && !recording->gentle ? TRACKING : 0);
		if (recording->functions && recording->cpus[i].nohz_full &&
		    !(enabled && enabled->is_known))
			cpu->info.enabled |= VTIME;
	}
}

/* The few records that are left may not show all that was traced. */
static void presume_trimmed(struct tg_cpu *cpu, const struct tg_trim *trim)
{
	/* The file may end before the syscall that a sender was in. */
	const uint64_t ends = TG_HAS_ENDS(TG_ACTIVITIES) - TG_HAS_ENDS(0);

	cpu->info.senders_only = trim->cpu != cpu->info.id;
	if (trim->edges)
		cpu->shown |= stated_by_trim(trim) & (cpu->info.senders_only ? ends : UINT64_MAX);
	for (size_t i = 0; i < trim->cpu_count; i++) {
		if (trim->cpus[i].cpu == cpu->info.id) {
			cpu->info.senders_only = trim->cpus[i].senders_only;
			cpu->shown = (uint64_t)trim->cpus[i].enabled;
		}
	}
}

void tg_enabled_presume(struct tg_cpu *cpu)
{
	const struct tg_input *input = cpu->engine->input;
	const struct tg_enabled_events *enabled = cpu->engine->enabled;

	cpu->info.senders_only = input->recording;
	if (input->recording)
		presume_recorded(cpu, input->recording);
	if (input->trim)
		presume_trimmed(cpu, input->trim);
	cpu->info.enabled |= cpu->shown | (enabled ? enabled->by_cpu[cpu->info.id + 1] : 0);
	cpu->info.edges = edges_of(cpu->info.enabled);
}

static uint64_t shown_by(const struct tg_event *event, struct tg_symbol symbol)
{
	switch (event->type) {
	case TG_EVENT_FUNCTION:
		if (symbol.class == TG_SYM_USER_ENTER)
			return TG_HAS_FUNCTIONS | TG_HAS_VTIME_ENTER;
		if (symbol.class == TG_SYM_USER_EXIT || symbol.class == TG_SYM_OLD_USER_EXIT)
			return TG_HAS_FUNCTIONS | TG_HAS_VTIME_EXIT;
		return TG_HAS_FUNCTIONS | (symbol.class == TG_SYM_GUEST ? TG_HAS_GUEST : 0);
	case TG_EVENT_USER_ENTER:
		return TG_HAS_USER_ENTER;
	case TG_EVENT_USER_EXIT:
		return TG_HAS_USER_EXIT;
	case TG_EVENT_BEGIN:
		return TG_HAS_ENTRIES | TG_HAS_BEGINS(event->activity.type);
	case TG_EVENT_END:
		return TG_HAS_ENDS(event->activity.type);
	case TG_EVENT_PAST:
		return event->activity.type == TG_ACT_STALL ? 0 : TG_HAS_ENTRIES | TG_HAS_NOISE;
	case TG_EVENT_GUEST_ENTER:
	case TG_EVENT_GUEST_EXIT:
		return TG_HAS_ENTRIES | TG_HAS_BEGINS(TG_ACT_GUEST);
	case TG_EVENT_SWITCH:
		/* The wakeup tracers log only the switch that ends the trace. */
		return strcmp(event->name->text, "context_switch") ? TG_HAS_SWITCHES : 0;
	default:
		return 0;
	}
}

void tg_enabled_note(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol)
{
	uint64_t shown = shown_by(event, symbol);

	/* Some tracepoints and handlers give the architecture away. */
	if (event->type == TG_EVENT_BEGIN)
		tg_symbol_of(cpu->engine->symbols, event->activity.type == TG_ACT_IRQ ?
							   event->activity.name :
							   event->name);
	if ((cpu->shown & shown) == shown)
		return;
	cpu->shown |= shown;
	cpu->info.enabled |= shown;
	/* The recorder takes an activity's end with its beginning, and a fault has none. */
	if (cpu->engine->input->recording && !cpu->info.senders_only &&
	    event->type == TG_EVENT_BEGIN && event->activity.type != TG_ACT_FAULT)
		cpu->info.enabled |= TG_HAS_ENDS(event->activity.type);
	cpu->has_changed_edges |= cpu->info.edges != edges_of(cpu->info.enabled);
	cpu->info.edges = edges_of(cpu->info.enabled);
}

bool tg_engine_guessed_wrong(const struct tg_engine *engine, struct tg_enabled_events *better)
{
	bool infers = !engine->syscalls.arch || better->arch_is_inferred;
	const char *arch = infers ? engine->symbols->arch : engine->syscalls.arch;
	bool is_wrong =
		engine->has_numbers && arch && strcmp(arch, engine->syscalls.arch ?: "") != 0;

	tg_for_each_traced_cpu(cpu, engine) {
		/* Where nothing at all was logged, nothing speaks against the recorder. */
		uint64_t found = cpu->info.records ? (cpu->info.enabled & ~VTIME) | cpu->shown :
						     cpu->info.enabled;

		is_wrong |= (cpu->relied_on & found) || cpu->has_changed_edges ||
			    edges_of(found) != cpu->info.edges;
		better->by_cpu[cpu->info.id + 1] = found;
	}
	better->is_known = true;
	better->arch = arch;
	better->arch_is_inferred = infers;
	return is_wrong;
}
