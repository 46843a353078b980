// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/kernel/symbols.h"

#include <string.h>

#include "analyzer/kernel/match.h"
#include "analyzer/kernel/sleeps.h"
#include "analyzer/kernel/syscalls.h"

/* Stand for a cause's name: the function's own, or what the pattern's star matched. */
static const char ITSELF[] = "", REMAINDER[] = "*";

/* The first row that matches wins. */
static const struct rule {
	enum tg_symbol_class class;
	int activity;
	const char *cause;
	const char *patterns;
} rules[] = {
	{ TG_SYM_USER_ENTER, .patterns = "vtime_user_enter" },
	{ TG_SYM_USER_EXIT, .patterns = "vtime_user_exit" },
	/* Its name before Linux 4.13. */
	{ TG_SYM_OLD_USER_EXIT, .patterns = "vtime_account_user" },
	{ TG_SYM_GUEST, .patterns = "vtime_guest_enter vtime_guest_exit" },
	{ TG_SYM_SWITCHED_IN, .patterns = "finish_task_switch" },
	{ TG_SYM_IRQ_EXIT, .patterns = "irq_exit irq_exit_rcu" },
	{ TG_SYM_LEAVE,
	  .patterns = "fpregs_assert_state_consistent exit_to_user_mode_* arch_exit_to_user_mode* "
		      "syscall_exit_to_user_mode* irqentry_exit_to_user_mode syscall_exit_work "
		      "syscall_trace_leave syscall_trace_exit syscall_slow_exit_work "
		      "syscall_return_slowpath prepare_exit_to_usermode exit_to_usermode_loop "
		      "do_notify_resume" },
	{ TG_SYM_ENTRY_CODE,
	  .patterns = "get_vtime_delta vtime_* __vtime_* account_user_time account_system_* "
		      "cpuacct_account_field __cgroup_account_cputime* cgroup_rstat_updated "
		      "css_rstat_updated cgroup_base_stat_cputime_* acct_account_cputime "
		      "__acct_update_integrals cpufreq_acct_update_power jiffies_to_timeval "
		      "enter_from_user_mode context_tracking_* __context_tracking_* __ct_user_* "
		      "ct_user_* ct_kernel_* ct_irq_* rcu_user_* rcu_eqs_* rcu_dynticks_* "
		      "rcu_irq_enter* rcu_irq_exit* __rcu_irq_enter_check_tick "
		      "rcu_irq_work_resched rcu_nocb_flush_deferred_wakeup do_nocb_deferred_wakeup "
		      "rcu_prepare_for_idle rcu_cleanup_after_idle rcu_preempt_deferred_qs "
		      "switch_fpu_return restore_fpregs_from_fpstate mem_cgroup_handle_over_high "
		      "blkcg_maybe_throttle_current __rseq_handle_notify_resume __irq_exit_rcu "
		      "tick_nohz_irq_exit __traceiter_* schedule schedule_user __schedule" },

	{ TG_SYM_CAUSE, TG_ACT_SYSCALL, NULL,
	  "do_syscall_64 x64_sys_call syscall_trace_enter* do_el0_svc el0_svc el0_svc_common "
	  "invoke_syscall" },
	{ TG_SYM_CAUSE, TG_ACT_SYSCALL, REMAINDER,
	  "__x64_sys_* __ia32_sys_* __arm64_sys_* __riscv_sys_* __s390x_sys_* __do_sys_* "
	  "__se_sys_* SyS_* sys_*" },

	{ TG_SYM_CAUSE, TG_ACT_FAULT, "page_fault",
	  "exc_page_fault do_page_fault __do_page_fault trace_do_page_fault do_user_addr_fault "
	  "handle_mm_fault lock_vma_under_rcu lock_mm_and_find_vma do_mem_abort "
	  "do_translation_fault el0_da el0_ia" },
	{ TG_SYM_CAUSE, TG_ACT_NMI, NULL, "exc_nmi do_nmi default_do_nmi nmi_handle" },
	{ TG_SYM_CAUSE, TG_ACT_FAULT, REMAINDER, "exc_*" },
	{ TG_SYM_CAUSE, TG_ACT_FAULT, ITSELF,
	  "do_trap do_error_trap do_int3 do_debug do_general_protection do_device_not_available "
	  "do_el0_undef do_el0_sys do_fpsimd_acc do_sve_acc do_sme_acc do_debug_exception" },

	{ TG_SYM_CAUSE, TG_ACT_HARDIRQ, NULL,
	  "irq_enter irq_enter_rcu __common_interrupt do_IRQ gic_handle_irq" },
	{ TG_SYM_CAUSE, TG_ACT_TIMER_IRQ, "local_timer",
	  "__sysvec_apic_timer_interrupt smp_apic_timer_interrupt smp_trace_apic_timer_interrupt "
	  "local_apic_timer_interrupt hrtimer_interrupt" },
	{ TG_SYM_CAUSE, TG_ACT_TIMER_IRQ, "hyperv_stimer0", "__sysvec_hyperv_stimer0" },
	{ TG_SYM_CAUSE, TG_ACT_TIMER_IRQ, "arch_timer", "arch_timer_handler_*" },
	{ TG_SYM_CAUSE, TG_ACT_CALL_IPI, "call_function",
	  "__sysvec_call_function smp_call_function_interrupt" },
	{ TG_SYM_CAUSE, TG_ACT_CALL_IPI, "call_function_single",
	  "__sysvec_call_function_single smp_call_function_single_interrupt "
	  "generic_smp_call_function_single_interrupt" },
	{ TG_SYM_CAUSE, TG_ACT_RESCHEDULE, "reschedule",
	  "sysvec_reschedule_ipi __sysvec_reschedule_ipi smp_reschedule_interrupt scheduler_ipi" },
	{ TG_SYM_CAUSE, TG_ACT_IRQ_WORK, "irq_work", "__sysvec_irq_work smp_irq_work_interrupt" },
	{ TG_SYM_CAUSE, TG_ACT_VECTOR, REMAINDER, "__sysvec_*" },
	{ TG_SYM_CAUSE, TG_ACT_ANY_IPI, "IPI", "ipi_handler handle_IPI" },

	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "HI", "tasklet_hi_action" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "TIMER", "run_timer_softirq" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "NET_TX", "net_tx_action" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "NET_RX", "net_rx_action" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "BLOCK", "blk_done_softirq" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "IRQ_POLL", "irq_poll_softirq" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "TASKLET", "tasklet_action" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "SCHED", "sched_balance_softirq run_rebalance_domains" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "HRTIMER", "hrtimer_run_softirq" },
	{ TG_SYM_CAUSE, TG_ACT_SOFTIRQ, "RCU", "rcu_core_si rcu_process_callbacks" },

	/* Callbacks that are known by name, for traces that do not show callers. */
	{ TG_SYM_CALLBACK, TG_ACT_HRTIMER, "tick",
	  "tick_sched_timer tick_nohz_handler tick_nohz_highres_handler tick_nohz_lowres_handler "
	  "tick_handle_periodic" },
	{ TG_SYM_CALLBACK, TG_ACT_HRTIMER, ITSELF,
	  "hrtimer_wakeup watchdog_timer_fn dl_task_timer sched_rt_period_timer "
	  "sched_cfs_period_timer perf_swevent_hrtimer perf_mux_hrtimer_handler posix_timer_fn "
	  "it_real_fn timerfd_tmrproc hrtick" },
	{ TG_SYM_CALLBACK, TG_ACT_CALL, ITSELF,
	  "flush_tlb_func flush_tlb_func_remote ipi_mb ipi_sync_core ipi_rseq ipi_sync_rq_state "
	  "do_sync_core do_flush_tlb_all do_kernel_range_flush tlb_remove_table_smp_sync "
	  "sched_ttwu_pending rcu_exp_handler invalidate_bh_lru remote_function __perf_event_read "
	  "do_drv_read __rdmsr_safe_on_cpu __rdmsr_on_cpu __wrmsr_on_cpu retrigger_next_event "
	  "aperfmperf_snapshot_khz do_nothing" },
	{ TG_SYM_CALLBACK, TG_ACT_IRQ_WORK_ITEM, ITSELF,
	  "nohz_full_kick_func nohz_full_kick_work_func rb_wake_up_waiters" },
	{ TG_SYM_CALLBACK, TG_ACT_TIMER, ITSELF,
	  "delayed_work_timer_fn clocksource_watchdog mce_timer_fn tsc_sync_check_timer_fn "
	  "process_timeout mix_interrupt_randomness" },
	{ TG_SYM_CALLBACK, TG_ACT_WORK, ITSELF,
	  "vmstat_update vmstat_shepherd lru_add_drain_per_cpu drain_local_stock flush_cpu_slab "
	  "flush_backlog sched_tick_remote" },

	{ TG_SYM_DISPATCHER, TG_ACT_HRTIMER, .patterns = "__hrtimer_run_queues __run_hrtimer" },
	{ TG_SYM_DISPATCHER, TG_ACT_TIMER, .patterns = "call_timer_fn" },
	{ TG_SYM_DISPATCHER, TG_ACT_CALL,
	  .patterns = "__flush_smp_call_function_queue flush_smp_call_function_queue" },
	{ TG_SYM_DISPATCHER, TG_ACT_IRQ_WORK_ITEM,
	  .patterns = "irq_work_single irq_work_run_list" },
	{ TG_SYM_DISPATCHER, TG_ACT_WORK, .patterns = "process_one_work process_scheduled_works" },
	{ TG_SYM_DISPATCHER, TG_ACT_IRQ,
	  .patterns = "__handle_irq_event_percpu handle_irq_event_percpu handle_percpu_devid_irq" },
	{ TG_SYM_DISPATCHER, TG_ACT_SOFTIRQ, .patterns = "handle_softirqs __do_softirq" },
	{ TG_SYM_HELPER,
	  .patterns =
		  "_raw_* do_raw_* rt_spin_* __rcu_read_* rcu_read_* rcu_all_qs rcu_is_watching "
		  "__cond_resched _cond_resched preempt_count_* lock_acquire lock_release "
		  "lock_is_held_type debug_* __srcu_* llist_* ktime_get* __remove_hrtimer "
		  "enqueue_hrtimer __next_base __hrtimer_next_event_base timerqueue_* "
		  "hrtimer_sync_wait_running irq_work_run rcuwait_wake_up note_interrupt "
		  "add_interrupt_randomness __irq_wake_thread gic_eoi* pwq_* kick_pool "
		  "set_work_* find_worker_executing_work worker_set_flags worker_clr_flags "
		  "wake_up_worker wake_up_process strscpy sized_strscpy irqtime_account_irq "
		  "__local_bh_* rcu_softirq_qs rcu_bh_qs rcu_qs wakeup_softirqd "
		  "add_preempt_count sub_preempt_count preempt_schedule* _spin_* timer_stats_* "
		  "migrate_disable migrate_enable trace_hardirqs_* irq_wake_thread" },
	{ TG_SYM_TRACING,
	  .patterns = "trace_event_* __ftrace_trace_stack __trace_stack ftrace_* perf_trace_* "
		      "trace_buffer_* event_triggers_* stacktrace_trigger kprobe_* "
		      "function_stack_trace_call" },
	{ TG_SYM_THROTTLE, .patterns = "throttle_cfs_rq throttle_cfs_rq_work" },
};

