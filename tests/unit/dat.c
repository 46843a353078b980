// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "config.h"
#include "parsers/dat/options.h"
#include "parsers/raw/page.h"
#include "tests/unit/dat-builder.h"
#include "tests/unit/reading.h"
#include "tests/unit/unit.h"

#define BUILDER TG_FREE struct dat_builder
#define TEXT_OPTION(dat, id, text) dat_option(dat, id, text, sizeof(text))

static const struct dat_shape shapes[] = {
	{ 6, false, 8, 512 },	       { 6, true, 4, 512 },    { 7, true, 8, 512 },
	{ 6, true, 8, 65536 },	       { 7, false, 4, 16384 },
#if TG_HAVE_ZLIB
	{ 7, true, 4, 4096, "zlib" },
#endif
#if TG_HAVE_ZSTD
	{ 7, false, 8, 4096, "zstd" },
#endif
};

#define for_each_shape(shape) \
	for (const struct dat_shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++)

/* With one page begun on CPU 3. */
static struct dat_builder *start(const struct dat_shape *shape, uint64_t time)
{
	struct dat_builder *dat = tg_alloc(1, sizeof(*dat));

	dat->shape = *shape;
	dat_stream(dat, 3, false);
	dat_page(dat, time);
	return dat;
}

static struct reading finish(struct dat_builder *dat)
{
	dat_finish(dat);
	return read_bytes(dat->file.data, dat->file.size, 0);
}

static void assert_events(struct dat_builder *dat, const char *events, const char *warning)
{
	READING reading = finish(dat);

	ck_assert_msg(reading.events, "%s", reading.messages);
	ck_assert_str_eq(reading.events, events);
	if (warning)
		assert_has(reading.messages, warning);
	else
		ck_assert_str_eq(reading.messages, "");
}

