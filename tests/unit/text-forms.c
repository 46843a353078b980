// SPDX-License-Identifier: GPL-2.0-or-later
/* A seeded run, printed in each dialect and damaged in each way, always gives the same events. */
#include <sys/param.h>

#include "config.h"
#include "text-events.h"

#define SEEDS 2
#define RECORDS 80

struct record {
	int64_t us;
	const char *comm, *flags;
	int pid, cpu;
	/* A function has no system. plugin is trace-cmd's spelling of the fields. */
	const char *system, *name;
	char fields[160], plugin[160], meaning[160];
};

static unsigned int pick(unsigned int *seed, size_t count)
{
	return (unsigned int)rand_r(seed) % (unsigned int)count;
}

#define PICK(seed, array) (array)[pick(seed, ARRAY_SIZE(array))]
#define PRINT(buffer, ...) snprintf(buffer, sizeof(buffer), __VA_ARGS__)

static const char *const comms[] = { "a.out", "<idle>", "kworker/3:1-eve", "irq/28-ahci[0]" };
static const char *const functions[] = { "vtime_user_enter", "ipi_mb", "__rcu_read_lock",
					 "generic_smp_call_function_single_interrupt" };

static void invent_body(unsigned int *seed, struct record *record)
{
	const char *function = PICK(seed, functions), *other = PICK(seed, comms);
	unsigned int number = pick(seed, 300), object = pick(seed, 1 << 30) + 1;

	record->system = "some_system";
	switch (pick(seed, 12)) {
	case 0:
		record->name = "user_enter";
		PRINT(record->meaning, "enter");
		break;
	case 1:
		record->name = "sys_enter";
		PRINT(record->fields, "NR %u (0, 7ffd00000000, 0, 3ca5637ab1dee686, 0, 0)", number);
		PRINT(record->meaning, "begin syscall ? #%u", number);
		break;
	case 2:
		record->name = "sched_switch";
		PRINT(record->fields,
		      "prev_comm=%s prev_pid=%d prev_prio=120 prev_state=S ==> "
		      "next_comm=%s next_pid=%u next_prio=9",
		      record->comm, record->pid, other, number);
		PRINT(record->plugin, "%s:%d [120] S ==> %s:%u [9]", record->comm, record->pid,
		      other, number);
		PRINT(record->meaning, "switch %s:%d:120 S %s:%u:9", record->comm, record->pid,
		      other, number);
		break;
	case 3:
		record->name = "workqueue_execute_start";
		PRINT(record->fields, "work struct %016x: function %s [module]", object, function);
		PRINT(record->meaning, "begin work %s @%x", function, object);
		break;
	case 4:
		record->name = "hrtimer_expire_entry";
		PRINT(record->fields, "hrtimer=%016x function=%s now=16796748904", object,
		      function);
		PRINT(record->plugin, "hrtimer=0x%x now=16796748904 function=%s/0x0", object,
		      function);
		PRINT(record->meaning, "begin hrtimer %s @%x", function, object);
		break;
	case 5:
		record->name = "irq_handler_entry";
		PRINT(record->fields, "irq=%u name=ahci[0000:00:1f.2]", number);
		PRINT(record->meaning, "begin irq ahci[0000:00:1f.2] #%u", number);
		break;
	case 6:
		record->name = "sched_wakeup";
		PRINT(record->fields, "comm=%s pid=%u prio=120 target_cpu=003", other, number);
		PRINT(record->plugin, "%s:%u [120] CPU:003", other, number);
		PRINT(record->meaning, "wakeup %s:%u to 3", other, number);
		break;
	case 7:
		record->name = "kgsl_regwrite";
		PRINT(record->fields, "d_name=kgsl-3d0 reg=0x%x value=0x%x", number, object);
		PRINT(record->meaning, "other kgsl_regwrite");
		break;
	default:
		record->system = NULL;
		record->name = function;
		PRINT(record->meaning, "call %s", function);
	}
	if (!record->plugin[0])
		memcpy(record->plugin, record->fields, sizeof(record->plugin));
}

