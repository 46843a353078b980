// SPDX-License-Identifier: GPL-2.0-or-later
/* What slows a program or misleads its author, but is no cause in a trace. For `explain`. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "smi",
		.title = "system management interrupt",
		.related = "SMI|hwlat|ls_smi_rx|msr/smi",
		.explanation = "Firmware stops the CPUs to run its own code, even with interrupts "
			       "masked. The hwlat tracer sees the gaps, and msr/smi/ (Intel) or "
			       "ls_smi_rx (AMD) counts them.",
		.sent_by = "firmware, for power capping, memory errors or legacy USB",
		.remedies[0] = { "choose the firmware's low-latency settings, and update it" },
		.cost = "Less power management and hardware monitoring.",
	},
	{
		.id = "steal",
		.title = "time taken by the host",
		.explanation = "The host ran something else on the CPU of this virtual machine. "
			       "The guest sees that only as the steal column of /proc/stat.",
		.sent_by = "the hypervisor",
		.setting = "hypervisor",
		.remedies[0] = { .changes_setting = true },
		.cost = "That host CPU does nothing else.",
	},
	{
		.id = "smt-sibling",
		.title = "SMT sibling",
		.related = "nosmt|hyperthreading|thread_siblings_list|"
			   "cpu_clk_unhalted.one_thread_active",
		.explanation = "Two logical CPUs share one core, so whatever runs on one slows "
			       "the other, and leaves no record there.",
		.sent_by = "any task or interrupt on the sibling",
		.setting = "smt",
		.remedies[0] = { .changes_setting = true },
		.cost = "Fewer logical CPUs.",
	},
	{
		.id = "frequency",
		.title = "change of frequency",
		.related = "ref-cycles|aperf|mperf|msr/aperf|msr/mperf|no_turbo|boost|"
			   "scaling_m[ai][xn]_freq",
		.explanation = "At a lower clock the same cycles take longer, and cycles fall "
			       "against ref-cycles. A turbo transition also halts the core for "
			       "some microseconds.",
		.sent_by = "the processor, by its heat, its power and the load of other cores",
		.setting = "turbo",
		.remedies[0] = { "turn turbo off, and fix a frequency below the nominal one" },
		.cost = "A lower peak speed.",
	},
	{
		.id = "avx-licence",
		.title = "AVX licence",
		.related = "avx|avx2|avx512|avx-512|avx-license|core_power.lvl[012]_turbo_license",
		.explanation = "On some Intel processors, wide vector instructions first slow the "
			       "core for 8 to 20 us and may halt it, and can then lower its clock.",
		.sent_by = "the program, or a library's memcpy()",
		.remedies[0] = { "warm up with the same instructions, or build with "
				 "-mprefer-vector-width=128" },
		.cost = "Less vector throughput.",
	},
	{
		.id = "4k-aliasing",
		.title = "4K aliasing",
		.related = "ld_blocks_partial.address_alias|ld_blocks.address_alias",
		.explanation = "A load waits for an earlier store whose address has the same low "
			       "12 bits. The speed is then steady within a process, and differs "
			       "between processes.",
		.sent_by = "the memory layout, which ASLR and the size of the environment change",
		.remedies[0] = { "test it under setarch -R, with an environment that grows by 16 "
				 "bytes a run; then change the offset between the buffers" },
		.cost = "One fixed layout repeats, but may be a lucky or an unlucky one.",
	},
	{
		.id = "memory-ordering",
		.title = "memory ordering clear",
		.related = "machine_clears.memory_ordering|r02c3",
		.explanation = "The core ran a load too early, and had to start again from it. "
			       "Sharing a cache line with another core does that, and so may a "
			       "wrong guess about the core's own stores.",
		.remedies[0] = { "look for shared cache lines with perf c2c; if there are none, "
				 "test with PR_SPEC_STORE_BYPASS disabled by prctl()" },
		.cost = "Without that speculation, the program is slower overall.",
	},
	{
		.id = "page-colouring",
		.title = "page colouring",
		.related = "page-coloring|l2_rqsts.miss",
		.explanation = "Each process gets other physical pages, which collide differently "
			       "in the outer caches. Misses then differ between runs, even "
			       "without ASLR.",
		.sent_by = "the page allocator",
		.remedies[0] = { "put the data in huge pages" },
		.cost = "More memory.",
	},
	{
		.id = "user-markers",
		.title = "entry to the kernel, or exit from it",
		.related = "vtime_user_enter|vtime_user_exit|user_enter|user_exit|__ct_user_*|"
			   "context_tracking_*",
		.explanation = "On a nohz_full CPU these mark each return to user mode and each "
			       "entry to the kernel. A long gap after one that enters user mode is "
			       "the program running, and no time in the kernel.",
		.sent_by = "any syscall, fault or interrupt",
	},
	{
		.id = "instruction-overcount",
		.title = "overcounted instructions",
		.related = "instructions:u|r01cb|r00cf|r002c|r0825|SpecLockMap",
		.explanation = "On x86 the count of retired instructions gains one for each "
			       "interrupt and page fault, and on Zen more after locked "
			       "instructions. Equal runs therefore differ a little.",
		.remedies[0] = { "allow for the interrupts and faults of each run" },
		.cost = "None.",
	},
	{
		.id = "skid",
		.title = "skid",
		.related = "macro-fusion|pebs|ibs|ibs_op",
		.explanation = "A profiler's interrupt lets the slow instruction finish, so the "
			       "sample names a later one. A compare and its jump may also retire "
			       "as one.",
		.remedies[0] = { "profile with tracegap skid, or with precise samples (perf "
				 "record -e cycles:pp)" },
		.cost = "None.",
	},
};

TG_CURE_GROUP(tg_hardware_cures, "What no report lists as a cause", rules);
