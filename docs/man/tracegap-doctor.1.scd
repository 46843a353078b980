tracegap-doctor(1)

# NAME

tracegap-doctor - check whether CPUs are set up to run a program undisturbed

# SYNOPSIS

*tracegap doctor* [*-c* _CPUS_] [_OPTION_...]

# DESCRIPTION

Audits isolation, interrupts, watchdogs, frequency control, memory management
and the permission to trace. Prints each warning with its fix, worst first, and
ends with what to add to the kernel's boot line. It changes nothing and needs no
root. A check whose files it cannot read is *unknown*.

# OPTIONS

*-c*, *--cpus* _CPUS_
	The CPUs to audit, such as *3* or *2,4-7*. The default is those that are
	tickless or isolated or, if there are none, the last one.

*--sysroot* _DIR_
	Read _DIR/proc_, _DIR/sys_ and _DIR/boot_ instead of this machine's.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output.

*-v*, *--verbose*
	Also say what the passed checks found, and why the others are unknown.

# JSON

*cpus*, *housekeeping*
	The audited CPUs, and those to which the fixes move other work.

*checks*
	Worst first. Each has an *id*, a *status* of *warn*, *unknown* or *ok*,
	what was *found*, and a *fix*, its *command* and its *risk*, or null.

*boot_line*
	The parameters to *add*, and those to *remove* because they are replaced.
	Either may be null.

# EXIT STATUS

0 after an audit, with or without warnings; 2 for bad usage or a CPU that is not
online.

# EXAMPLES

Stop a script unless CPU 3 is tickless:

```
tracegap doctor -c 3 --format json |
	jq -e '.checks[] | select(.id == "nohz-full").status == "ok"'
```

# SEE ALSO

*tracegap*(1), *tracegap-record*(1), *tracegap-tune*(1)
