#include "analyzer/kernel/roles.h"

#include <string.h>

#include "analyzer/kernel/syscalls.h"

/* Stand for a cause's name: the function's own, or what the pattern's star matched. */
static const char ITSELF[] = "", REMAINDER[] = "*";

/* Patterns are names with one space between them; a final * matches any rest. First row wins. */
static const struct rule {
	enum tg_role_type type;
	int activity;
	const char *cause;
	const char *patterns;
} rules[] = {
	{ TG_ROLE_USER_ENTER, .patterns = "vtime_user_enter" },
	{ TG_ROLE_USER_EXIT, .patterns = "vtime_user_exit" },
	/* Its name before Linux 4.13. */
	{ TG_ROLE_OLD_USER_EXIT, .patterns = "vtime_account_user" },
	{ TG_ROLE_GUEST, .patterns = "vtime_guest_enter vtime_guest_exit" },
	{ TG_ROLE_SWITCHED_IN, .patterns = "finish_task_switch" },
	{ TG_ROLE_IRQ_EXIT, .patterns = "irq_exit irq_exit_rcu" },
	{ TG_ROLE_LEAVE,
	  .patterns = "fpregs_assert_state_consistent exit_to_user_mode_* arch_exit_to_user_mode* "
		      "syscall_exit_to_user_mode* irqentry_exit_to_user_mode syscall_exit_work "
		      "syscall_trace_leave syscall_trace_exit syscall_slow_exit_work "
		      "syscall_return_slowpath prepare_exit_to_usermode exit_to_usermode_loop "
		      "do_notify_resume" },
	{ TG_ROLE_WAY,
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

	{ TG_ROLE_CAUSE, TG_ACT_SYSCALL, NULL,
	  "do_syscall_64 x64_sys_call syscall_trace_enter* do_el0_svc el0_svc el0_svc_common "
	  "invoke_syscall" },
	{ TG_ROLE_CAUSE, TG_ACT_SYSCALL, REMAINDER,
	  "__x64_sys_* __ia32_sys_* __arm64_sys_* __riscv_sys_* __s390x_sys_* __do_sys_* "
	  "__se_sys_* SyS_* sys_*" },

	{ TG_ROLE_CAUSE, TG_ACT_FAULT, "page_fault",
	  "exc_page_fault do_page_fault __do_page_fault trace_do_page_fault do_user_addr_fault "
	  "handle_mm_fault lock_vma_under_rcu lock_mm_and_find_vma do_mem_abort "
	  "do_translation_fault el0_da el0_ia" },
	{ TG_ROLE_CAUSE, TG_ACT_NMI, NULL, "exc_nmi do_nmi default_do_nmi nmi_handle" },
	{ TG_ROLE_CAUSE, TG_ACT_FAULT, REMAINDER, "exc_*" },
	{ TG_ROLE_CAUSE, TG_ACT_FAULT, ITSELF,
	  "do_trap do_error_trap do_int3 do_debug do_general_protection do_device_not_available "
	  "do_el0_undef do_el0_sys do_fpsimd_acc do_sve_acc do_sme_acc do_debug_exception" },

	{ TG_ROLE_CAUSE, TG_ACT_HARDIRQ, NULL,
	  "irq_enter irq_enter_rcu __common_interrupt do_IRQ gic_handle_irq" },
	{ TG_ROLE_CAUSE, TG_ACT_TIMER_IRQ, "local_timer",
	  "__sysvec_apic_timer_interrupt smp_apic_timer_interrupt smp_trace_apic_timer_interrupt "
	  "local_apic_timer_interrupt hrtimer_interrupt" },
	{ TG_ROLE_CAUSE, TG_ACT_TIMER_IRQ, "hyperv_stimer0", "__sysvec_hyperv_stimer0" },
	{ TG_ROLE_CAUSE, TG_ACT_TIMER_IRQ, "arch_timer", "arch_timer_handler_*" },
	{ TG_ROLE_CAUSE, TG_ACT_CALL_IPI, "call_function",
	  "__sysvec_call_function smp_call_function_interrupt" },
	{ TG_ROLE_CAUSE, TG_ACT_CALL_IPI, "call_function_single",
	  "__sysvec_call_function_single smp_call_function_single_interrupt "
	  "generic_smp_call_function_single_interrupt" },
	{ TG_ROLE_CAUSE, TG_ACT_RESCHEDULE, "reschedule",
	  "sysvec_reschedule_ipi __sysvec_reschedule_ipi smp_reschedule_interrupt scheduler_ipi" },
	{ TG_ROLE_CAUSE, TG_ACT_IRQ_WORK, "irq_work", "__sysvec_irq_work smp_irq_work_interrupt" },
	{ TG_ROLE_CAUSE, TG_ACT_VECTOR, REMAINDER, "__sysvec_*" },
	{ TG_ROLE_CAUSE, TG_ACT_ANY_IPI, "IPI", "ipi_handler handle_IPI" },

	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "HI", "tasklet_hi_action" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "TIMER", "run_timer_softirq" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "NET_TX", "net_tx_action" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "NET_RX", "net_rx_action" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "BLOCK", "blk_done_softirq" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "IRQ_POLL", "irq_poll_softirq" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "TASKLET", "tasklet_action" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "SCHED", "sched_balance_softirq run_rebalance_domains" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "HRTIMER", "hrtimer_run_softirq" },
	{ TG_ROLE_CAUSE, TG_ACT_SOFTIRQ, "RCU", "rcu_core_si rcu_process_callbacks" },

	/* Loads that are known by name, for traces that do not show callers. */
	{ TG_ROLE_LOAD, TG_ACT_HRTIMER, "tick",
	  "tick_sched_timer tick_nohz_handler tick_nohz_highres_handler tick_nohz_lowres_handler "
	  "tick_handle_periodic" },
	{ TG_ROLE_LOAD, TG_ACT_HRTIMER, ITSELF,
	  "hrtimer_wakeup watchdog_timer_fn dl_task_timer sched_rt_period_timer "
	  "sched_cfs_period_timer perf_swevent_hrtimer perf_mux_hrtimer_handler posix_timer_fn "
	  "it_real_fn timerfd_tmrproc hrtick" },
	{ TG_ROLE_LOAD, TG_ACT_CALL, ITSELF,
	  "flush_tlb_func flush_tlb_func_remote ipi_mb ipi_sync_core ipi_rseq ipi_sync_rq_state "
	  "do_sync_core do_flush_tlb_all do_kernel_range_flush tlb_remove_table_smp_sync "
	  "sched_ttwu_pending rcu_exp_handler invalidate_bh_lru remote_function __perf_event_read "
	  "do_drv_read __rdmsr_safe_on_cpu __rdmsr_on_cpu __wrmsr_on_cpu retrigger_next_event "
	  "aperfmperf_snapshot_khz do_nothing" },
	{ TG_ROLE_LOAD, TG_ACT_IRQ_WORK_ITEM, ITSELF,
	  "nohz_full_kick_func nohz_full_kick_work_func rb_wake_up_waiters" },
	{ TG_ROLE_LOAD, TG_ACT_TIMER, ITSELF,
	  "delayed_work_timer_fn clocksource_watchdog mce_timer_fn tsc_sync_check_timer_fn "
	  "process_timeout mix_interrupt_randomness" },
	{ TG_ROLE_LOAD, TG_ACT_WORK, ITSELF,
	  "vmstat_update vmstat_shepherd lru_add_drain_per_cpu drain_local_stock flush_cpu_slab "
	  "flush_backlog sched_tick_remote" },

	{ TG_ROLE_DISPATCHER, TG_ACT_HRTIMER, .patterns = "__hrtimer_run_queues __run_hrtimer" },
	{ TG_ROLE_DISPATCHER, TG_ACT_TIMER, .patterns = "call_timer_fn" },
	{ TG_ROLE_DISPATCHER, TG_ACT_CALL,
	  .patterns = "__flush_smp_call_function_queue flush_smp_call_function_queue" },
	{ TG_ROLE_DISPATCHER, TG_ACT_IRQ_WORK_ITEM,
	  .patterns = "irq_work_single irq_work_run_list" },
	{ TG_ROLE_DISPATCHER, TG_ACT_WORK, .patterns = "process_one_work process_scheduled_works" },
	{ TG_ROLE_DISPATCHER, TG_ACT_IRQ,
	  .patterns = "__handle_irq_event_percpu handle_irq_event_percpu handle_percpu_devid_irq" },
	{ TG_ROLE_DISPATCHER, TG_ACT_SOFTIRQ, .patterns = "handle_softirqs __do_softirq" },
	{ TG_ROLE_HELPER,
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
	{ TG_ROLE_TRACING,
	  .patterns = "trace_event_* __ftrace_trace_stack __trace_stack ftrace_* perf_trace_* "
		      "trace_buffer_* event_triggers_* stacktrace_trigger kprobe_* "
		      "function_stack_trace_call" },

	{ TG_ROLE_THREAD, TG_ACT_WORK, .patterns = "kworker/*" },
	{ TG_ROLE_THREAD, TG_ACT_THREAD, .patterns = "migration/* migratio" },
	{ TG_ROLE_THREAD, TG_ACT_STINT,
	  .patterns = "ksoftirq* ktimers* irq/* irq_work/* cpuhp/* watchdog/* idle_inject/* "
		      "rcuc/* rcub/* rcuo* rcu_preempt rcu_sched rcu_tasks* kswapd* kcompactd* "
		      "khugepaged ksmd kthreadd khungtaskd jbd2/* swapper*" },
};

/* Functions and tracepoints that only one architecture has. */
static const struct {
	const char *arch, *patterns;
} arch_signs[] = {
	{ "x86_64", "__x64_sys_* x64_sys_call do_syscall_64 __sysvec_* page_fault_user "
		    "local_timer_entry reschedule_entry call_function_entry "
		    "call_function_single_entry irq_work_entry" },
	{ "aarch64", "__arm64_sys_* do_el0_svc el0_*" },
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
};

/* Returns what follows the matching part of name, or NULL if no pattern matches. */
static const char *match(const char *patterns, const char *name)
{
	for (const char *rest = name;; rest = name) {
		while (*rest && *patterns == *rest && *patterns != ' ') {
			patterns++;
			rest++;
		}
		if (*patterns == '*' || (!*rest && (*patterns == ' ' || !*patterns)))
			return rest;
		patterns = strchr(patterns, ' ');
		if (!patterns)
			return NULL;
		patterns++;
	}
}

static struct tg_role look_up(struct tg_names *names, const struct tg_name *name)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		const char *rest = match(rule->patterns, name->text);

		if (!rest)
			continue;

		const char *cause = rule->cause == REMAINDER ? rest : rule->cause;

		if (cause && rule->type == TG_ROLE_CAUSE && rule->activity == TG_ACT_SYSCALL)
			cause = tg_syscall_alias(cause) ?: cause;
		return (struct tg_role){
			.type = (uint8_t)rule->type,
			.activity = (uint8_t)rule->activity,
			.cause = cause == ITSELF ? name : tg_names_get(names, cause),
		};
	}
	return (struct tg_role){ .type = TG_ROLE_NONE };
}

