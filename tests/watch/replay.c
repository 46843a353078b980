// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * replay EVENTS [METRICS]: makes up the ring-buffer pages of four busy CPUs, reads them as a watch
 * does, and prints what that found and took as JSON. Each hundred events hold a fork, whose child
 * takes a name of its own. After each 250,000 events of CPU 0, hog takes that CPU for 60 ms.
 */
#include <err.h>
#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>

#include "commands/watch/monitor.h"
#include "commands/writable.h"
#include "reports/render/metrics.h"

enum { CPUS = 4, PAGE = 4096, PAGE_HEADER = 16, CYCLE_EVENTS = 100, HOG_CYCLES = 2500 };
enum { FIRST_SERVER = 100, FIRST_HELPER = 200, FIRST_CHILD = 1000, CHILD_PIDS = 1000000 };
enum { RUNNABLE = 0, SLEEPING = 1, DEAD = 16, IN_HARDIRQ = 9 };
enum { SYS_READ = 0, SYS_CLONE = 56, SYS_EXIT = 60, SYS_POLL = 7 };
enum type { ENTER = 1, LEAVE, TICK, TICK_END, TIMER, TIMER_END, SWITCH, WAKE, FORK, RENAME, EXIT };

#define STEP TG_US
#define SLICE (50 * TG_MS)
#define TICK_FUNCTION UINT64_C(0xffffffff81000100)

/* Every record has these fields, or the first few of them. */
struct record {
	uint16_t type;
	uint8_t flags, preempt_count;
	int32_t current;
	int64_t number;
	char comm[16];
	int32_t pid, prio;
	char next_comm[16];
	int32_t next_pid, next_prio;
};

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"
#define FORMAT(name, id, fields) "name: " name "\nID: " #id "\nformat:\n" fields "\nprint fmt: "
#define TASK FIELD("char comm[16]", 16, 16) FIELD("int pid", 32, 4) FIELD("int prio", 36, 4)

static char *formats[] = {
	FORMAT("sys_enter", 1, FIELD("long id", 8, 8) FIELD("unsigned long args[6]", 16, 48)),
	FORMAT("sys_exit", 2, FIELD("long id", 8, 8)),
	FORMAT("local_timer_entry", 3, FIELD("int vector", 8, 4)),
	FORMAT("local_timer_exit", 4, FIELD("int vector", 8, 4)),
	FORMAT("hrtimer_expire_entry", 5, FIELD("void * function", 8, 8)),
	FORMAT("hrtimer_expire_exit", 6, FIELD("void * hrtimer", 8, 8)),
	FORMAT("sched_switch", 7,
	       FIELD("long prev_state", 8, 8) FIELD("char prev_comm[16]", 16, 16)
		       FIELD("int prev_pid", 32, 4) FIELD("int prev_prio", 36, 4)
			       FIELD("char next_comm[16]", 40, 16) FIELD("int next_pid", 56, 4)
				       FIELD("int next_prio", 60, 4)) "{ 1, \"S\" }, { 16, \"X\" }",
	FORMAT("sched_waking", 8, FIELD("int target_cpu", 8, 4) TASK),
	FORMAT("task_newtask", 9, FIELD("unsigned long clone_flags", 8, 8) TASK),
	FORMAT("task_rename", 10, FIELD("char newcomm[16]", 16, 16) FIELD("int pid", 32, 4)),
	FORMAT("sched_process_exit", 11, TASK),
};

struct task {
	int32_t pid;
	char comm[16];
};

struct cpu {
	int id;
	int64_t time, last_time, cycles;
	struct task current;
	uint8_t *page;
	uint64_t used;
};

struct replay {
	struct cpu cpus[CPUS];
	int64_t cycles; /* of each CPU */
	int64_t making_ns;
};

static int64_t cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * TG_SECOND + now.tv_nsec;
}

