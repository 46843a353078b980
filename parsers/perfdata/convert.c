// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/convert.h"

#include <sys/param.h>

#include "core/hash.h"
#include "parsers/io/input.h"

#define COMM_LENGTH 15

struct tg_perf_task {
	UT_hash_handle hh;
	int32_t tid;
	const struct tg_name *comm;
};

static inline struct tg_perf_task *find_task(const struct tg_perf_converter *converter, int32_t tid)
{
	struct tg_perf_task *task;

	HASH_FIND_BYHASHVALUE(hh, converter->tasks, &tid, sizeof(tid), (unsigned int)tid, task);
	return task;
}

static const struct tg_name *comm_of(const struct tg_perf_converter *converter, int32_t tid)
{
	const struct tg_perf_task *task = find_task(converter, tid);

	return task ? task->comm : NULL;
}

static void name_task(struct tg_perf_converter *converter, int32_t tid, const struct tg_name *comm)
{
	struct tg_perf_task *task = find_task(converter, tid);

	if (!task) {
		task = tg_alloc(1, sizeof(*task));
		task->tid = tid;
		HASH_ADD_BYHASHVALUE(hh, converter->tasks, tid, sizeof(tid), (unsigned int)tid,
				     task);
	}
	task->comm = comm;
}

static const struct tg_name *constant(const struct tg_perf_converter *converter, const char *text)
{
	return tg_cached_name(&converter->decoder->names.cache,
			      (struct tg_slice){ text, strlen(text) });
}

static inline int32_t pid_at(const struct tg_perf_record *record, size_t at)
{
	int32_t pid = at ? (int32_t)tg_perf_number(record, at, 4) : TG_NO_PID;

	return MAX(pid, TG_NO_PID);
}

/* The time, CPU and task of any record. */
static struct tg_event begin_event(const struct tg_perf_converter *converter,
				   const struct tg_perf_record *record)
{
	size_t at = tg_perf_place(record, tid);
	int32_t tgid = pid_at(record, at), tid = pid_at(record, at ? at + 4 : 0);

	return (struct tg_event){
		.time = (int64_t)MIN(record->time, (uint64_t)TG_TIME_MAX),
		.comm = tid ? comm_of(converter, tid) : converter->decoder->names.idle,
		.pid = tid,
		.tgid = MAX(tgid, 0),
		.cpu = record->cpu,
	};
}

/* Marks above the last address say whose frames follow. */
static void add_stacks(const struct tg_perf_converter *converter, struct tg_event event,
		       const struct tg_perf_sample *sample, struct tg_raw_output *output)
{
	struct tg_raw_decoder *decoder = converter->decoder;
	uint64_t context = 0, user_frames[TG_USER_FRAMES] = { 0 };
	size_t length = 0, user_count = 0;

	for (size_t i = 0; i < sample->frame_count; i++) {
		uint64_t address = tg_load(sample->frames + 8 * i, 8, decoder->data->big_endian);

		if (address >= (uint64_t)PERF_CONTEXT_MAX)
			context = address;
		else if (context == (uint64_t)PERF_CONTEXT_KERNEL)
			length = tg_raw_add_frame(decoder, address, output->text, length);
		else if (context == (uint64_t)PERF_CONTEXT_USER && user_count < TG_USER_FRAMES)
			user_frames[user_count++] = address;
	}
	event.flags |= TG_FLAG_SAME_RECORD;
	event.depth = 0;
	memcpy(event.user_frames, user_frames, sizeof(user_frames));
	if (length) {
		*output->next = event;
		output->next->type = TG_EVENT_STACK;
		output->next->text = output->text;
		output->next++->text_length = (uint16_t)length;
		output->text += length;
	}
	if (user_count) {
		event.type = TG_EVENT_USER_STACK;
		event.text = NULL;
		event.text_length = 0;
		*output->next++ = event;
	}
}

static void add_tracepoint(struct tg_perf_converter *converter, const struct tg_perf_record *record,
			   const struct tg_perf_sample *sample, struct tg_raw_output *output)
{
	size_t at = record->attr->sample.tid;
	int32_t tgid = pid_at(record, at), tid = pid_at(record, at ? at + 4 : 0);
	/* The tracepoint's own pid is the kernel's, and is there after an exit too. */
	int32_t pid = (int32_t)tg_load(sample->raw + 4, 4, record->big_endian);
	struct tg_event *made = output->next;

	converter->foreign_pids |= tid != pid && tid != TG_NO_PID;
	output->cpu = record->cpu;
	output->pid = MAX(pid, TG_NO_PID);
	output->comm = tid ? comm_of(converter, tid) : pid ? NULL : converter->decoder->names.idle;
	tg_raw_decode_record(converter->decoder, sample->raw, sample->raw_size, record->time,
			     output);
	for (; made < output->next && tid == pid; made++)
		made->tgid = MAX(tgid, 0);
}

