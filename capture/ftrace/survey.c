// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/survey.h"

#include <kbuffer.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"
#include "capture/host/sysroot.h"
#include "core/hash.h"

/* These keep the recording's description small, and a cycle of reused pids finite. */
enum { MAX_PLACES = 65536, MAX_MAPPINGS = 1024, MAX_TASKS = 32768, MAX_GENERATIONS = 64 };
enum { MAX_KNOWN_TASKS = 1 << 17, COMM_SIZE = 16, USER_FRAMES = 8 };

/* The fields that we read, by the event that has them. */
enum role { FAULT, USER_STACK, FORK, MOVE, RENAME, ROLES };
enum { FIELDS = 2 };

static const struct {
	const char *event, *fields[FIELDS];
} roles[ROLES] = {
	[FAULT] = { "page_fault_user", { "ip" } },
	[USER_STACK] = { "user_stack", { "caller" } },
	[FORK] = { "task_newtask", { "pid", "clone_flags" } },
	[MOVE] = { "cgroup_attach_task", { "pid", "dst_path" } },
	[RENAME] = { "task_rename", { "oldcomm" } },
};

/* The start of every record. */
struct common {
	uint16_t type;
	uint8_t flags, preempt_count;
	int32_t pid;
};

/* A page of user code that a task ran. */
struct place {
	struct place_key {
		int64_t pid, address;
	} key;
	UT_hash_handle hh;
};

struct task {
	int32_t pid;
	char *name; /* NULL if it is not known */
	UT_hash_handle hh;
};

struct tg_survey {
	struct {
		int type, offsets[FIELDS];
	} layouts[ROLES];
	struct tg_census *census;
	struct kbuffer *reader;
	int32_t *parents; /* by pid; few of its pages are ever touched */
	/* In a container: COMMAND's pid as we know it, and as the kernel does. Otherwise 0. */
	int32_t our_pid, kernel_pid;
	int64_t exec_ns;
	char our_comm[COMM_SIZE];

	/* Of the last walk. */
	struct task *tasks;
	struct place *places;
};

/* Where a walk stands. */
struct walk {
	struct tg_survey *survey;
	struct tg_kallsyms *kallsyms;
	size_t page_size;
	int64_t start_ns;
	struct tg_recorded_cpu *target; /* NULL on any other CPU */
	bool started, lost;
	int32_t last_pid;
};

struct tg_survey *tg_survey_create(const struct tg_event_formats *formats, struct tg_census *census)
{
	struct tg_survey *survey = tg_alloc(1, sizeof(*survey));
	struct tep_handle *tep = tep_alloc();

	survey->parents = tg_alloc(TG_MAX_PID + 1, sizeof(*survey->parents));
	survey->reader = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST);
	if (!tep || !survey->reader)
		tg_out_of_memory();
	for (size_t i = 0; i < formats->count; i++)
		tep_parse_event(tep, formats->list[i].text, strlen(formats->list[i].text),
				formats->list[i].system);
	for (size_t role = 0; role < ROLES; role++) {
		struct tep_event *event = tep_find_event_by_name(tep, NULL, roles[role].event);

		for (size_t i = 0; event && i < FIELDS && roles[role].fields[i]; i++) {
			const struct tep_format_field *field =
				tep_find_field(event, roles[role].fields[i]);

			survey->layouts[role].offsets[i] = field ? field->offset : 0;
			event = field ? event : NULL;
		}
		survey->layouts[role].type = event ? event->id : -1;
	}
	survey->census = census;
	prctl(PR_GET_NAME, survey->our_comm);
	tep_free(tep);
	return survey;
}

static void release_task(struct task *task)
{
	free(task->name);
	free(task);
}

static void forget_walk(struct tg_survey *survey)
{
	TG_HASH_RELEASE(survey->tasks, release_task);
	TG_HASH_RELEASE(survey->places, free);
}

void tg_survey_destroy(struct tg_survey *survey)
{
	forget_walk(survey);
	kbuffer_free(survey->reader);
	free(survey->parents);
	free(survey);
}

static struct task *find_task(const struct tg_survey *survey, int32_t pid)
{
	struct task *task;

	HASH_FIND(hh, survey->tasks, &pid, sizeof(pid), task);
	return task;
}

static void note_task(struct tg_survey *survey, int32_t pid)
{
	if (pid <= 0 || find_task(survey, pid))
		return;

	struct task *task = tg_alloc(1, sizeof(*task));

	task->pid = pid;
	HASH_ADD(hh, survey->tasks, pid, sizeof(pid), task);
}

static void note_place(struct tg_survey *survey, int32_t pid, const char *field)
{
	struct place_key key;
	struct place *place;
	unsigned long address;

	memcpy(&address, field, sizeof(address));
	if (!address)
		return;
	memset(&key, 0, sizeof(key));
	key.pid = pid;
	key.address = (int64_t)(address & ~0xfffUL);
	HASH_FIND(hh, survey->places, &key, sizeof(key), place);
	if (place || HASH_COUNT(survey->places) >= MAX_PLACES)
		return;
	place = tg_alloc(1, sizeof(*place));
	place->key = key;
	HASH_ADD(hh, survey->places, key, sizeof(key), place);
}

