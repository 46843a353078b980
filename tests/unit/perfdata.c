// SPDX-License-Identifier: GPL-2.0-or-later
/* Small perf.data files, for the kinds of machine and damage that no capture covers. */
#include <linux/perf_event.h>
#include <stdio.h>

#include "parsers/raw/tracing-data.h"
#include "tests/unit/reading.h"
#include "tests/unit/unit.h"

#define SAMPLE_TYPE                                                                      \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_RAW)
#define FORMAT                                                     \
	"name: sched_switch\nID: 20\nformat:\n"                    \
	"\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n" \
	"\tfield:pid_t next_pid;\toffset:12;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"

enum { TRACEPOINT_ID = 7, CLOCK_ID = 900, FINISHED_ROUND = 68 };

struct bytes {
	bool big_endian;
	size_t size;
	uint8_t data[4096];
};

static void put(struct bytes *out, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++)
		out->data[out->size++] =
			(uint8_t)(value >> 8 * (out->big_endian ? width - 1 - i : i));
}

static void put_bytes(struct bytes *out, const void *bytes, size_t size)
{
	memcpy(out->data + out->size, bytes, size);
	out->size += size;
}

static void put_header(struct bytes *out, uint32_t type, size_t size)
{
	put(out, 4, type);
	put(out, 2, 0);
	put(out, 2, size);
}

static void put_place(struct bytes *out, int cpu, uint64_t time, uint32_t tid)
{
	put(out, 4, tid);
	put(out, 4, tid);
	put(out, 8, time);
	put(out, 4, (uint64_t)cpu);
	put(out, 4, 0);
}

/* perf's tid may differ from the kernel's pid. */
static void put_switch(struct bytes *out, int cpu, uint64_t time, uint32_t tid, uint32_t pid)
{
	put_header(out, PERF_RECORD_SAMPLE, 64);
	put(out, 8, TRACEPOINT_ID);
	put_place(out, cpu, time, tid);
	put(out, 4, 20);
	put(out, 2, 20);
	put(out, 2, 0);
	put(out, 4, pid);
	put(out, 4, pid);
	put(out, 8, 0);
}

static void put_clock(struct bytes *out, int cpu, uint64_t time)
{
	put_header(out, PERF_RECORD_SAMPLE, 40);
	put(out, 8, CLOCK_ID);
	put_place(out, cpu, time, 5);
}

static void put_trailer(struct bytes *out, int cpu, uint64_t time, uint32_t tid)
{
	put_place(out, cpu, time, tid);
	put(out, 8, time ? TRACEPOINT_ID : 0);
}

static void put_comm(struct bytes *out, uint64_t time, uint32_t tid, const char comm[8])
{
	put_header(out, PERF_RECORD_COMM, 56);
	put(out, 4, tid);
	put(out, 4, tid);
	put_bytes(out, comm, 8);
	put_trailer(out, 0, time, tid);
}

static void put_task(struct bytes *out, uint32_t type, uint64_t time, uint32_t tid, uint32_t parent)
{
	put_header(out, type, 64);
	for (int i = 0; i < 2; i++) {
		put(out, 4, tid);
		put(out, 4, parent);
	}
	put(out, 8, time);
	put_trailer(out, 0, time, parent);
}

static void put_attr(struct bytes *out, bool is_tracepoint)
{
	put(out, 4, is_tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE);
	put(out, 4, PERF_ATTR_SIZE_VER0);
	put(out, 8, 20);
	put(out, 8, 1);
	put(out, 8, is_tracepoint ? SAMPLE_TYPE : SAMPLE_TYPE & ~(uint64_t)PERF_SAMPLE_RAW);
	put(out, 8, 0);
	put(out, 8, UINT64_C(1) << (out->big_endian ? 63 - 18 : 18));
	out->size += PERF_ATTR_SIZE_VER0 - 48;
}

static struct bytes tracing_data(bool big_endian)
{
	static const char start[] = TG_TRACING_MAGIC "0.6";
	struct bytes out = { big_endian };

	put_bytes(&out, start, sizeof(start));
	put(&out, 1, big_endian);
	put(&out, 1, 8);
	put(&out, 4, 4096);
	put_bytes(&out, "header_page", sizeof("header_page"));
	put(&out, 8, 0);
	put_bytes(&out, "header_event", sizeof("header_event"));
	put(&out, 8, 0);
	put(&out, 4, 1);
	put(&out, 8, strlen(FORMAT));
	put_bytes(&out, FORMAT, strlen(FORMAT));
	out.size = (out.size + 20 + 7) / 8 * 8;
	return out;
}

static struct bytes as_pipe(const struct bytes *records)
{
	struct bytes out = { records->big_endian }, tracing = tracing_data(records->big_endian);

	put_bytes(&out, out.big_endian ? "2ELIFREP" : "PERFILE2", 8);
	put(&out, 8, 16);
	for (int i = 0; i < 2; i++) {
		put_header(&out, 64, 16 + PERF_ATTR_SIZE_VER0);
		put_attr(&out, !i);
		put(&out, 8, i ? CLOCK_ID : TRACEPOINT_ID);
	}
	put_header(&out, 66, 16);
	put(&out, 4, tracing.size);
	put(&out, 4, 0);
	put_bytes(&out, tracing.data, tracing.size);
	put_bytes(&out, records->data, records->size);
	return out;
}