struct tg_role tg_role_resolve(struct tg_roles *roles, const struct tg_name *name)
{
	if (name->id >= roles->count) {
		uint32_t count = 2 * name->id + 1;

		roles->known = tg_realloc(roles->known, count, sizeof(*roles->known));
		memset(roles->known + roles->count, 0,
		       (count - roles->count) * sizeof(*roles->known));
		roles->count = count;
	}
	for (size_t i = 0; i < ARRAY_SIZE(arch_signs) && !roles->arch; i++)
		if (match(arch_signs[i].patterns, name->text))
			roles->arch = arch_signs[i].arch;

	struct tg_role role = look_up(roles->names, name);

	role.is_plain = role.type == TG_ROLE_NONE || role.type == TG_ROLE_HELPER ||
			role.type == TG_ROLE_WAY;
	role.outlives_call = match(
		"irq_enter irq_enter_rcu syscall_trace_enter* lock_vma_under_rcu lock_mm_and_find_vma",
		name->text);
	role.is_plain_caller = role.type != TG_ROLE_DISPATCHER && !tg_role_shows_as_caller(role);
	return roles->known[name->id] = role;
}

void tg_roles_deinit(struct tg_roles *roles)
{
	free(roles->known);
}

int tg_handler_type(const struct tg_name *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(handlers); i++)
		if (match(handlers[i].patterns, name->text))
			return handlers[i].type;
	return TG_ACT_IRQ;
}