static void invent_run(unsigned int seed, struct record *run, size_t count)
{
	static const char *const flags[] = { ".....", "d....", "d.h1.", "dNs2." };
	int64_t us = 9999900 + pick(&seed, 100);
	unsigned int task = 0;

	for (size_t i = 0; i < count; i++) {
		if (!pick(&seed, 6))
			task = pick(&seed, ARRAY_SIZE(comms));
		us += pick(&seed, 3) ? pick(&seed, 3) : pick(&seed, 90000);
		run[i] = (struct record){ us, comms[task], PICK(&seed, flags), (int)(task * 7919),
					  (int)task % 2 * 11 };
		invent_body(&seed, &run[i]);
	}
}

enum dialect {
	DEFAULT,
	FOUR_FLAGS,
	SEVEN_FLAGS,
	NO_FLAGS,
	TGID,
	LATENCY,
	VERBOSE,
	SYMBOL_ADDRESSES,
	GRAPH,
	REPORT,
	REPORT_LATENCY,
	REPORT_NANOSECONDS,
	REPORT_INSTANCE,
	PERF,
	DIALECTS,
};

static void print_columns(FILE *out, enum dialect dialect, const struct record *r)
{
	char time[32];

	PRINT(time, "%5" PRId64 ".%06" PRId64 "%s", r->us / 1000000, r->us % 1000000,
	      dialect == REPORT_NANOSECONDS ? "000" : "");
	if (dialect == LATENCY)
		fprintf(out, "%8s-%-7d %3d%s %4" PRId64 "us!: ", r->comm, r->pid, r->cpu, r->flags,
			r->us);
	else if (dialect == VERBOSE)
		fprintf(out,
			"%16s %7d %3d 9 00000002 0000001f [%08" PRIx64 "] 5.034ms (+0.227ms): ",
			r->comm, r->pid, r->cpu, r->us);
	else if (dialect == REPORT_LATENCY)
		fprintf(out, "%8s-%-5d %3d%s %s: ", r->comm, r->pid, r->cpu, r->flags, time);
	else if (dialect == GRAPH)
		fprintf(out, "%s | %3d) %9s-%-5d | ", time, r->cpu, r->comm, r->pid);
	else if (dialect == PERF)
		fprintf(out, "%16s %5d [%03d] %s: ", r->comm, r->pid, r->cpu, time);
	else
		fprintf(out, "%s%16s-%-7d %s[%03d] %.*s%s %s: ",
			dialect == REPORT_INSTANCE ? "mine: " : "", r->comm, r->pid,
			dialect == TGID ? "(    179) " : "", r->cpu,
			dialect == NO_FLAGS || dialect >= REPORT ? 0 : 5 - (dialect == FOUR_FLAGS),
			r->flags, dialect == SEVEN_FLAGS ? ".." : "", time);
}

static void print_record(FILE *out, enum dialect dialect, const struct record *r)
{
	print_columns(out, dialect, r);
	if (dialect == GRAPH && r->system)
		fprintf(out, "              |  /* %s: %s */\n", r->name, r->fields);
	else if (dialect == GRAPH)
		fprintf(out, "+ 12.249 us   |  %s();\n", r->name);
	else if (dialect == PERF && r->system)
		fprintf(out, "%s:%s: %s\n", r->system, r->name, r->fields);
	else if (dialect >= REPORT && r->system)
		fprintf(out, "%s:    %s\n", r->name, r->plugin);
	else if (dialect >= REPORT)
		fprintf(out, "%sfunction:    %s <-- do_idle\n", dialect == PERF ? "ftrace:" : "",
			r->name);
	else if (r->system)
		fprintf(out, "%s: %s\n", r->name, r->fields);
	else if (dialect == SYMBOL_ADDRESSES)
		fprintf(out, "%s.part.0+0x4/0x40 <ffffffff9ebcbb94> <-do_idle+0x61/0x2a0\n",
			r->name);
	else
		fprintf(out, "%s <-do_idle\n", r->name);
}

/* Gives the text, and in *meaning the events that it stands for. */
static char *print_run(unsigned int seed, size_t count, enum dialect dialect, char **meaning)
{
	TG_FREE struct record *run = tg_alloc(count, sizeof(*run));
	char *text;
	size_t size, meaning_size;
	FILE *out = open_memstream(&text, &size), *events = open_memstream(meaning, &meaning_size);

	invent_run(seed, run, count);
	for (const struct record *r = run; r < run + count; r++) {
		print_record(out, dialect, r);
		fprintf(events, "%" PRId64 " %s:%d [%d] %s\n", r->us * TG_US, r->comm, r->pid,
			r->cpu, r->meaning);
	}
	fclose(out);
	fclose(events);
	return text;
}