/* Functions, tracepoints and handlers that give an architecture away. The first row wins. */
static const struct {
	const char *arch, *patterns;
} arch_signs[] = {
	{ "x86_64", "__x64_sys_* x64_sys_call do_syscall_64 __sysvec_* "
		    "local_timer_entry reschedule_entry call_function_entry "
		    "call_function_single_entry irq_work_entry" },
	{ "aarch64", "__arm64_sys_* do_el0_svc el0_*" },
	{ "riscv64", "__riscv_sys_* do_trap_ecall_u Rescheduling* riscv-timer" },
	/* Only x86 had it until RISC-V got it too. */
	{ "x86_64", "page_fault_user" },
};

static const struct {
	int type;
	const char *patterns;
} handlers[] = {
	{ TG_ACT_ANY_IPI, "IPI" },
	{ TG_ACT_TIMER_IRQ, "arch_timer local_timer riscv-timer twd" },
	/* Xen's, which end in the CPU's number. */
	{ TG_ACT_TIMER_IRQ,
	  "timer0 timer1* timer2* timer3* timer4* timer5* timer6* timer7* timer8* timer9*" },
	{ TG_ACT_RESCHEDULE, "resched*" },
	{ TG_ACT_CALL_IPI, "callfunc*" },
	{ TG_ACT_IRQ_WORK, "irqwork*" },
	/* osnoise reports x86 vectors as handlers. */
	{ TG_ACT_CALL_IPI, "call_function call_function_single" },
	{ TG_ACT_IRQ_WORK, "irq_work" },
	/* RISC-V's: "Rescheduling interrupts", "Function call interrupts". */
	{ TG_ACT_RESCHEDULE, "Rescheduling*" },
	{ TG_ACT_CALL_IPI, "Function*" },
};

