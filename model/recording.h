/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What tracegap stores beside the records, as JSON: in an option of a trace.dat,
 * or after TG_RECORDING_COMMENT in a line of a trimmed text trace.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/counters.h"

#define TG_RECORDING_OPTION 0x7467 /* "tg" */
#define TG_RECORDING_COMMENT "# tracegap: "
#define TG_TRIM_COMMENT "# tracegap trim: "
#define TG_RECORDING_VERSION 1
#define TG_RECORDING_MAX_BYTES (32 << 20)
/* A recording has the first regions to end and, of those after them, some of the slowest. */
#define TG_FIRST_REGIONS 65536
#define TG_LATER_REGIONS 16384
#define TG_MAX_REGIONS (TG_FIRST_REGIONS + TG_LATER_REGIONS)
/* PID_MAX_LIMIT in the kernel. */
#define TG_MAX_PID 4194304

struct tg_recorded_cpu {
	int cpu;
	bool nohz_full;
	/* The task that was running there at start_ns: 0 for idle, -1 if not known. */
	int32_t pid;
	char *comm;
	/* The size of its buffer, and one that would have lost nothing (0 if nothing was lost). */
	int64_t buffer_kb, needed_kb;
	/* By /proc/interrupts, from just before start_ns to just after end_ns; or TG_UNKNOWN. */
	int64_t interrupts;
};

/* One of doctor's checks, as it stood before the run. */
struct tg_recorded_check {
	char *id, *status, *found, *fix;
};

/* Part of a file that a process could execute at the addresses from start up to end. */
struct tg_mapping {
	int32_t pid;
	int64_t start, end, offset;
	char *path;
	char *build_id; /* in hexadecimal */
};

/* A stretch that COMMAND marked with tracegap.h. */
struct tg_region {
	char *name;
	int64_t start_ns, end_ns;
	int32_t pid; /* of its thread, or -1 */
};

/* A cgroup of version 2 that a task of the trace was in. */
struct tg_recorded_cgroup {
	char *path; /* "/system.slice/backup.service" */
	/* "backup.service", "container 0123456789ab" or "pod UID"; NULL if the path says none. */
	char *words;
	/* The cgroup whose cpu.max limits it, which is itself or an ancestor; NULL if none does. */
	char *quota_path;
	/* That cpu.max, and how its cpu.stat grew over the window. TG_UNKNOWN without a quota. */
	int64_t quota_ns, period_ns, throttled, throttled_ns;
};

/* What /proc said of a task while it lived, or what it inherited at its fork. */
struct tg_recorded_task {
	int32_t pid;
	int32_t tgid; /* 0 if not known */
	int32_t cgroup; /* an index into cgroups, or -1 */
};

/* Someone else had tracing switched off for some or all of this time. */
struct tg_pause {
	int64_t start_ns, end_ns;
};

/* What a flight recorder saved for: the thread and window of a report that names no others. */
struct tg_recorded_incident {
	int32_t pid; /* 0 for the usual target */
	int64_t start_ns, end_ns; /* 0 for the usual window */
	int64_t limit_ns; /* a longer wake-up is late; or 0 */
};