static void add_sample(struct tg_perf_converter *converter, const struct tg_perf_record *record,
		       struct tg_raw_output *output)
{
	struct tg_event *first = output->next;
	bool is_tracepoint = record->attr->is_tracepoint;
	struct tg_perf_sample sample;

	if (!tg_perf_sample_split(record, &sample) ||
	    (is_tracepoint && sample.raw_size < TG_RAW_COMMON_SIZE)) {
		converter->damaged_samples++;
		*output->next++ = tg_loss_event(record->cpu, 1);
		return;
	}
	if (is_tracepoint) {
		add_tracepoint(converter, record, &sample, output);
	} else {
		*output->next++ = begin_event(converter, record);
		first->type = TG_EVENT_SAMPLE;
		first->name = constant(converter, "perf_sample");
	}
	if (sample.frame_count && first->name && first->type != TG_EVENT_STACK)
		add_stacks(converter, *first, &sample, output);
}

/* As the tracepoint of that name would have it. What perf made up of older tasks has no time. */
static void add_task_event(const struct tg_perf_converter *converter,
			   const struct tg_perf_record *record, const char *name,
			   enum tg_event_type type, struct tg_task_fields task,
			   struct tg_raw_output *output)
{
	struct tg_event event = begin_event(converter, record);

	if (!event.time || event.pid <= 0 || task.pid <= 0 || converter->foreign_pids)
		return;
	event.name = constant(converter, name);
	event.type = (uint8_t)type;
	event.flags = TG_FLAG_SAME_RECORD;
	event.task = task;
	event.task.cpu = TG_NO_CPU;
	event.task.prio = TG_DEFAULT_PRIO;
	*output->next++ = event;
}

/* pid, tid, comm */
static void rename_task(struct tg_perf_converter *converter, const struct tg_perf_record *record,
			struct tg_raw_output *output)
{
	if (record->size <= 16)
		return;

	const char *text = (const char *)record->bytes + 16;
	struct tg_slice comm = { text, strnlen(text, MIN(record->size - 16, COMM_LENGTH)) };
	struct tg_task_fields task = { tg_cached_name(&converter->decoder->names.cache, comm),
				       pid_at(record, 12) };
	bool is_exec = tg_perf_number(record, 4, 2) & PERF_RECORD_MISC_COMM_EXEC;

	name_task(converter, task.pid, task.comm);
	add_task_event(converter, record, is_exec ? "sched_process_exec" : "task_rename",
		       is_exec ? TG_EVENT_EXEC : TG_EVENT_RENAME, task, output);
}

/* pid, parent's pid, tid, parent's tid */
static void fork_task(struct tg_perf_converter *converter, const struct tg_perf_record *record,
		      struct tg_raw_output *output)
{
	struct tg_task_fields task = { comm_of(converter, pid_at(record, 20)), pid_at(record, 16) };

	task.clone = task.pid == pid_at(record, 8) ? TG_CLONE_PROCESS : TG_CLONE_THREAD;
	name_task(converter, task.pid, task.comm);
	add_task_event(converter, record, "task_newtask", TG_EVENT_FORK, task, output);
}

static void exit_task(struct tg_perf_converter *converter, const struct tg_perf_record *record,
		      struct tg_raw_output *output)
{
	struct tg_perf_task *task = find_task(converter, pid_at(record, 16));

	if (!task)
		return;
	add_task_event(converter, record, "sched_process_exit", TG_EVENT_EXIT,
		       (struct tg_task_fields){ task->comm, task->tid }, output);
	HASH_DEL(converter->tasks, task);
	free(task);
}

void tg_perf_convert(struct tg_perf_converter *converter, const struct tg_perf_record *record,
		     struct tg_raw_output *output)
{
	if (record->type == PERF_RECORD_SAMPLE) {
		add_sample(converter, record, output);
	} else if (record->type == PERF_RECORD_COMM) {
		rename_task(converter, record, output);
	} else if (record->type == PERF_RECORD_FORK) {
		fork_task(converter, record, output);
	} else if (record->type == PERF_RECORD_EXIT) {
		exit_task(converter, record, output);
	} else if (record->type == PERF_RECORD_LOST) {
		uint64_t count = tg_perf_number(record, 16, 8);

		*output->next++ = tg_loss_event(record->cpu, count && count <= TG_RAW_MAX_LOST ?
								     (int64_t)count :
								     TG_UNKNOWN);
	}
}

void tg_perf_converter_reset(struct tg_perf_converter *converter)
{
	TG_HASH_RELEASE(converter->tasks, free);
	*converter = (struct tg_perf_converter){ converter->decoder };
}