static void note_fields(struct tg_survey *survey, enum role role, int32_t pid, const char *record,
			int64_t time)
{
	const char *first = record + survey->layouts[role].offsets[0];
	const char *second = record + survey->layouts[role].offsets[1];
	unsigned long clone_flags;
	uint32_t location;
	int32_t other;

	memcpy(&other, first, sizeof(other));
	switch (role) {
	case FAULT:
		note_place(survey, pid, first);
		break;
	case USER_STACK:
		for (size_t frame = 0; frame < USER_FRAMES; frame++)
			note_place(survey, pid, first + frame * sizeof(long));
		break;
	case FORK:
		memcpy(&clone_flags, second, sizeof(clone_flags));
		survey->parents[other] = pid;
		tg_census_note_fork(survey->census, time, pid, other, clone_flags);
		break;
	case MOVE:
		memcpy(&location, second, sizeof(location));
		tg_census_note_move(survey->census, time, other, record + (location & 0xffff));
		break;
	default:
		/* COMMAND is let go as the window opens, and bears our name until its exec. */
		if (survey->our_pid && (!survey->kernel_pid || time < survey->exec_ns) &&
		    strncmp(first, survey->our_comm, COMM_SIZE) == 0) {
			survey->kernel_pid = pid;
			survey->exec_ns = time;
		}
	}
}

static void visit_record(struct walk *walk, const char *record, int64_t time)
{
	struct tg_survey *survey = walk->survey;
	struct common common;

	memcpy(&common, record, sizeof(common));
	/* No other task can get the CPU without leaving a record. Earlier ones speak for
	 * themselves. */
	if (walk->target && !walk->started) {
		walk->target->pid = walk->lost || time < walk->start_ns ? -1 : common.pid;
		walk->started = true;
	}
	walk->lost = false;
	if (common.pid != walk->last_pid)
		note_task(survey, common.pid);
	walk->last_pid = common.pid;
	for (enum role role = 0; role < ROLES; role++)
		if (survey->layouts[role].type == common.type)
			note_fields(survey, role, common.pid, record, time);
}

static void visit_pages(void *context, char *pages, size_t size)
{
	const unsigned long missed_events = 1UL << 31;
	struct walk *walk = context;
	struct kbuffer *reader = walk->survey->reader;
	unsigned long long time;
	unsigned long commit;

	for (char *page = pages; page < pages + size; page += walk->page_size) {
		memcpy(&commit, page + sizeof(time), sizeof(commit));
		walk->lost |= (commit & missed_events) != 0;
		kbuffer_load_subbuffer(reader, page);
		for (const char *record = kbuffer_read_event(reader, &time); record;
		     record = kbuffer_next_event(reader, &time)) {
			visit_record(walk, record, (int64_t)time);
			tg_kallsyms_mark(walk->kallsyms, record,
					 (size_t)kbuffer_event_size(reader));
		}
	}
}

/* The kernel remembers the names of dead tasks, but only saves one when its task is switched. */
static void name_tasks(struct tg_survey *survey)
{
	TG_FREE char *saved = tracefs_instance_file_read(NULL, "saved_cmdlines", NULL);

	if (tg_host_has_kernel_pids())
		for (struct task *task = survey->tasks; task; task = task->hh.next)
			task->name = tg_sysroot_read("", "/proc/%d/comm", task->pid);
	for (char *rest = saved; rest;) {
		char *name = strsep(&rest, "\n");
		struct task *task = find_task(survey, (int32_t)strtol(name, &name, 10));

		if (task && !task->name && *name == ' ')
			task->name = tg_strdup(name + 1);
	}
}

/* A flag for each pid; few of its pages are ever touched. The caller frees it. */
static bool *flag_program(const struct tg_recording *recording)
{
	bool *listed = tg_alloc(TG_MAX_PID + 1, sizeof(*listed));

	for (size_t i = 0; i < recording->task_count; i++)
		listed[recording->tasks[i]] = true;
	if (recording->pid > 0)
		listed[recording->pid] = true;
	return listed;
}

static bool belongs(const struct tg_survey *survey, const struct tg_recording *recording,
		    const bool *listed, int32_t pid)
{
	const struct tg_recorded_cgroup *cgroup = tg_recording_cgroup(recording, pid);

	if (recording->cgroup && cgroup && tg_cgroup_contains(recording->cgroup, cgroup->path))
		return pid != getpid();
	for (int generation = 0; pid && generation < MAX_GENERATIONS; generation++) {
		if (listed[pid])
			return true;
		pid = survey->parents[pid];
	}
	return false;
}