static void put(struct cpu *cpu, struct record record, size_t size)
{
	if (PAGE_HEADER + cpu->used + 4 + size > PAGE) {
		cpu->page += PAGE;
		cpu->used = 0;
	}
	if (!cpu->used) {
		memcpy(cpu->page, &cpu->time, sizeof(cpu->time));
		cpu->last_time = cpu->time;
	}

	uint32_t header = (uint32_t)(cpu->time - cpu->last_time) << 5 | (uint32_t)size / 4;

	record.current = cpu->current.pid;
	memcpy(cpu->page + PAGE_HEADER + cpu->used, &header, 4);
	memcpy(cpu->page + PAGE_HEADER + cpu->used + 4, &record, size);
	cpu->used += 4 + size;
	memcpy(cpu->page + sizeof(cpu->time), &cpu->used, sizeof(cpu->used));
	cpu->last_time = cpu->time;
	cpu->time += STEP;
}

static void put_number(struct cpu *cpu, enum type type, uint8_t flags, int64_t number)
{
	put(cpu, (struct record){ (uint16_t)type, flags, .number = number },
	    type == ENTER ? sizeof(struct record) : offsetof(struct record, comm));
}

static void put_task(struct cpu *cpu, enum type type, struct task task, int64_t number)
{
	struct record record = { (uint16_t)type, .number = number, .pid = task.pid, .prio = 120 };

	memcpy(record.comm, task.comm, sizeof(task.comm));
	put(cpu, record, offsetof(struct record, next_comm));
}

static void switch_to(struct cpu *cpu, int state, struct task next)
{
	struct record record = { SWITCH,      .number = state,	    .pid = cpu->current.pid,
				 .prio = 120, .next_pid = next.pid, .next_prio = 120 };

	memcpy(record.comm, cpu->current.comm, sizeof(next.comm));
	memcpy(record.next_comm, next.comm, sizeof(next.comm));
	put(cpu, record, sizeof(record));
	cpu->current = next;
}

static void put_child(struct cpu *cpu)
{
	struct task server = cpu->current, child = server;
	int64_t serial = cpu->cycles * CPUS + cpu->id;

	child.pid = FIRST_CHILD + (int32_t)(serial % CHILD_PIDS);
	put_number(cpu, ENTER, 0, SYS_CLONE);
	put_task(cpu, FORK, child, 0);
	put_task(cpu, WAKE, child, cpu->id);
	put_number(cpu, LEAVE, 0, SYS_CLONE);
	switch_to(cpu, RUNNABLE, child);
	put_number(cpu, LEAVE, 0, SYS_CLONE);
	snprintf(cpu->current.comm, sizeof(child.comm), "j\"\\\n\xff%x", (unsigned int)serial);
	put_task(cpu, RENAME, cpu->current, 0);
	put_number(cpu, ENTER, 0, SYS_EXIT);
	put_task(cpu, EXIT, cpu->current, 0);
	switch_to(cpu, DEAD, server);
}

static void put_tick_and_helper(struct cpu *cpu)
{
	bool hogs = !cpu->id && cpu->cycles % HOG_CYCLES == HOG_CYCLES / 2;
	struct task server = cpu->current;
	struct task helper = hogs ? (struct task){ FIRST_HELPER - 1, "hog" } :
				    (struct task){ FIRST_HELPER + cpu->id, "helper" };

	put_number(cpu, TICK, IN_HARDIRQ, 236);
	put_number(cpu, TIMER, IN_HARDIRQ, (int64_t)TICK_FUNCTION);
	put_number(cpu, TIMER_END, IN_HARDIRQ, 0);
	put_number(cpu, TICK_END, IN_HARDIRQ, 236);
	put_number(cpu, ENTER, 0, SYS_READ);
	put_task(cpu, WAKE, helper, cpu->id);
	put_number(cpu, LEAVE, 0, SYS_READ);
	switch_to(cpu, RUNNABLE, helper);
	put_number(cpu, LEAVE, 0, SYS_POLL);
	cpu->time += hogs ? 60 * TG_MS : 0;
	put_number(cpu, ENTER, 0, SYS_POLL);
	switch_to(cpu, SLEEPING, server);
	put_task(cpu, WAKE, server, cpu->id);
}

static void put_cycle(struct cpu *cpu)
{
	for (int i = 0; i < (CYCLE_EVENTS - 22) / 2; i++) {
		put_number(cpu, ENTER, 0, SYS_READ);
		put_number(cpu, LEAVE, 0, SYS_READ);
	}
	put_child(cpu);
	put_tick_and_helper(cpu);
	cpu->cycles++;
}

