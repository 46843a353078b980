/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Phrases that several parts of a report share. The caller frees each string. */
#pragma once

#include "model/result.h"
#include "reports/render/document.h"

/* A duration or a moment in the input's own unit: ticks are never shown as seconds. */
struct tg_label tg_amount(const struct tg_input *input, int64_t duration);
struct tg_label tg_moment(const struct tg_input *input, int64_t time);
/* The same, as the next cell of a row. */
void tg_doc_amount(struct tg_doc *doc, const struct tg_input *input, int64_t duration);
void tg_doc_moment(struct tg_doc *doc, const struct tg_input *input, int64_t time);
/* "once", "3 times" */
struct tg_label tg_times(int64_t count);

/* For a key that ends in _ns: null unless the input is in nanoseconds. */
json_t *tg_json_ns(const struct tg_input *input, int64_t time);
/* The same for a duration, which even a trace without a clock may state. */
json_t *tg_json_duration(const struct tg_input *input, int64_t duration);
/* null for TG_NO_CPU and TG_NO_PID. */
json_t *tg_json_id(int id);
json_t *tg_json_name(const struct tg_name *name);
/* These accept a NULL recording or cgroup. kernel stands in for the recording's. */
json_t *tg_machine_json(const struct tg_recording *recording, const char *kernel, const char *arch);
json_t *tg_recording_json(const struct tg_recording *recording);
json_t *tg_quota_json(const struct tg_recorded_cgroup *cgroup);

/* "the cgroup /a, whose cpu.max is ..."; NULL unless a quota throttled it. */
char *tg_quota_words(const struct tg_recorded_cgroup *cgroup);
/* "a.out (pid 196)"; for TG_NO_PID, an interrupt or the name of its handler. */
char *tg_task_words(const struct tg_name *comm, int32_t pid);
/* Where a thread ran: "1-3". */
char *tg_cpus_words(const struct tg_result *result);
/* "a.out (pid 196) on CPU 3", or as much of that as is known. */
char *tg_target_words(const struct tg_result *result);
/* "IPI flush_tlb_func" */
char *tg_cause_words(enum tg_kind kind, const struct tg_name *name);
/* The same, for a part of a wake-up. */
char *tg_part_words(enum tg_kind kind, const struct tg_name *name);
/* Who a cause was: "pid 7, in backup.service"; NULL if the trace does not say. */
char *tg_tasks_words(const struct tg_input *input, const struct tg_cause *cause);
/* Adds that in parentheses. */
void tg_say_tasks(const struct tg_input *input, const struct tg_cause *cause, char **text);
/* What follows "waited": "for a futex", "in read". */
char *tg_wait_object(const struct tg_wait *wait);
/* The same from its name alone; NULL if that says nothing. */
char *tg_wait_name_object(const struct tg_name *name);
/* "wait for a futex" */
char *tg_wait_words(const struct tg_wait *wait);
/* "sibling (pid 197, CPU 1) in munmap", followed by the first mover if there is one. */
char *tg_sender_words(const struct tg_sender *sender);
/* "munmap > do_vmi_munmap > ...", outermost first; NULL if there is no stack. */
char *tg_stack_words(const struct tg_name *stack);

/* At most that many bytes of text, ending in "..." if it was longer. */
char *tg_shortened(const char *text, size_t limit);

/* A copy in which x stands for each digit of whatever may be a kernel address. */
char *tg_without_addresses(const char *text);

/* The flags of record that run COMMAND as it was run, each after a space. It accepts NULL. */
char *tg_run_flags(const struct tg_recording *recording);
