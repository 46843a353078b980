tracegap-report(1)

# NAME

tracegap-report - say whether the kernel disturbed the program in a trace

# SYNOPSIS

*tracegap report* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Follows each thread of a program across CPUs, and splits its time into user,
kernel, preempted, sleeping and unknown. It names the interruptions with their
senders, the parts of late wake-ups, and the waits with the tasks behind them.

The first sentence blames the one thing that cost most, and its colour follows
the size of the loss. Then come the evidence and the cure, a row for each thread
that suffered, and what the trace cannot show. Start-up and exit are set apart.
_meanings.md_ in the documentation defines the words.

A _FILE_ is a trace.dat, or text from tracefs, *trace-cmd report* or *perf
script*, also compressed or inside a mail. Several files are parts of one trace,
*-* is standard input, and the default is _tracegap.dat_, or else _perf.data_.

A _DURATION_ has a unit: *ns*, *us*, *ms*, *s*, *min* or *h*.

# SELECTION

The default target is the task that the trace names, as a latency tracer,
timerlat and cyclictest do; else the real-time thread on a timer that was
delayed longest; else the task with the most user time, but not a launcher such
as a shell. In a recording it is one of the recorded tasks. The default window
runs from its first record to its last.

The program is what was recorded, or the target's process. If the trace does not
show that, every user task is listed. If a thread lost clearly more than the
default target, the text is about that thread; JSON keeps the target.

*--cpu* _CPU_, *--pid* _PID_, *--comm* _NAME_
	Choose the target among the tasks on that CPU, with that process or thread
	id, or with that name. *--cpu* leaves out its time on other CPUs. *-v*
	lists the tasks.

*--all*
	One report for the busiest task of each CPU; in JSON, one a line. In JSON
	this is the default for a recording of several CPUs.

*--from* _TIME_, *--to* _TIME_
	The window, as timestamps of the trace: seconds, or ticks if the trace is
	stamped in ticks.

*--runtime* _DURATION_
	The window is the gap, or run of consecutive gaps, whose length is nearest
	to _DURATION_. Give it the time that the benchmark printed. Other places
	that fit about as well are listed.

*--region* _REGION_
	The window is a region that the program marked with _tracegap.h_, and the
	target its thread. _REGION_ is *slowest*, *fastest* or a number, which counts
	from 1 in the order of their starts. _NAME_*:* in front chooses among those
	of that name, and _NAME_ alone means its slowest.

*--clock-hz* _RATE_
	Ticks per second, for a trace stamped in ticks. Without it such a trace has
	counts and shares, but no times.

*--arch* _ARCH_
	The architecture whose syscall numbers the trace has, such as *x86_64* or
	*aarch64*, if the trace does not show it. A 32-bit program on x86_64 is
	known by its *execve*; if it started before the trace, give *x86*.

# OPTIONS

*--expected* _DURATION_
	The normal run time. The verdict then says what share of the excess the
	interruptions explain.

*--fail-over* _DURATION_|_SHARE_*%*
	Exit with 1 if one interruption, blocked wait or wake-up of any thread of the
	program took longer, or if a thread lost more than that share of its time.
	Also if the trace cannot tell, as when records were lost. Standard error gets
	the reason. With a _DURATION_, a wake-up is late above that, and not above
	50 us.

*--top* _N_
	List the _N_ longest interruptions and wake-ups, even past one screen, and
	with *-v* as many gaps. Without it, JSON and *-v* have 10.

*--format* _FORMAT_
	*text* (the default), *markdown*, *json*, *html* or *perfetto*. The last
	two draw a row for each thread, arrows from wakers, and the parts of the
	longest wake-ups.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output. It is replaced only by a whole
	report, and its name does not choose the format.

*-v*, *--verbose*
	Show everything, and quote trace lines whole. Without it, text keeps to 40
	lines of 72 columns, and leaves out what matters least.

*--redact*
	Replace the host name, paths, command arguments and the names of other
	tasks. The target and kernel threads keep theirs. Kernel addresses are
	left out in any case.

*-j*, *--jobs* _N_
	Read on _N_ threads. The result does not depend on it.

# EXIT STATUS

0 if the report was written, whatever its verdict; 1 if *--fail-over* tripped;
2 for bad usage or input.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off on a terminal.

# EXAMPLES

A benchmark that normally takes 163.84 ms printed 178.389 ms:

	tracegap report --runtime 178.389ms --expected 163.84ms trace.txt

Fail a CI job if anything held up a thread for more than 50 us, or took more than
5 % of its time:

	tracegap report --fail-over 50us

	tracegap report --fail-over 5%

# SEE ALSO

*tracegap*(1), *tracegap-record*(1), *tracegap-trim*(1)
