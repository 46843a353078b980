/* What runs on a CPU, as a stack of frames, and the episodes that their time goes to. */
#pragma once

#include "model/result.h"

/* Frames that no tracepoint opens. They continue enum tg_activity. */
enum {
	TG_ACT_STINT = TG_ACTIVITIES, /* a task's turn on the CPU: the bottom of every stack */
	TG_ACT_VISIT, /* a task's stay in the kernel */
	TG_ACT_HARDIRQ, /* an interrupt that has not yet shown which it is */
	TG_ACT_ANY_IPI, /* arm64's irq named "IPI" */
	TG_ACT_IRQ_WORK_ITEM,
	TG_FRAME_TYPES,
};

#define TG_BIT(n) (UINT32_C(1) << (n))

/* One time that a cause runs. It has no name at first, and may take that of its load. */
struct tg_episode {
	enum tg_kind kind;
	/* Bits of the activities that would give it their name, instead of nesting in it. */
	uint32_t carries;
	const struct tg_name *name;
	/* The task of a stint, which is named last because it may yet exec. */
	struct tg_process *process;
	int64_t begin;
	int64_t charged; /* its own time within the window */
	uint64_t serial;
	uint64_t site; /* the user address of a syscall or fault, or 0 */
	bool begin_seen, end_seen;
	bool own; /* it runs on the target's time rather than another task's */
	bool nested; /* in the target's own syscall or fault */
	bool displaces; /* a stint that began with the task before it still runnable */
	bool outranks; /* a stint of normal priority, after one of real time */
	struct tg_sender sender;
	int64_t sent_time;
};

/* One activity can show in several ways at once, and counts once. */
enum tg_sign {
	TG_SIGN_FUNCTION = 1 << 0,
	TG_SIGN_EVENT = 1 << 1,
	TG_SIGN_SYSCALL_EVENT = 1 << 2, /* syscalls:*, as opposed to raw_syscalls */
};

struct tg_frame {
	uint8_t type; /* enum tg_activity, or one of the above */
	uint8_t ends_with; /* the activity of the END event that closes it */
	uint8_t signs;
	uint8_t context; /* a record of a lower one shows that it has ended */
	uint8_t depth; /* function_graph's, or 0 */
	uint8_t owner; /* index of the frame whose episode gets its time */
	struct tg_episode episode; /* valid if it is its own owner */
};

/* Real stacks reach 7: stint, visit, softirq, timer, hardirq, vector, load. */
#define TG_MAX_FRAMES 16

struct tg_stack {
	int count;
	struct tg_frame frames[TG_MAX_FRAMES];
};