static void complete_program(const struct tg_survey *survey, struct tg_recording *recording)
{
	TG_FREE bool *listed = flag_program(recording);

	for (const struct task *task = survey->tasks; task && recording->task_count < MAX_TASKS;
	     task = task->hh.next) {
		if (listed[task->pid] || !belongs(survey, recording, listed, task->pid))
			continue;
		*tg_append(recording->tasks, recording->task_count) = task->pid;
		listed[task->pid] = true;
	}
	/* In a pid namespace, a thread knows itself by another number than the trace does. */
	for (size_t i = 0; i < recording->region_count; i++)
		if (recording->regions[i].pid >= 0 &&
		    (recording->regions[i].pid > TG_MAX_PID || !listed[recording->regions[i].pid]))
			recording->regions[i].pid = -1;
}

static int by_pid(const void *a, const void *b)
{
	return TG_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void describe_tasks(struct tg_survey *survey, struct tg_recording *recording)
{
	TG_FREE int32_t *pids = NULL;
	size_t count = 0;

	for (size_t i = 0; i < recording->task_count; i++)
		note_task(survey, recording->tasks[i]);
	for (const struct task *task = survey->tasks; task && count < MAX_KNOWN_TASKS;
	     task = task->hh.next)
		*tg_append(pids, count) = task->pid;
	tg_sort(pids, count, sizeof(*pids), by_pid);
	tg_census_describe(survey->census, pids, count, recording);
}

static void name_targets(const struct tg_survey *survey, struct tg_recording *recording)
{
	for (size_t i = 0; i < recording->cpu_count; i++) {
		struct tg_recorded_cpu *target = &recording->cpus[i];
		const struct task *task = find_task(survey, target->pid);

		free(target->comm);
		target->comm = task && task->name ? tg_strdup(task->name) : NULL;
	}
}

struct tg_error *tg_survey_walk(struct tg_survey *survey, const struct tg_spool *spool,
				struct tg_kallsyms *kallsyms, struct tg_recording *recording)
{
	forget_walk(survey);
	if (recording->command && !survey->our_pid && !tg_host_has_kernel_pids())
		survey->our_pid = recording->pid;
	for (size_t i = 0; i < spool->stream_count; i++) {
		const struct tg_stream *stream = &spool->streams[i];
		struct walk walk = { survey, kallsyms, spool->page_size, recording->start_ns,
				     i < recording->cpu_count ? &recording->cpus[i] : NULL };

		TG_TRY(tg_spool_read(spool, stream, recording->start_ns, visit_pages, &walk));
		if (walk.target)
			note_task(survey, walk.target->pid);
	}
	if (!tg_host_has_kernel_pids())
		recording->pid = survey->kernel_pid ? survey->kernel_pid : -1;
	describe_tasks(survey, recording);
	name_tasks(survey);
	name_targets(survey, recording);
	complete_program(survey, recording);
	return NULL;
}

static void add_mapping(struct tg_recording *recording, int32_t pid, const struct tg_mapping *new)
{
	for (size_t i = 0; i < recording->mapping_count; i++) {
		const struct tg_mapping *old = &recording->mappings[i];

		if (old->pid == pid && old->start == new->start && old->offset == new->offset &&
		    old->end >= new->end &&strcmp(old->path, new->path) == 0)
			return;
	}

	struct tg_mapping *copy = tg_append(recording->mappings, recording->mapping_count);

	*copy = *new;
	copy->pid = pid;
	copy->path = tg_strdup(new->path);
	copy->build_id = new->build_id ? tg_strdup(new->build_id) : NULL;
}

/* A thread, or a child that ran no other program, has the mappings of whoever forked it. */
static void add_place(const struct tg_survey *survey, struct tg_mappings *mappings,
		      const struct place_key *place, struct tg_recording *recording)
{
	int32_t owner = (int32_t)place->pid;
	int32_t process = tg_recording_tgid(recording, owner) ?: owner;
	bool found = false;

	for (int generation = 0; owner && !found && generation < MAX_GENERATIONS; generation++) {
		int32_t ours = !survey->our_pid		   ? owner :
			       owner == survey->kernel_pid ? survey->our_pid :
							     -1;
		const struct tg_mapping *mapping;
		size_t cursor = 0;

		while ((mapping = tg_mappings_next(mappings, ours, place->address, &cursor))) {
			add_mapping(recording, process, mapping);
			found = true;
		}
		owner = survey->parents[owner];
	}
}

void tg_survey_add_mappings(const struct tg_survey *survey, struct tg_mappings *mappings,
			    struct tg_recording *recording)
{
	if (!survey->our_pid && !tg_host_has_kernel_pids())
		return;

	TG_FREE bool *listed = flag_program(recording);

	for (const struct place *place = survey->places;
	     place && recording->mapping_count < MAX_MAPPINGS; place = place->hh.next)
		if (recording->pid < 0 || listed[place->key.pid])
			add_place(survey, mappings, &place->key, recording);
}

char *tg_survey_task_names(const struct tg_survey *survey)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		tg_out_of_memory();
	for (const struct task *task = survey->tasks; task; task = task->hh.next)
		if (task->name && *task->name != '\n' && *task->name)
			fprintf(out, "%d %.*s\n", task->pid, (int)strcspn(task->name, "\n"),
				task->name);
	if (fclose(out) != 0)
		tg_out_of_memory();
	return text;
}