static struct bytes as_file(const struct bytes *records)
{
	struct bytes out = { records->big_endian }, tracing = tracing_data(records->big_endian);
	const size_t ids = 104, attrs = ids + 16, attr_size = PERF_ATTR_SIZE_VER0 + 16;
	const size_t data = attrs + 2 * attr_size, sections = data + records->size + 32;
	const uint64_t words[] = {
		ids, attr_size, attrs, 2 * attr_size, data,    records->size, 0, 0, 1 << 1 | 1 << 3,
		0,   0,		0,     TRACEPOINT_ID, CLOCK_ID
	};

	put_bytes(&out, out.big_endian ? "2ELIFREP" : "PERFILE2", 8);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		put(&out, 8, words[i]);
	for (size_t i = 0; i < 2; i++) {
		put_attr(&out, !i);
		put(&out, 8, ids + 8 * i);
		put(&out, 8, 8);
	}
	put_bytes(&out, records->data, records->size);
	put(&out, 8, sections);
	put(&out, 8, tracing.size);
	put(&out, 8, sections + tracing.size);
	put(&out, 8, 4);
	put_bytes(&out, tracing.data, tracing.size);
	put(&out, 4, 0);
	return out;
}

static struct reading read_built(struct bytes file)
{
	return read_bytes(file.data, file.size, 0);
}

/* CPU 1's buffer is copied after CPU 0's, and an interrupt overtakes one of its records. */
static struct bytes every_kind(bool big_endian)
{
	struct bytes out = { big_endian };

	put_comm(&out, 0, 5, "sh\0\0\0\0\0");
	put_task(&out, PERF_RECORD_FORK, 10, 6, 5);
	put_comm(&out, 30, 6, "renamed");
	put_task(&out, PERF_RECORD_EXIT, 60, 6, 6);
	put_switch(&out, 1, 20, 6, 6);
	put_clock(&out, 1, 41);
	put_switch(&out, 1, 40, 6, 6);
	put_header(&out, FINISHED_ROUND, 8);
	put_header(&out, PERF_RECORD_LOST, 56);
	put(&out, 8, TRACEPOINT_ID);
	put(&out, 8, 33);
	put_trailer(&out, 1, 50, 6);
	put_switch(&out, 1, 70, UINT32_MAX, 6);
	return out;
}

#define EVERY_KIND                                                          \
	"0 10 task_newtask; 1 20 sched_switch sh-6 ? ?; 0 30 task_rename; " \
	"1 40 sched_switch renamed-6 ? ?; 1 41 perf_sample; 1 lost 33; "    \
	"0 60 sched_process_exit; 1 70 sched_switch ?-6 ? ?; "

START_TEST(every_mode_and_byte_order_gives_the_events_in_order_of_time)
{
	for (int form = 0; form < 4; form++) {
		struct bytes records = every_kind(form % 2);
		READING reading = read_built(form / 2 ? as_pipe(&records) : as_file(&records));

		ck_assert_str_eq(reading.messages, "");
		ck_assert_str_eq(reading.events, EVERY_KIND);
		ck_assert_int_eq(reading.records, 4);
	}
}

START_TEST(a_cut_anywhere_is_a_warning_or_an_error)
{
	struct bytes records = every_kind(false), file = as_file(&records),
		     pipe = as_pipe(&records);
	int partial = 0;

	while (--file.size >= 8) {
		READING reading = read_built(file);

		assert_has(reading.messages, "cut off");
		ck_assert(!reading.events || !strcmp(reading.events, EVERY_KIND));
	}
	/* A pipe that ends between two records is whole. */
	for (pipe.size -= 4; pipe.size > 8; pipe.size -= 8) {
		READING reading = read_built(pipe);

		assert_has(reading.messages, "cut off");
		if (reading.events)
			assert_has(reading.events, "1 lost -1; ");
		partial += reading.events != NULL;
	}
	ck_assert_int_gt(partial, 10);
}

START_TEST(each_cpu_is_unknown_from_where_the_file_is_damaged)
{
	struct bytes records = { 0 };

	put_switch(&records, 0, 10, 0, 0);
	put_switch(&records, 0, 30, 0, 0);
	put_switch(&records, 1, 20, 0, 0);
	put_header(&records, PERF_RECORD_SAMPLE, 0);
	put_switch(&records, 1, 25, 0, 0);

	READING reading = read_built(as_file(&records));

	ck_assert_str_eq(reading.events,
			 "0 10 sched_switch <idle>-0 ? ?; 1 20 sched_switch <idle>-0 ? ?; "
			 "1 lost -1; 0 30 sched_switch <idle>-0 ? ?; 0 lost -1; ");
	assert_has(reading.messages, "byte 472, in the records: a record is damaged");
}

START_TEST(pids_are_the_kernels_in_a_namespace)
{
	struct bytes records = { 0 };

	put_comm(&records, 0, 5, "inside\0");
	put_switch(&records, 0, 10, 5, 9005);
	put_switch(&records, 0, 20, 0, 77);
	put_task(&records, PERF_RECORD_FORK, 30, 6, 5);

	READING reading = read_built(as_file(&records));

	ck_assert_str_eq(reading.events,
			 "0 10 sched_switch inside-9005 ? ?; 0 20 sched_switch ?-77 ? ?; ");
}

START_TEST(a_file_that_perf_did_not_finish_says_so)
{
	READING reading = read_built(as_file(&(struct bytes){ 0 }));

	assert_has(reading.messages, "perf has not finished this file");
}

TG_SUITE(every_mode_and_byte_order_gives_the_events_in_order_of_time,
	 a_cut_anywhere_is_a_warning_or_an_error,
	 each_cpu_is_unknown_from_where_the_file_is_damaged, pids_are_the_kernels_in_a_namespace,
	 a_file_that_perf_did_not_finish_says_so)