static struct tg_error *make_pages(void *context, size_t buffer, int64_t until_ns, void *pages,
				   size_t *size)
{
	struct replay *replay = context;
	struct cpu *cpu = &replay->cpus[buffer];
	int64_t start = cpu_time();

	cpu->page = pages;
	cpu->used = 0;
	while (cpu->time <= until_ns && cpu->cycles < replay->cycles &&
	       cpu->page + 3 * PAGE <= (uint8_t *)pages + *size)
		put_cycle(cpu);
	*size = cpu->used ? (size_t)(cpu->page - (uint8_t *)pages) + PAGE : 0;
	replay->making_ns += cpu_time() - start;
	return NULL;
}

static void check_incident(void *context, const struct tg_incident *incident)
{
	if (strcmp(incident->longest.comm, "server") != 0 || incident->longest.cpu != 0)
		errx(1, "an incident of %s on CPU %d", incident->longest.comm,
		     incident->longest.cpu);
}

static void check(struct tg_error *error)
{
	if (error)
		errx(1, "%s", error->message);
}

static void render(const void *metrics, FILE *out)
{
	tg_render_metrics(metrics, out);
}

/* Notes the most heap that each half of the replay has used. */
static void run(struct replay *replay, struct tg_monitor *monitor, size_t heap[2])
{
	int64_t clock = TG_SECOND;

	while (replay->cpus->cycles < replay->cycles || clock < replay->cpus->time) {
		clock += SLICE;
		check(tg_monitor_read(monitor, clock, false));

		struct mallinfo2 usage = mallinfo2();
		size_t *most = &heap[replay->cpus->cycles > replay->cycles / 2];

		*most = MAX(*most, usage.uordblks + usage.hblkhd);
		tg_monitor_settle(monitor, clock, clock - 5 * TG_SECOND);
	}
	tg_detector_finish(monitor->detector, clock);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: replay EVENTS [METRICS]");

	struct replay replay = { .cycles = strtoll(argv[1], NULL, 10) / CYCLE_EVENTS / CPUS };
	struct tg_recorded_cpu recorded[CPUS];
	int numbers[CPUS];

	for (int id = 0; id < CPUS; id++) {
		replay.cpus[id] = (struct cpu){ id, TG_SECOND + 250 * id,
						.current = { FIRST_SERVER + id, "server" } };
		recorded[id] = (struct tg_recorded_cpu){ numbers[id] = id, .pid = -1 };
	}

	const struct tg_tracing_data data = { .page_size = PAGE,
					      .long_size = 8,
					      .formats = formats,
					      .format_count = ARRAY_SIZE(formats),
					      .kallsyms =
						      "ffffffff81000100 t tick_nohz_handler\n" };
	const struct tg_live_buffers buffers = { &data, numbers, CPUS, make_pages, &replay };
	const struct tg_detector_options options = { 45 * TG_MS, TG_TIMED_TRIGGERS,
						     .on_incident = check_incident };
	const struct tg_recording recording = { .arch = "x86_64",
						.pid = -1,
						.cpus = recorded,
						.cpu_count = CPUS,
						.follows_program = true };
	TG_AUTO(tg_monitor) *monitor = tg_monitor_create(&buffers, &options, &recording);
	int64_t start = cpu_time();
	size_t heap[2] = {};
	struct rusage usage;

	run(&replay, monitor, heap);

	double seconds = (double)(cpu_time() - start - replay.making_ns) / TG_SECOND;
	const struct tg_metrics metrics = { tg_detector_totals(monitor->detector),
					    &(struct tg_incident_totals){}, true,
					    time(NULL) * TG_SECOND, options.limit };

	if (argv[2])
		check(tg_write_file(argv[2], (struct tg_writer){ render, &metrics }));
	getrusage(RUSAGE_SELF, &usage);
	printf("{\"events\": %" PRId64 ", \"forks\": %" PRId64 ", \"incidents\": %" PRId64
	       ", \"events_per_second\": %.0f, \"peak_kib\": %ld, \"heap_kib\": [%zu, %zu]}\n",
	       metrics.stalls->records, replay.cycles * CPUS, metrics.stalls->incidents,
	       (double)metrics.stalls->records / seconds, usage.ru_maxrss, heap[0] >> 10,
	       heap[1] >> 10);
	return 0;
}