static struct tg_symbol look_up(struct tg_names *names, const struct tg_name *name)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		const char *rest = tg_match(rule->patterns, name->text);

		if (!rest)
			continue;

		const char *cause = rule->cause == REMAINDER ? rest : rule->cause;

		if (cause && rule->class == TG_SYM_CAUSE && rule->activity == TG_ACT_SYSCALL)
			cause = tg_syscall_alias(cause) ?: cause;
		return (struct tg_symbol){
			.class = (uint8_t)rule->class,
			.activity = (uint8_t)rule->activity,
			.cause = cause == ITSELF ? name : tg_names_get(names, cause),
		};
	}
	return (struct tg_symbol){ .class = TG_SYM_NONE };
}

struct tg_symbol tg_symbol_resolve(struct tg_symbols *symbols, const struct tg_name *name)
{
	if (name->id >= symbols->count) {
		uint32_t count = 2 * name->id + 1;

		symbols->known = tg_realloc(symbols->known, count, sizeof(*symbols->known));
		memset(symbols->known + symbols->count, 0,
		       (count - symbols->count) * sizeof(*symbols->known));
		symbols->count = count;
	}
	for (size_t i = 0; i < (symbols->arch ? symbols->arch_sign : ARRAY_SIZE(arch_signs)); i++) {
		if (tg_match(arch_signs[i].patterns, name->text)) {
			symbols->arch = arch_signs[i].arch;
			symbols->arch_sign = i;
		}
	}

	struct tg_symbol symbol = look_up(symbols->names, name);

	symbol.call_class = (uint8_t)tg_call_class(name);
	symbol.is_plain = symbol.class == TG_SYM_NONE || symbol.class == TG_SYM_HELPER ||
			  symbol.class == TG_SYM_ENTRY_CODE;
	symbol.outlives_call = tg_match(
		"irq_enter irq_enter_rcu syscall_trace_enter* lock_vma_under_rcu lock_mm_and_find_vma",
		name->text);
	symbol.is_plain_caller =
		symbol.class != TG_SYM_DISPATCHER && !tg_symbol_shows_as_caller(symbol);
	return symbols->known[name->id] = symbol;
}

void tg_symbols_deinit(struct tg_symbols *symbols)
{
	free(symbols->known);
}

int tg_handler_type(const struct tg_name *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(handlers); i++)
		if (tg_match(handlers[i].patterns, name->text))
			return handlers[i].type;
	return TG_ACT_IRQ;
}
