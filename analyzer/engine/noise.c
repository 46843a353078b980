/*
 * osnoise reports an activity when it is over, and leaves out of its duration what nested in it.
 * It logs no switches: a thread that got in the way reports itself, under its own pid.
 */
#include "analyzer/driver/pass.h"

#define MAX_HELD 1024

struct tg_noise_report {
	struct tg_event event;
	int64_t time;
};

static bool is_about_thread(const struct tg_event *event)
{
	return event->activity.type == TG_ACT_THREAD;
}

bool tg_noise_is_aside(const struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_process *process = cpu->task ? cpu->task->process : NULL;

	if (!process || event->pid == process->pid || cpu->noise.task_left)
		return false;
	/* Only osnoise's own loop is sure to come back. */
	return is_about_thread(event) ||
	       (!cpu->seen.switches && event->pid != TG_NO_PID && process->comm &&
		strncmp(process->comm->text, "osnoise/", strlen("osnoise/")) == 0);
}

static void run_edge(struct tg_cpu *cpu, struct tg_event event, enum tg_event_type type,
		     int64_t time)
{
	event.type = (uint8_t)type;
	event.context = TG_CONTEXT_UNKNOWN;
	event.activity.object = 0;
	tg_cpu_run_record(cpu, &event, (struct tg_role){ TG_ROLE_NONE },
			  time > cpu->now ? time : cpu->now);
}

/* The activity's own events, if it has any, are more exact. */
static bool is_redundant(const struct tg_cpu *cpu, const struct tg_activity_fields *past)
{
	uint32_t types = TG_BIT(past->type);

	if (past->type == TG_ACT_IRQ)
		types |= TG_BIT(tg_handler_type(past->name));
	return past->type == TG_ACT_THREAD ? cpu->seen.switches : cpu->seen.begins & types;
}

static void replay_interrupt(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (tg_nmi_feed(cpu, event, (struct tg_role){ TG_ROLE_NONE }, time) ||
	    is_redundant(cpu, &event->activity))
		return;
	run_edge(cpu, *event, TG_EVENT_BEGIN, time - event->activity.duration);
	cpu->now = time;
	run_edge(cpu, *event, TG_EVENT_END, time);
}

void tg_noise_flush(struct tg_cpu *cpu)
{
	struct tg_noise *noise = &cpu->noise;

	for (size_t i = 0; i < noise->held_count; i++)
		replay_interrupt(cpu, &noise->held[i].event, noise->held[i].time);
	free(tg_take(noise->held));
	noise->held_count = 0;
}

static void replay_thread(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	int64_t begin = time - event->activity.duration;

	for (size_t i = 0; i < cpu->noise.held_count && begin > 0; i++)
		begin -= cpu->noise.held[i].event.activity.duration;
	run_edge(cpu, *event, TG_EVENT_BEGIN, begin);

	/* No silence inside it is user mode. */
	bool marked = cpu->marked;

	cpu->marked = true;
	tg_noise_flush(cpu);
	run_edge(cpu, *event, TG_EVENT_END, time);
	cpu->marked = marked;
}

void tg_noise_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_noise *noise = &cpu->noise;

	if (!is_about_thread(event) && tg_noise_is_aside(cpu, event)) {
		if (noise->held_count == MAX_HELD)
			tg_noise_flush(cpu);
		*tg_append(noise->held, noise->held_count) =
			(struct tg_noise_report){ *event, time };
	} else if (!is_about_thread(event)) {
		replay_interrupt(cpu, event, time);
	} else if (event->activity.number == cpu->task->process->pid) {
		/* It was in the way of timerlat, or of nothing. */
		noise->task_left = true;
	} else if (!is_redundant(cpu, &event->activity)) {
		replay_thread(cpu, event, time);
	}
}