/* The fields are pairs of width and value. */
#define RECORD(dat, delta, id, ...)                                   \
	add_record(dat, delta, id, (const uint64_t[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static void add_record(struct dat_builder *dat, uint32_t delta, int id, const uint64_t *pairs,
		       size_t count)
{
	TG_FREE struct dat_bytes *fields = tg_alloc(1, sizeof(*fields));

	for (size_t i = 0; i < count; i += 2)
		dat_put(dat, fields, (size_t)pairs[i], pairs[i + 1]);
	dat_record(dat, delta, id, fields);
}

static struct dat_builder *every_kind(const struct dat_shape *shape)
{
	struct dat_builder *dat = start(shape, 100);
	size_t width = shape->long_size;

	dat_function(dat, 0, DAT_ALPHA + 0x20, DAT_BETA + 4);
	RECORD(dat, 10, DAT_IRQ, 4, 24, 4, 4 << 16 | 16, 1, 'e', 1, 't', 1, 'h');
	RECORD(dat, 0, DAT_STACK, 4, 2, 4, 0, width, DAT_BETA, width, DAT_ALPHA, width, DAT_BETA);
	dat_page(dat, 200);
	RECORD(dat, 0, DAT_SWITCH, 4, DAT_PID, 4, 7, 4, 1, 1, 'f', 1, 'u', 1, 'l', 1, 'l');
	dat_stream(dat, 1, true);
	dat_page(dat, 105);
	RECORD(dat, 0, DAT_IPI, 4, width << 16 | (12 + width), width, DAT_REASON, width, 0xc);
	return dat;
}

#define EVERY_KIND                                                        \
	"3 100 alpha<-beta; 1 105 ipi_raise reschedule 0:c; "             \
	"3 110 irq_handler_entry eth 24; 3 110 kernel_stack beta alpha; " \
	"3 200 sched_switch a b-196 S full; "

START_TEST(every_machine_gives_the_same_events)
{
	for_each_shape(shape) {
		BUILDER *dat = every_kind(shape);

		assert_events(dat, EVERY_KIND, NULL);
	}
}

/* Every event but a loss is one of the whole file's. */
static void assert_nothing_invented(char *events)
{
	for (char *rest, *event = strtok_r(events, ";", &rest); event;
	     event = strtok_r(NULL, ";", &rest))
		ck_assert_msg(strstr(event, "lost") || strstr(" " EVERY_KIND, event), "%s", event);
}

START_TEST(a_cut_anywhere_is_a_warning_or_an_error_with_its_byte)
{
	int partial = 0;

	/* The first is version 6, and the last version 7 with compression if there is any. */
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i += ARRAY_SIZE(shapes) - 1) {
		struct dat_shape shape = shapes[i];

		shape.page_size = 128;
		BUILDER *dat = every_kind(&shape);

		dat_finish(dat);
		for (size_t size = 1; size < dat->file.size; size++) {
			READING reading = read_bytes(dat->file.data, size, 0);
			TG_FREE char *words = tg_format("cut off at byte %zu", size);

			assert_has(reading.messages, words);
			if (reading.events) {
				assert_nothing_invented(reading.events);
				partial++;
			}
		}
	}
	ck_assert_int_gt(partial, 300);
}

START_TEST(a_cut_page_keeps_its_whole_records_and_ends_in_a_loss)
{
	BUILDER *dat = start(&shapes[0], 100);

	dat_function(dat, 0, DAT_ALPHA, 0);
	dat_function(dat, 1, DAT_BETA, 0);
	dat_finish(dat);
	size_t page = (dat->file.size - 1) / 512 * 512 - 512;
	READING reading = read_bytes(dat->file.data, page + 16 + 28 + 20, 0);

	ck_assert_str_eq(reading.events, "3 100 alpha<-?; 3 lost -1; ");
}

START_TEST(long_records_padding_and_time_entries)
{
	for_each_shape(shape) {
		BUILDER *dat = start(shape, 100);
		TG_FREE struct dat_bytes *fields = tg_alloc(1, sizeof(*fields));

		dat_entry(dat, KBUFFER_TYPE_TIME_EXTEND, 5, 1);
		dat_put(dat, fields, shape->long_size, DAT_ALPHA);
		fields->size = 200;
		dat_record(dat, 0, DAT_FUNCTION, fields);
		dat_entry(dat, KBUFFER_TYPE_PADDING, 1, 4);
		dat_entry(dat, KBUFFER_TYPE_TIME_STAMP, 50, 0);
		dat_function(dat, 0, DAT_BETA, 0);
		dat_entry(dat, KBUFFER_TYPE_PADDING, 0, UINT32_MAX);
		assert_events(dat, "3 134217833 alpha<-?; 3 50 beta<-?; ", NULL);
	}
}

static void assert_walks_as_kbuffer(const struct dat_shape *shape, uint8_t *bytes)
{
	struct kbuffer *kbuffer =
		kbuffer_alloc(shape->long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
			      shape->big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	unsigned long long stamp;

	kbuffer_load_subbuffer(kbuffer, bytes);
	const uint8_t *data = bytes + kbuffer_start_of_data(kbuffer);
	struct tg_raw_page page = { data, data + kbuffer_subbuffer_size(kbuffer),
				    .stamp = kbuffer_subbuf_timestamp(kbuffer, bytes) };

	for (void *record = kbuffer_read_event(kbuffer, &stamp); record;
	     record = kbuffer_next_event(kbuffer, &stamp)) {
		ck_assert(tg_raw_page_step(&page, shape->big_endian));
		ck_assert(page.record == record && page.stamp == stamp);
		ck_assert_int_eq((int)page.record_size, kbuffer_event_size(kbuffer));
	}
	ck_assert(!tg_raw_page_step(&page, shape->big_endian) && page.next == page.end);
	kbuffer_free(kbuffer);
}

START_TEST(pages_are_walked_as_libtraceevent_walks_them)
{
	TG_FREE struct dat_bytes *fields = tg_alloc(1, sizeof(*fields));
	unsigned int seed = 1;

	for_each_shape(shape) {
		BUILDER *dat = start(shape, 100);

		for (size_t n = 0; n < shape->page_size / 256; n++) {
			uint32_t delta = (uint32_t)rand_r(&seed) >> 4 | 1;
			uint32_t type = KBUFFER_TYPE_PADDING + (uint32_t)rand_r(&seed) % 3;

			fields->size = (size_t)rand_r(&seed) % 200;
			dat_record(dat, delta, DAT_FUNCTION, fields);
			dat_entry(dat, type, delta, type == KBUFFER_TYPE_PADDING ? 4 : delta);
		}
		assert_walks_as_kbuffer(shape, dat->streams[0].pages.data);
	}
}

START_TEST(a_damaged_page_is_a_loss_in_its_place)
{
	static const uint32_t entries[][2] = {
		{ KBUFFER_TYPE_PADDING, (uint32_t)-4 },
		{ 0, 100000 },
		{ 0, 0 },
		{ 1, 0 },
		{ 28, 0 },
	};

	for (size_t i = 0; i <= ARRAY_SIZE(entries); i++) {
		BUILDER *dat = start(&shapes[0], 100);

		dat_function(dat, 0, DAT_ALPHA, 0);
		dat_page(dat, 200);
		if (i < ARRAY_SIZE(entries))
			dat_entry(dat, entries[i][0], 1, entries[i][1]);
		else
			dat->streams[0].pages.data[512 + 10] = 1;
		dat_page(dat, 300);
		dat_function(dat, 0, DAT_BETA, 0);
		assert_events(dat, "3 100 alpha<-?; 3 lost -1; 3 300 beta<-?; ",
			      "in the records of CPU 3: a page is damaged");
	}
}

START_TEST(fields_outside_their_record_are_not_read)
{
	BUILDER *dat = start(&shapes[0], 100);

	RECORD(dat, 0, DAT_IRQ, 4, 24, 4, 0xffff0010, 1, 'a', 1, 'b', 1, 'c', 1, 'd');
	RECORD(dat, 0, DAT_IRQ, 4, 25);
	RECORD(dat, 0, DAT_STACK, 4, 1000, 4, 0, 8, DAT_ALPHA);
	RECORD(dat, 0, 999, 4, 0);
	assert_events(dat,
		      "3 100 irq_handler_entry abcd 24; 3 100 irq_handler_entry ? 25; "
		      "3 100 kernel_stack alpha; 3 100 unknown_event; ",
		      "no readable format");
}

START_TEST(losses_stand_where_they_happened)
{
	for_each_shape(shape) {
		BUILDER *dat = start(shape, 100);

		dat_function(dat, 0, DAT_ALPHA, 0);
		dat_missed(dat, 0);
		dat_page(dat, 200);
		dat_function(dat, 0, DAT_BETA, 0);
		dat_missed(dat, 7);
		TEXT_OPTION(dat, TG_DAT_CPUSTAT,
			    "CPU: 3\noverrun: 47\ncommit overrun: 1\ndropped events: 2\n");
		TEXT_OPTION(dat, TG_DAT_CPUSTAT, "\nBuffer: second\n\n");
		TEXT_OPTION(dat, TG_DAT_CPUSTAT, "CPU: 3\ndropped events: 90\n");
		READING reading = finish(dat);

		ck_assert_str_eq(reading.events,
				 "3 100 alpha<-?; 3 lost 7; 3 200 beta<-?; 3 lost 3; ");
		ck_assert_int_eq(reading.overwritten, 40);
	}
}

/* A full page has no room for the count. */
START_TEST(statistics_count_what_pages_could_not)
{
	BUILDER *dat = start(&shapes[0], 100);

	dat_function(dat, 0, DAT_ALPHA, 0);
	dat_page(dat, 200);
	dat_function(dat, 0, DAT_BETA, 0);
	dat_missed(dat, 0);
	TEXT_OPTION(dat, TG_DAT_CPUSTAT, "CPU: 3\noverrun: 47\n");
	READING reading = finish(dat);

	ck_assert_int_eq(reading.overwritten, 47);
}

START_TEST(a_recording_may_be_silent_and_its_first_loss_is_in_the_window)
{
	struct tg_recorded_cpu cpu = { .cpu = 3 };
	struct tg_recording recording = {
		.start_ns = 1, .end_ns = 900, .cpus = &cpu, .cpu_count = 1
	};
	TG_FREE char *json = tg_recording_encode(&recording);
	BUILDER *silent = start(&shapes[0], 100);
	BUILDER *lossy = start(&shapes[0], 100);
	BUILDER *foreign = start(&shapes[0], 100);

	dat_option(silent, TG_RECORDING_OPTION, json, strlen(json) + 1);
	assert_events(silent, "", NULL);
	dat_option(lossy, TG_RECORDING_OPTION, json, strlen(json));
	dat_function(lossy, 0, DAT_ALPHA, 0);
	dat_missed(lossy, 7);
	assert_events(lossy, "3 lost 7; 3 100 alpha<-?; ", NULL);
	READING reading = finish(foreign);

	assert_has(reading.messages, "no records");
}

START_TEST(a_record_in_two_instances_counts_once)
{
	BUILDER *dat = start(&shapes[0], 100);

	dat_function(dat, 0, DAT_ALPHA, 0);
	dat_function(dat, 10, DAT_ALPHA, 0);
	dat_stream(dat, 3, true);
	dat_page(dat, 101);
	dat_function(dat, 0, DAT_ALPHA, 0);
	dat_function(dat, 4, DAT_BETA, 0);
	dat_function(dat, 6, DAT_ALPHA, 0);
	dat_function(dat, 9, DAT_ALPHA, 0);
	dat_stream(dat, 2, true);
	dat_page(dat, 102);
	dat_function(dat, 0, DAT_ALPHA, 0);
	assert_events(dat,
		      "3 100 alpha<-?; 2 102 alpha<-?; 3 105 beta<-?; 3 110 alpha<-?; "
		      "3 120 alpha<-?; ",
		      NULL);
}

START_TEST(task_states_follow_the_kernel_that_wrote_them)
{
	BUILDER *dat = start(&shapes[0], 100);

	RECORD(dat, 0, DAT_SWITCH, 4, DAT_PID, 4, 7, 4, 64);
	RECORD(dat, 0, DAT_SWITCH, 4, DAT_PID, 4, 7, 4, 1024);
	RECORD(dat, 0, DAT_SWITCH, 4, DAT_PID, 4, 7, 4, 130);
	assert_events(dat,
		      "3 100 sched_switch a b-196 X ?; 3 100 sched_switch a b-196 R ?; "
		      "3 100 sched_switch a b-196 D ?; ",
		      NULL);
}

#define EXTRA_FORMAT(name, first, second)                     \
	"name: " name "\nID: 23\nformat:\n"                   \
	"\tfield:" first ";\toffset:8;\tsize:8;\tsigned:0;\n" \
	"\tfield:[ ( ;\toffset:8;\tsize:8;\tsigned:0;\n"      \
	"\tfield:" second ";\toffset:16;\tsize:8;\tsigned:1;\n\nprint fmt: ((((\n"

START_TEST(tracers_have_records_of_their_own)
{
	static const struct {
		const char *format;
		uint64_t first, second;
		const char *events;
	} cases[] = {
		{ EXTRA_FORMAT("funcgraph_entry", "unsigned long func", "long depth"), DAT_BETA, 2,
		  "3 100 beta<-? depth 3; " },
		{ EXTRA_FORMAT("funcgraph_exit", "unsigned long func", "long depth"), DAT_BETA,
		  UINT64_MAX, "3 100 beta depth 1; " },
		{ EXTRA_FORMAT("hwlat", "u64 duration", "u64 outer_duration"), 12, 15,
		  "3 100 hwlat 15000; " },
		{ EXTRA_FORMAT("osnoise_sample", "u64 duration", "long interference"), 1200, 0,
		  "3 100 osnoise_sample 1200; " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		BUILDER *dat = start(&shapes[0], 100);

		dat->extra_format = cases[i].format;
		RECORD(dat, 0, DAT_EXTRA, 8, cases[i].first, 8, cases[i].second);
		assert_events(dat, cases[i].events, NULL);
	}
}

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define FORMAT(name, fields, print) "name: " name "\nID: 23\nformat:\n" fields "\nprint fmt: " print

START_TEST(syscalls_have_two_arguments)
{
	static const char *const cases[][2] = {
		{ FORMAT("sys_enter", FIELD("long id", 8, 8) FIELD("unsigned long args[6]", 16, 48),
			 ""),
		  "3 100 sys_enter ? 202 (7f00, 89); " },
		{ FORMAT("sys_enter_futex",
			 FIELD("int __syscall_nr", 8, 4) FIELD("u32 * uaddr", 16, 8)
				 FIELD("int op", 24, 8),
			 ""),
		  "3 100 sys_enter_futex futex -1 (7f00, 89); " },
		{ FORMAT("sys_enter_getpid", FIELD("int __syscall_nr", 8, 4), ""),
		  "3 100 sys_enter_getpid getpid -1 (0, 0); " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		BUILDER *dat = start(&shapes[0], 100);

		dat->extra_format = cases[i][0];
		RECORD(dat, 0, DAT_EXTRA, 8, 202, 8, 0x7f00, 8, 0x89);
		assert_events(dat, cases[i][1], NULL);
	}
}

START_TEST(a_guest_exit_is_named_by_the_table_of_its_vendor)
{
	BUILDER *dat = start(&shapes[0], 100);

	dat->extra_format = FORMAT(
		"kvm_exit", FIELD("unsigned int exit_reason", 8, 4) FIELD("u32 isa", 12, 4),
		"(REC->isa == 1) ? __print_symbolic(REC->exit_reason & 0xffff, { 12, \"HLT\" }) : "
		"__print_symbolic(REC->exit_reason, { 0x00c, \"cr\" }, { 0x040 + 14, \"PF excp\" })");
	RECORD(dat, 0, DAT_EXTRA, 4, 0x8000000c, 4, 1);
	RECORD(dat, 0, DAT_EXTRA, 4, 12, 4, 2);
	RECORD(dat, 0, DAT_EXTRA, 4, 0x4e, 4, 2);
	RECORD(dat, 0, DAT_EXTRA, 4, 0x4e, 4, 1);
	assert_events(
		dat,
		"3 100 kvm_exit HLT; 3 100 kvm_exit cr; 3 100 kvm_exit PF excp; 3 100 kvm_exit ?; ",
		NULL);
}

START_TEST(a_mark_may_be_a_threshold)
{
	BUILDER *dat = start(&shapes[0], 100);
	TG_FREE struct dat_bytes *mark = tg_alloc(1, sizeof(*mark));

	dat->extra_format = FORMAT("print", FIELD("char buf[]", 8, 0), "");
	mark->size = (size_t)sprintf((char *)mark->data, "hit latency threshold (44 > 30)\n");
	dat_record(dat, 0, DAT_EXTRA, mark);
	RECORD(dat, 0, DAT_EXTRA, 4, 'a');
	assert_events(dat, "3 100 print over 44; 3 100 print; ", NULL);
}

START_TEST(an_address_without_a_symbol_has_no_name)
{
	BUILDER *dat = start(&shapes[0], 100);
	BUILDER *hidden = start(&shapes[0], 100);

	dat_function(dat, 0, DAT_END_OF_TEXT + 8, DAT_ALPHA - 8);
	assert_events(dat, "3 100 [unknown]<-?; ", NULL);
	hidden->kallsyms = "0000000000000000 T alpha\n0000000000000000 T beta\n";
	dat_function(hidden, 0, DAT_ALPHA, DAT_BETA);
	assert_events(hidden, "3 100 [unknown]<-?; ", "kptr_restrict");
}

START_TEST(options_scale_and_move_time)
{
	static const uint8_t three_quarters[16] = { 3, 0, 0, 0, 2 };
	BUILDER *dat = start(&shapes[0], UINT64_C(1) << 40);

	dat->clock = "x86-tsc";
	dat_function(dat, 0, DAT_ALPHA, 0);
	dat_option(dat, TG_DAT_TSC2NSEC, three_quarters, sizeof(three_quarters));
	TEXT_OPTION(dat, TG_DAT_DATE, "0x10");
	TEXT_OPTION(dat, TG_DAT_OFFSET, "-32");
	READING reading = finish(dat);

	ck_assert_str_eq(reading.events, "3 824633736800 alpha<-?; ");
	ck_assert_int_eq(reading.time_unit, TG_UNIT_NS);
}

START_TEST(ticks_stay_ticks_until_a_rate_is_given)
{
	for_each_shape(shape) {
		BUILDER *dat = start(shape, 3000);
		BUILDER *mixed = every_kind(shape);

		dat->clock = mixed->instance_clock = "counter";
		dat_function(dat, 0, DAT_ALPHA, 0);
		READING ticks = finish(dat);
		READING converted = read_bytes(dat->file.data, dat->file.size, 3000000000);
		READING refused = finish(mixed);

		ck_assert_int_eq(ticks.time_unit, TG_UNIT_TICKS);
		ck_assert_int_eq(converted.time_unit, TG_UNIT_NS);
		ck_assert_str_eq(converted.events, "3 1000 alpha<-?; ");
		assert_has(refused.messages, "clocks 'local' and 'counter'");
	}
}

START_TEST(a_latency_tracer_leaves_text)
{
	for_each_shape(shape) {
		BUILDER *dat = tg_alloc(1, sizeof(*dat));

		dat->shape = *shape;
		dat->latency_text = "   a.out-196       3d..1.    5us : alpha <-beta\n";
		assert_events(dat, "3 5000 alpha<-beta; ", NULL);
	}
}

static void assert_refused(const struct dat_builder *dat, const char *words)
{
	READING reading = read_bytes(dat->file.data, dat->file.size, 0);

	ck_assert_ptr_null(reading.events);
	assert_has(reading.messages, words);
}

/* Overwrites what lies at that distance from a word in the file. */
static void assert_patch_refused(const struct dat_shape *shape, const char *word, int distance,
				 uint32_t value, const char *words)
{
	BUILDER *dat = every_kind(shape);
	TG_FREE struct dat_bytes *patch = tg_alloc(1, sizeof(*patch));

	dat_finish(dat);
	dat_put(dat, patch, 4, value);
	memcpy((char *)memmem(dat->file.data, dat->file.size, word, strlen(word)) + distance,
	       patch->data, 4);
	assert_refused(dat, words);
}

START_TEST(limits_are_named)
{
	const struct dat_shape *v6 = &shapes[0], *v7 = &shapes[2];
	BUILDER *dat = every_kind(v6);

	assert_patch_refused(v6, "tracing", 7, '5', "version 5");
	assert_patch_refused(v6, "tracing", 11, 1 << 30, "pages of 1073741824 bytes");
	assert_patch_refused(v6, "header_page", 12, UINT32_MAX, "limit of 128 MiB");
	assert_patch_refused(v6, "options  ", -4, 8193, "8193 CPUs are over the limit of 8192");
	assert_patch_refused(v7, "local_t", 31, 0x3333333b, "long of 333 bytes");
	assert_patch_refused(v7, "none", 0, 0x6c7a6f00, "compression");
	for (int i = 0; i < TG_DAT_MAX_BUFFERS; i++)
		TEXT_OPTION(dat, TG_DAT_BUFFER, "offset..name");
	dat_finish(dat);
	assert_refused(dat, "more than 63 instances");
}

START_TEST(options_that_loop_end)
{
	BUILDER *dat = every_kind(&shapes[4]);
	const uint8_t *first_options = dat->file.data + sizeof(TG_TRACING_MAGIC "7") + 6 + 9;

	dat_finish(dat);
	memcpy(dat->file.data + dat->file.size - 8, first_options, 8);
	READING reading = read_bytes(dat->file.data, dat->file.size, 0);

	ck_assert_str_eq(reading.events, EVERY_KIND);
	assert_has(reading.messages, "lies before this one");
}

TG_SUITE(syscalls_have_two_arguments, a_guest_exit_is_named_by_the_table_of_its_vendor,
	 a_mark_may_be_a_threshold, every_machine_gives_the_same_events,
	 a_cut_anywhere_is_a_warning_or_an_error_with_its_byte,
	 a_cut_page_keeps_its_whole_records_and_ends_in_a_loss,
	 long_records_padding_and_time_entries, a_damaged_page_is_a_loss_in_its_place,
	 fields_outside_their_record_are_not_read, losses_stand_where_they_happened,
	 statistics_count_what_pages_could_not,
	 a_recording_may_be_silent_and_its_first_loss_is_in_the_window,
	 a_record_in_two_instances_counts_once, task_states_follow_the_kernel_that_wrote_them,
	 an_address_without_a_symbol_has_no_name, options_scale_and_move_time,
	 ticks_stay_ticks_until_a_rate_is_given, a_latency_tracer_leaves_text, limits_are_named,
	 options_that_loop_end, tracers_have_records_of_their_own,
	 pages_are_walked_as_libtraceevent_walks_them)