/* Any string may be NULL. Times are on the trace's clock. */
struct tg_recording {
	char *kernel_release, *arch, *boot_line, *cpu_model, *host;
	/* Quoted for a shell. NULL if the recorder watched for a duration. */
	char *command;
	/* The tracegap command line that made the recording. */
	char *invocation;
	int exit_status; /* -1 if there is none */
	int64_t start_ns, end_ns;
	/* COMMAND's process, or that of -p; -1 if there is neither. */
	int32_t pid;
	/* That of --cgroup or --unit, or NULL. Then pid is its oldest process. */
	char *cgroup;
	/* Its threads and children, as far as the trace's fork events do not show them. */
	int32_t *tasks;
	size_t task_count;
	/* The tasks of the trace, the program's and others, in the order of their pids. */
	struct tg_recorded_task *known_tasks;
	size_t known_task_count;
	struct tg_recorded_cgroup *cgroups;
	size_t cgroup_count;
	/* How COMMAND was run: --user or NULL, --rt or 0, and --no-aslr. */
	char *user;
	int rt_priority;
	bool no_aslr;
	/* A flight recorder has forgotten the beginning, and COMMAND's first exec with it. */
	bool starts_midway;
	struct tg_recorded_incident incident;
	/* Only switches, wakings, interrupts and hrtimers: no syscalls, faults or user_enter. */
	bool gentle;
	bool functions;
	/* Why the function tracer was off although it was wanted. */
	char *functions_refusal;
	/* Made without -c: every online CPU is a target, and the report is one, on the program. */
	bool follows_program;
	/* The other CPUs have the targets' events, and not only what they aimed at a target. */
	bool others_scheduled;
	/* In the order of their starts. The reader turns them into TG_EVENT_LOST. */
	struct tg_pause *pauses;
	size_t pause_count;
	/* The target CPUs, which are traced in full. */
	struct tg_recorded_cpu *cpus;
	size_t cpu_count;
	struct tg_recorded_check *checks;
	size_t check_count;
	/* The CPUs that were left for other work, as a list. */
	char *housekeeping;
	struct tg_mapping *mappings; /* oldest first */
	size_t mapping_count;
	/* Of all of COMMAND, or in a watch of its one CPU. */
	struct tg_counters counters;
	struct tg_region *regions; /* in the order of their starts */
	size_t region_count;
	int64_t dropped_regions;
};

void tg_recording_destroy(struct tg_recording *recording);
TG_DEFINE_AUTO(tg_recording)

struct tg_recording *tg_recording_copy(const struct tg_recording *recording);

/* These accept a NULL recording, and give 0 or NULL for what it does not say. */
int32_t tg_recording_tgid(const struct tg_recording *recording, int32_t pid);
const struct tg_recorded_cgroup *tg_recording_cgroup(const struct tg_recording *recording,
						     int32_t pid);

/* One line of JSON. The caller frees it. */
char *tg_recording_encode(const struct tg_recording *recording);

/* Checks every value: the text may come from anyone. Keys that it does not know are ignored. */
struct tg_error *tg_recording_decode(const char *text, size_t length, struct tg_recording **ret);

struct tg_trimmed_cpu {
	int cpu;
	int64_t enabled; /* what was traced, as in struct tg_cpu_info */
	bool senders_only;
	/* Not stored: the task that a recording found there at its start matters. */
	bool keeps_start;
};

/* After TG_TRIM_COMMENT: what a trimmed file was cut for, and what only the whole trace showed. */
struct tg_trim {
	int cpu;
	int32_t pid;
	/* The window, in the unit of the records; TG_UNKNOWN if they have no time. */
	int64_t start, end;
	char *kernel_release, *arch;
	/* The target's own syscall or fault that leads, as other regions or runs showed; or NULL.
	 */
	char *lead_call;
	struct tg_trimmed_cpu *cpus;
	size_t cpu_count;
	/* The target, and the others of its program that delayed or woke it. */
	int32_t *program;
	size_t program_count;
	/* Of the tasks that delayed or woke it, those that had exited when the trace ended. */
	int32_t *exited;
	size_t exited_count;
	int64_t lost_elsewhere;
	int64_t whole_start, whole_end;
	/* Inner function records are left out, except from whole_start up to whole_end. */
	bool thinned;
	bool on_all_cpus; /* else the target counts only on cpu */
	bool open_end; /* the window ends at the target's last record, and includes that */
	bool has_chains; /* the switches are there that show what the target's wakers were doing */
	bool excerpt;

	/*
	 * Files without cpus say with these what was traced on cpu; otherwise edges is NULL. begins
	 * and ends have a bit for each enum tg_activity.
	 */
	bool functions, switches;
	char *edges;
	int64_t begins, ends;
};

static inline bool tg_has_pid(const int32_t *pids, size_t count, int32_t pid)
{
	while (count && pids[count - 1] != pid)
		count--;
	return count;
}

void tg_trim_destroy(struct tg_trim *trim);
char *tg_trim_encode(const struct tg_trim *trim);
struct tg_error *tg_trim_decode(const char *text, size_t length, struct tg_trim **ret);