static void prefix_lines(FILE *out, const char *text, const char *prefix, const char *ending)
{
	for (const char *end; (end = strchr(text, '\n')); text = end + 1)
		fprintf(out, "%s%.*s%s", prefix, (int)(end - text), text, ending);
}

/* As a mailer does: at spaces, which it drops there. */
static void fold(FILE *out, const char *text, const char *prefix, size_t width, bool reflow)
{
	for (size_t column = 0; *text;) {
		size_t spaces = strspn(text, reflow ? " \n" : " ");
		size_t word = strcspn(text + spaces, " \n");
		int gap = reflow ? 1 : (int)spaces;

		if (column && column + (size_t)gap + word > width && word) {
			fputc('\n', out);
			column = 0;
			gap = 0;
		}
		fprintf(out, "%s%*s%.*s", column ? "" : prefix, gap, "", (int)word, text + spaces);
		column += (size_t)gap + word;
		text += spaces + word;
		if (!reflow && *text == '\n') {
			fputc(*text++, out);
			column = 0;
		}
	}
	fputc('\n', out);
}

static void encode_printable(FILE *out, const char *text, const char *padding)
{
	for (int column = 0; *text; text++) {
		if (column > 72 && *text != '\n')
			column = fprintf(out, "=%s\n", padding) - 2 - (int)strlen(padding);
		if (*text == '=' || (*text == ' ' && text[1] == '\n'))
			column += fprintf(out, "=%02X", *text);
		else
			column = fputc(*text, out) == '\n' ? 0 : column + 1;
	}
}

static void encode_base64(FILE *out, const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t i = 0, size = strlen(text); i < size; i += 3) {
		unsigned int bits = 0;

		for (size_t n = 0; n < 3; n++)
			bits = bits << 8 | (i + n < size ? (unsigned char)text[i + n] : 0);
		for (size_t n = 0; n < 4; n++)
			fputc(i + n <= size ? digits[bits >> (18 - 6 * n) & 63] : '=', out);
		if (i % 57 == 54)
			fputc('\n', out);
	}
}

/* The lines from the tenth to the twentieth. The caller frees them. */
static char *some_lines(const char *text)
{
	const char *marks[20];

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		marks[i] = text = strchr(text, '\n') + 1;
	return tg_strndup(marks[9], (size_t)(marks[19] - marks[9]));
}

enum damage {
	CLEAN,
	CRLF,
	CR,
	BOM,
	UTF16,
	/* From here on, the text is an excerpt. */
	FENCED,
	QUOTED,
	QUOTED_AGAIN,
	FOLDED,
	FOLDED_NARROW,
	FLATTENED,
	FLATTENED_QUOTE,
	REFLOWED,
	NO_BREAK_SPACES,
	DMESG,
	SYSLOG,
	/* From here on, it takes GMime. */
	PRINTABLE_BODY,
	PRINTABLE_MAIL,
	PADDED_BODY,
	PADDED_MAIL,
	ATTACHED,
	MBOX,
	DAMAGES,
};

#define HEADERS "From: reporter@example.org\nSubject: a stall\nMIME-Version: 1.0\n"
#define POSTMARK "From reporter@example.org Tue Sep  9 14:34:00 2025\n"

static void mail(FILE *out, enum damage damage, const char *text)
{
	TG_FREE char *part = some_lines(text);

	if (damage == PRINTABLE_MAIL || damage == PADDED_MAIL)
		fputs(HEADERS "Content-Transfer-Encoding: quoted-printable\n\n", out);
	if (damage <= PADDED_MAIL) {
		const char *padding = damage >= PADDED_BODY ? " \t " : "";

		encode_printable(out,
				 "This line is long enough that a mailer has to break it, "
				 "whatever the dialect is.\n",
				 padding);
		encode_printable(out, text, padding);
	} else if (damage == ATTACHED) {
		fprintf(out,
			HEADERS
			"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n"
			"This is the worst part:\n%s\n--b\nContent-Type: application/octet-stream\n"
			"Content-Transfer-Encoding: base64\n\n",
			part);
		encode_base64(out, text);
		fputs("\n--b--\n", out);
	} else {
		fprintf(out, POSTMARK HEADERS "\nSee:\n%s\n" POSTMARK HEADERS "\n> [...]\n", text);
		fold(out, part, "> ", 72, false);
		fputs("> [snip]\nThat is the tick.\n", out);
	}
}

