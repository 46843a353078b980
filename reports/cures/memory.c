// SPDX-License-Identifier: GPL-2.0-or-later
/* What memory management does to other CPUs. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "thp-collapse",
		.title = "huge page collapse",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.senders = "khugepaged|collapse_huge_page",
		.related = "khugepaged|collapse_huge_page",
		.explanation = "khugepaged merges small pages into huge ones, and interrupts CPUs "
			       "to flush the old mappings.",
		.sent_by = "khugepaged",
		.setting = "thp",
		.remedies[0] = { .changes_setting = true,
				 .already = "huge pages are already limited" },
		.remedies
			[1] = { "drop MADV_HUGEPAGE, or touch such memory before timing so that it "
				"is huge from the start" },
		.cost = "More TLB misses in programs that do not ask for huge pages.",
	},
	{
		.id = "compaction",
		.title = "memory compaction",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.senders = "kcompactd*|compact_zone|sysctl_compaction_handler",
		.related = "kcompactd*|migrate_pages|compact_memory|"
			   "compact_unevictable_allowed",
		.explanation = "Compaction moves the program's pages to make large free blocks, "
			       "and flushes their mappings.",
		.sent_by = "kcompactd, or an allocation of a huge page",
		.setting = "compaction",
		.remedies[0] = { .changes_setting = true,
				 .already = "proactive compaction is already off",
				 .since = TG_KERNEL(5, 9) },
		.remedies[1] = { "call mlockall(), and keep locked pages from being moved",
				 .command = "sysctl vm.compact_unevictable_allowed=0" },
		.cost = "Huge pages get harder to allocate.",
	},
	{
		.id = "reclaim",
		.title = "memory reclaim",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.senders = "kswapd*|shrink_node|shrink_lruvec",
		.related = "kswapd*|try_to_unmap_flush",
		.explanation = "Memory is short, so the kernel unmaps pages to free them.",
		.sent_by = "kswapd, or a task that allocates while memory is short",
		.remedies[0] = { "call mlockall(MCL_CURRENT | MCL_FUTURE), and free memory or "
				 "raise the limit of the cgroup" },
		.cost = "Locked memory needs RLIMIT_MEMLOCK, and is lost to others.",
	},
	{
		.id = "ksm",
		.title = "page merging",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.senders = "ksmd|ksm_scan_thread",
		.related = "ksmd",
		.explanation = "ksmd write-protects and merges equal pages.",
		.sent_by = "ksmd",
		.setting = "ksm",
		.remedies[0] = { .changes_setting = true,
				 .already = "merging was off at the start" },
		.remedies[1] = { "drop MADV_MERGEABLE" },
		.cost = "Equal pages take memory twice.",
	},
	{
		.id = "numa-scan",
		.title = "NUMA balancing",
		.kinds = TG_KIND_BIT(IPI),
		.senders = "task_numa_work|change_prot_numa|do_numa_page",
		.explanation = "NUMA balancing unmaps pages now and then to learn which node uses "
			       "them.",
		.setting = "numa-balancing",
		.remedies[0] = { .changes_setting = true,
				 .already = "balancing was off at the start" },
		.remedies[1] = { "bind the memory with numactl --membind" },
		.cost = "You have to place memory yourself, as with numactl.",
	},
	{
		.id = "numa-balancing",
		.title = "NUMA balancing",
		.kinds = TG_KIND_BIT(OTHER) | TG_KIND_BIT(FAULT),
		.names = "task_numa_work|do_numa_page",
		.related = "task_tick_numa",
		.explanation = "NUMA balancing scans the program's memory in the program's own "
			       "time, and makes it fault on those pages.",
		.sent_by = "the tick of any thread of the process",
		.setting = "numa-balancing",
		.remedies[0] = { .changes_setting = true,
				 .already = "balancing was off at the start" },
		.remedies[1] = { "bind the memory with numactl --membind" },
		.cost = "You have to place memory yourself, as with numactl.",
	},
	{
		.id = "tlb-protect",
		.title = "TLB shootdown",
		.kinds = TG_KIND_BIT(IPI),
		.names = "flush_tlb_func*",
		.senders = "mprotect|pkey_mprotect|do_mprotect_pkey",
		.explanation = "A thread of the same process changed the protection of memory, so "
			       "each CPU that runs the process must flush its TLB.",
		.remedies[0] = { "call mprotect() outside the timed part, or move the thread "
				 "that calls it (often a JIT or collector) to another process" },
		.cost = "The processes must share memory explicitly.",
	},
	{
		.id = "tlb-fork",
		.title = "TLB shootdown",
		.kinds = TG_KIND_BIT(IPI),
		.names = "flush_tlb_func*",
		.senders = "fork|clone|clone3|dup_mmap|wp_page_copy|do_wp_page",
		.explanation = "A thread of the same process forked, which write-protects all its "
			       "memory, or copied a page after a fork.",
		.remedies[0] = { "start children with posix_spawn() or vfork(), or before the "
				 "timed part" },
		.cost = "None.",
	},
	{
		.id = "tlb-shootdown",
		.title = "TLB shootdown",
		.kinds = TG_KIND_BIT(IPI),
		.names = "flush_tlb_func*",
		.related = "flush_tlb_mm_range|native_flush_tlb_multi|native_flush_tlb_others|"
			   "tlb_flush|tlb_finish_mmu|TLB|"
			   "M_TRIM_THRESHOLD|M_MMAP_MAX",
		.explanation = "When a mapping of a process goes or changes, as in munmap(), "
			       "madvise() or free(), each CPU that runs the process must flush "
			       "its TLB.",
		.sent_by = "another thread of the same process in munmap(), madvise() or "
			   "mprotect(), or khugepaged, kcompactd or kswapd",
		.remedies
			[0] = { "unmap outside the timed part; for free(), set "
				"GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=-1" },
		.cost = "The process keeps the memory that it frees.",
	},
	{
		.id = "page-table-sync",
		.title = "page table release",
		.kinds = TG_KIND_BIT(IPI),
		.names = "tlb_remove_table_smp_sync",
		.related = "tlb_remove_table_sync_one",
		.explanation = "Before it frees a page table, the kernel may interrupt every CPU. "
			       "khugepaged does so for each collapse, in any process.",
		.sent_by = "khugepaged",
		.setting = "thp",
		.remedies[0] = { .changes_setting = true,
				 .already = "huge pages are already limited" },
		.remedies[1] = { "keep processes that use MADV_HUGEPAGE quiet during a run" },
		.cost = "More TLB misses in programs that do not ask for huge pages.",
	},
	{
		.id = "kernel-tlb-flush",
		.title = "kernel TLB flush",
		.kinds = TG_KIND_BIT(IPI),
		.names = "do_kernel_range_flush|do_flush_tlb_all|__cpa_flush_*",
		.related = "flush_tlb_kernel_range|__purge_vmap_area_lazy|drain_vmap_area_work|"
			   "vfree",
		.explanation = "Freeing or changing the kernel's own mappings flushes the TLB of "
			       "every CPU.",
		.sent_by = "vfree() on any CPU, as after a BPF program, a seccomp filter, a "
			   "module or a thread's stack is freed",
		.remedies[0] = { "no setting stops it; load no BPF program, seccomp filter or "
				 "module during a run, and start few processes" },
		.cost = "None.",
	},
	{
		.id = "vmstat-refresh",
		.title = "forced VM statistics",
		.kinds = TG_KIND_BIT(WORK),
		.names = "refresh_vm_stats",
		.related = "vmstat_refresh|stat_refresh",
		.explanation = "Reading or writing vm.stat_refresh, as sysctl -a does, runs work "
			       "on every CPU.",
		.sent_by = "whoever reads or writes vm.stat_refresh",
		.remedies[0] = { "keep the sender from using /proc/sys/vm/stat_refresh during a "
				 "run" },
		.cost = "The counters in /proc/vmstat lag a little.",
	},
	{
		.id = "vmstat",
		.title = "VM statistics",
		.kinds = TG_KIND_BIT(WORK),
		.names = "vmstat_update|vmstat_shepherd",
		.related = "refresh_cpu_vm_stats|quiet_vmstat",
		.explanation = "Each second, the kernel adds a CPU's memory counters to the "
			       "totals if they have changed.",
		.sent_by = "vmstat_shepherd on a housekeeping CPU, and then from itself",
		.setting = "vmstat",
		.remedies[0] = { .changes_setting = true,
				 .already = "regular updates are already rare" },
		.remedies[1] = { "allocate and touch memory before the timed part, so that the "
				 "counters rest" },
		.cost = "The counters in /proc/vmstat lag.",
	},
	{
		.id = "lru-drain",
		.title = "LRU drain",
		.kinds = TG_KIND_BIT(WORK),
		.names = "lru_add_drain_per_cpu|drain_local_pages_wq",
		.related = "__lru_add_drain_all|lru_add_drain_all|"
			   "fadvise*",
		.explanation = "Page migration, fadvise() and others empty the batch of new pages "
			       "on each CPU that has one.",
		.sent_by = "page migration, fadvise(), khugepaged or a write to "
			   "vm.compact_memory",
		.remedies[0] = { "touch all memory before the timed part, and keep the sender "
				 "from migrating pages or dropping caches during a run" },
		.cost = "None.",
	},
	{
		.id = "memcg-drain",
		.title = "memory cgroup drain",
		.kinds = TG_KIND_BIT(WORK),
		.names = "drain_local_stock|drain_local_memcg_stock|drain_local_obj_stock",
		.related = "drain_all_stock|cgroup_disable",
		.explanation = "A memory cgroup hit its limit or was removed, so each CPU gives "
			       "back the charge that it had cached.",
		.sent_by = "a memory cgroup that hits its limit or is removed",
		.remedies
			[0] = { "remove no cgroup and hit no memory limit during a run, or boot "
				"with {boot}",
				.risk = "with that parameter no memory limit holds, and a container runtime may not start",
				.boot = "cgroup_disable=memory" },
		.remedies[1] = { "remove no cgroup during a run" },
		.cost = "With that parameter there are no memory limits.",
	},
	{
		.id = "slab-flush",
		.title = "slab flush",
		.kinds = TG_KIND_BIT(WORK) | TG_KIND_BIT(IPI),
		.names = "flush_cpu_slab|flush_cpu_sheaves|flush_rcu_sheaf",
		.related = "flush_all_cpus_locked|flush_rcu_sheaves_on_cache",
		.explanation = "A slab cache was shrunk or destroyed, so each CPU gives back its "
			       "share.",
		.sent_by = "whoever shrinks or destroys a slab cache, as unloading a module "
			   "does",
		.remedies[0] = { "unload no module and shrink no slab cache during a run" },
		.cost = "None.",
	},
	{
		.id = "buffer-heads",
		.title = "buffer head flush",
		.kinds = TG_KIND_BIT(IPI),
		.names = "invalidate_bh_lru",
		.related = "invalidate_bh_lrus",
		.explanation = "An unmount or a flush of a block device empties the buffer cache "
			       "of each CPU that has used a file system.",
		.sent_by = "an unmount, or a flush of a block device",
		.remedies[0] = { "do no file I/O from CPU {cpu}, and unmount nothing during a "
				 "run" },
		.cost = "None.",
	},
	{
		.id = "memory-thread",
		.title = "memory thread",
		.kinds = TG_KIND_BIT(TASK),
		.names = "kcompactd*|kswapd*|khugepaged|ksmd",
		.explanation = "A kernel thread that compacts, reclaims or merges memory ran on "
			       "this CPU.",
		.setting = "other-tasks",
		.remedies[0] = { "move it off CPU {cpu}", TG_MOVE_TASK },
		.cost = "The housekeeping CPUs do the work.",
	},
};

TG_CURE_GROUP(tg_memory_cures, "Memory management", rules);
