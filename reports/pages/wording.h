/* Phrases that several parts of a report share. The caller frees each string. */
#pragma once

#include "model/result.h"
#include "reports/render/document.h"

/* A duration or a moment in the input's own unit: ticks are never shown as seconds. */
struct tg_label tg_amount(const struct tg_input *input, int64_t duration);
struct tg_label tg_moment(const struct tg_input *input, int64_t time);

/* For a key that ends in _ns: null unless the input is in nanoseconds. */
json_t *tg_json_ns(const struct tg_input *input, int64_t time);
/* null for TG_NO_CPU and TG_NO_PID. */
json_t *tg_json_id(int id);
json_t *tg_json_name(const struct tg_name *name);

/* "a.out (pid 196) on CPU 3", or as much of that as is known. */
char *tg_target_words(const struct tg_result *result);
/* "IPI flush_tlb_func" */
char *tg_cause_words(enum tg_kind kind, const struct tg_name *name);
/* "sibling (pid 197, CPU 1) in munmap", followed by the first mover if there is one. */
char *tg_sender_words(const struct tg_sender *sender);
/* "munmap > do_vmi_munmap > ...", outermost first; NULL if there is no stack. */
char *tg_path_words(const struct tg_actor *actor);

/* At most that many bytes of text, ending in "..." if it was longer. */
char *tg_shortened(const char *text, size_t limit);

/* A copy in which x stands for each digit of whatever may be a kernel address. */
char *tg_without_addresses(const char *text);

/* The flags of record that run COMMAND as it was run, each after a space. It accepts NULL. */
char *tg_run_flags(const struct tg_recording *recording);
