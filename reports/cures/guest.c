// SPDX-License-Identifier: GPL-2.0-or-later
/* Why a vCPU leaves its guest. Each reason is named as Intel and as AMD spell it. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "vm-interrupt",
		.title = "host interrupt",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "EXTERNAL_INTERRUPT|interrupt|EXCEPTION_NMI|nmi",
		.explanation = "An interrupt of the host arrived on the CPU that ran the guest.",
		.remedies[0] = { "pin the vCPU thread to a host CPU that is isolated and tickless; "
				 "this checks the one that it used",
				 .command = "tracegap doctor -c {cpu}" },
		.cost = "That host CPU does nothing else.",
	},
	{
		.id = "vm-halt",
		.title = "guest went idle",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "HLT|hlt|idle-halt|MWAIT_INSTRUCTION|mwait",
		.explanation = "The guest had nothing to run and halted, so the host has to wake "
			       "it again.",
		.remedies
			[0] = { "boot the guest with idle=poll, or give the vCPU a host CPU of its "
				"own and start QEMU with -overcommit cpu-pm=on" },
		.cost = "The host CPU is busy even while the guest idles.",
	},
	{
		.id = "vm-timer",
		.title = "guest timer or IPI",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "MSR_WRITE|msr|PREEMPTION_TIMER|APIC_WRITE|APIC_ACCESS|avic_*",
		.explanation = "The guest wrote a register that the host emulates, most often to "
			       "program its timer or to send an IPI, or that timer ran out.",
		.remedies
			[0] = { "boot the guest with nohz_full= for this vCPU, and enable APICv or "
				"AVIC on the host" },
		.cost = "Kernel entries in the guest get slower.",
	},
	{
		.id = "vm-memory",
		.title = "guest page not mapped",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "EPT_VIOLATION|npf",
		.explanation = "The guest touched memory that the host had not mapped yet or had "
			       "taken away. On AMD, access to an emulated device exits in the "
			       "same way.",
		.remedies[0] = { "back the guest with huge pages that are allocated and locked at "
				 "its start (QEMU: -mem-prealloc -overcommit mem-lock=on)" },
		.cost = "The host cannot use that memory for anything else.",
	},
	{
		.id = "vm-device",
		.title = "emulated device",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "IO_INSTRUCTION|io|EPT_MISCONFIG",
		.explanation = "The guest used a port or register of a device that the host "
			       "emulates.",
		.remedies[0] = { "keep device access, the serial console included, off this vCPU, "
				 "or use virtio with vhost or a passed-through device" },
		.cost = "A passed-through device ties the guest to its host.",
	},
	{
		.id = "vm-spin",
		.title = "guest spun on a lock",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "PAUSE_INSTRUCTION|pause",
		.explanation = "The guest spun for so long that the host looked for another vCPU "
			       "to run.",
		.remedies[0] = { "give each vCPU a host CPU of its own, so that the holder of the "
				 "lock keeps running" },
		.cost = "More host CPUs.",
	},
	{
		.id = "vm-cpuid",
		.title = "CPUID in a guest",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.names = "CPUID|cpuid",
		.explanation = "The host answers each CPUID instruction of the guest.",
		.remedies
			[0] = { "run CPUID once at the start, and order RDTSC with LFENCE instead" },
		.cost = "None.",
	},
	{
		.id = "vm-exit",
		.title = "exit from the guest",
		.kinds = TG_KIND_BIT(VM_EXIT),
		.related = "kvm_exit|kvm_entry",
		.explanation = "The guest did something that the host has to handle.",
		.sent_by = "the guest",
	},
};

TG_CURE_GROUP(tg_guest_cures, "Exits from a virtual machine", rules);