static void flatten_quote(FILE *out, const char *text)
{
	TG_FREE char *quote = NULL;
	size_t size;
	FILE *quoting = open_memstream(&quote, &size);

	fputs("On Tuesday, the reporter wrote:\n> > Here it is:\n", quoting);
	fold(quoting, text, "> > ", 72, false);
	fputs("> Is that all?\n", quoting);
	fclose(quoting);
	fold(out, quote, "", SIZE_MAX, true);
}

static void damage_text(FILE *out, enum damage damage, const char *text)
{
	static const char *const prefixes[DAMAGES] = {
		[QUOTED] = "> >> ",
		[DMESG] = "<0>[ 1061.835048][    T1] ",
		[SYSLOG] = "Sep  9 14:34:00 host kernel: [ 1061.835048] ",
	};

	switch (damage) {
	case CR:
	case CRLF:
		prefix_lines(out, text, "", damage == CR ? "\r" : "\r\n");
		break;
	case BOM:
		fprintf(out, "\xef\xbb\xbf%s", text);
		break;
	case UTF16:
		for (fputs("\xff\xfe", out); *text; text++)
			fprintf(out, "%c%c", *text, 0);
		break;
	case FENCED:
		fprintf(out, "## The trace\n\n```text\n%s```\n", text);
		break;
	case QUOTED_AGAIN:
		prefix_lines(out, text, "> > ", "\n");
		fputs("> Once more:\n", out);
		prefix_lines(out, text, "> ", "\n");
		break;
	case FOLDED:
	case FOLDED_NARROW:
		fold(out, text, "> ", damage == FOLDED ? 76 : 50, false);
		break;
	case FLATTENED:
	case REFLOWED:
		fold(out, text, "", damage == FLATTENED ? SIZE_MAX : 72, true);
		break;
	case FLATTENED_QUOTE:
		flatten_quote(out, text);
		break;
	case NO_BREAK_SPACES:
		for (; *text; text++)
			fprintf(out, *text == ' ' && text[1] == ' ' ? "\xc2\xa0" : "%c", *text);
		break;
	default:
		if (damage >= PRINTABLE_BODY)
			mail(out, damage, text);
		else
			prefix_lines(out, text, prefixes[damage] ?: "", "\n");
	}
}

static void assert_same(const char *got, const char *wanted, const char *what)
{
	size_t same = 0;

	for (size_t i = 0; got[i] && got[i] == wanted[i]; i++)
		same = got[i] == '\n' ? i + 1 : same;
	ck_assert_msg(strcmp(got, wanted) == 0, "%s: got\n%.200s\nbut wanted\n%.200s", what,
		      got + same, wanted + same);
}

START_TEST(every_form_gives_the_same_events)
{
	enum damage damages = TG_HAVE_GMIME ? DAMAGES : PRINTABLE_BODY;

	if (!TG_HAVE_GMIME)
		puts("skipped the forms of mail: this build has no GMime");
	for (unsigned int round = 0; round < SEEDS * DIALECTS; round++) {
		TG_FREE char *meaning = NULL;
		TG_FREE char *text = print_run(round, RECORDS, round % DIALECTS, &meaning);

		for (enum damage damage = CLEAN; damage < damages; damage++) {
			/* Run together, nothing tells "mine:" from the last word of an irq's name.
			 */
			if (round % DIALECTS == REPORT_INSTANCE && damage >= FLATTENED &&
			    damage <= REFLOWED)
				continue;
			/* Its columns are so wide that quote marks end up among them. */
			if (round % DIALECTS == VERBOSE && damage == FLATTENED_QUOTE)
				continue;

			TG_FREE char *what = tg_format("seed %u, dialect %u, damage %u", round,
						       round % DIALECTS, damage);
			TG_FREE char *bytes = NULL;
			size_t size;
			FILE *out = open_memstream(&bytes, &size);

			damage_text(out, damage, text);
			fclose(out);

			READING reading = read_bytes(bytes, size, 0, 1, 4096);

			assert_same(reading.events, meaning, what);
			assert_same(reading.warnings, "", what);
			ck_assert_msg(reading.input.excerpt == (damage >= FENCED), "%s", what);
			ck_assert_msg(damage >= FENCED || !reading.input.skipped_lines, "%s", what);
		}
	}
}
END_TEST

START_TEST(lines_that_a_terminal_broke_are_joined)
{
	for (unsigned int round = 0; round < 5 * DIALECTS; round++) {
		TG_FREE char *meaning = NULL;
		TG_FREE char *text = print_run(round, RECORDS, round % DIALECTS, &meaning);
		int column = (const int[]){ 80, 132, 100, 80, 100 }[round / DIALECTS];
		const char *margin = round / DIALECTS == 3 ? "> " : "";
		TG_FREE char *what = tg_format("seed %u, column %d", round, column);
		TG_FREE char *broken = NULL;

		for (const char *at = text; *at; at += *at == '\n') {
			int length = MIN((int)strcspn(at, "\n"), column);

			tg_concat(&broken, "%s%.*s%s\n", margin, length, at,
				  round / DIALECTS == 4 ? " " : "");
			at += length;
		}

		READING reading = read_text(broken ?: "", 0);

		assert_same(reading.events, meaning, what);
		ck_assert_msg(strstr(reading.warnings, "wrapped"), "%s", what);
	}
}
END_TEST

/* With a chunk too small for its memo to hold anything, every line is read from scratch. */
START_TEST(threads_chunks_and_memos_change_nothing)
{
	for (enum dialect dialect = DEFAULT; dialect < DIALECTS; dialect++) {
		TG_FREE char *meaning = NULL;
		TG_FREE char *text = print_run(dialect, 2000, dialect, &meaning);
		READING plain = read_text(text, 0);
		READING slow = read_bytes(text, strlen(text), SHOW_FLAGS | SHOW_CALLS, 1, 7);

		assert_same(plain.events, meaning, "one chunk");
		for (int jobs = 1; jobs <= 4; jobs++) {
			READING fast = read_bytes(text, strlen(text), SHOW_FLAGS | SHOW_CALLS, jobs,
						  1000 * (size_t)jobs);

			assert_same(fast.events, slow.events, "many chunks");
		}
	}
}
END_TEST

START_TEST(rewinding_starts_over)
{
	TG_FREE char *meaning = NULL;
	TG_FREE char *text = print_run(1, 2000, DEFAULT, &meaning);
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;
	struct tg_batch batch;

	assert_ok(tg_file_from_bytes("test", text, strlen(text), &file));
	assert_ok(tg_posted_open(file, names, (struct tg_text_options){ 3, 1024 }, &source));
	for (int batches = 0; batches < 20; batches++) {
		for (int i = 0; i < batches; i++)
			assert_ok(source->next(source, &batch));
		assert_ok(source->rewind(source));

		READING reading = read_source(source, 0);

		assert_same(reading.events, meaning, "after a rewind");
		assert_ok(source->rewind(source));
	}
}
END_TEST

START_TEST(a_file_cut_anywhere_keeps_its_whole_lines)
{
	TG_FREE char *meaning = NULL;
	TG_FREE char *text = print_run(2, 12, DEFAULT, &meaning);
	const char *whole = meaning;

	for (size_t size = 1; text[size - 1]; size++) {
		READING reading = read_bytes(text, size, 0, 1, 256);
		const char *line = memrchr(text, '\n', size) ?: text - 1;

		if (text[size - 1] == '\n')
			whole = strchr(whole, '\n') + 1;
		ck_assert(strncmp(reading.events, meaning, (size_t)(whole - meaning)) == 0);
		/* A line that lacks only its line end may show that it is whole. */
		if (whole > meaning && line + 1 + strspn(line + 1, " ") < text + size &&
		    text[size + strspn(text + size, " ")] != '\n')
			ck_assert_msg(strstr(reading.warnings, "cut off"), "at byte %zu", size);
	}
}
END_TEST

TG_SUITE(lines_that_a_terminal_broke_are_joined, every_form_gives_the_same_events,
	 threads_chunks_and_memos_change_nothing, rewinding_starts_over,
	 a_file_cut_anywhere_keeps_its_whole_lines)
