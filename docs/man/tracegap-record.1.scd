tracegap-record(1)

# NAME

tracegap-record - trace a program, and say what delayed it

# SYNOPSIS

*tracegap record* [*-c* _CPUS_] [_OPTION_...] *--* _COMMAND_ [_ARG_...]

*tracegap record* [*-c* _CPUS_] [_OPTION_...] *-p* _PID_|*--cgroup* _PATH_|*--unit* _NAME_

*tracegap record* *-c* _CPUS_ *-d* _DURATION_ [_OPTION_...]

# DESCRIPTION

Traces _COMMAND_, or a program that runs already, saves the trace and prints the
report on standard error. _COMMAND_ keeps its standard input and output.

Without *-c* it pins nothing, and follows the program over all CPUs with events
only. With *-c* it pins _COMMAND_ to _CPUS_, adds the function tracer there, and
runs on another CPU itself, so as to add no interruption.

Tracing needs root. If tracefs is not mounted, tracegap mounts it where nobody
else sees it. Before it attaches to what runs already, it says what that costs.

Without permission to trace, it still runs _COMMAND_, saves nothing, and reports
what any user may read: how long each thread waited for a CPU, faults, switches,
interrupts and a quota's throttling. That can show a delay, but never that there
was none, so *--fail-over* trips. *-c*, *--repeat*, *--stop-over*, *--redact* and
the formats with a timeline need a trace, and are refused.

# OPTIONS

*-c*, *--cpu* _CPUS_
	The CPUs to trace, such as *3* or *2,4-7*. _COMMAND_ may run on any of them,
	and joins their cpuset partition if they are in one. With several CPUs the
	JSON has a line for each. If they are all that there are, tracegap shows in
	the report, and on more than one it leaves out the function tracer.

*--no-pin*
	Leave _COMMAND_ the CPUs that tracegap was started with, in spite of *-c*.

*-d*, *--duration* _DURATION_
	Stop after this long, such as *10s*. A _COMMAND_ that is still running then
	gets SIGTERM.

*-p*, *--pid* _PID_
	Report on this running process, its threads and its children, and stop when
	it ends. Its affinity is left alone.

*--cgroup* _PATH_
	The same for all processes in and below a cgroup of version 2, until none is
	left. _PATH_ is as in _/proc/PID/cgroup_, or begins with _/sys/fs/cgroup_.

*--unit* _NAME_
	The same for the cgroup of a systemd unit. *.service* may be left out.

*--stop-over* _DURATION_
	Keep only the last 32 MiB of records, in memory, and stop at the first
	interruption that is longer than _DURATION_. _COMMAND_ then gets SIGTERM.

*--rt* _PRIO_
	Run _COMMAND_ as SCHED_FIFO at this priority, from 1 to 99.

*--no-aslr*
	Run _COMMAND_ without address randomization.

*--user* _NAME_
	Run _COMMAND_ as this user, with that user's groups, HOME, USER and LOGNAME.

*--gentle*
	Patch the kernel and slow the program as little as possible: only switches,
	wake-ups, interrupts and hrtimers, and no counters unless *-e* is given.
	Syscalls and faults then count as user time, and waits have no names.

*--stacks*
	Also record the kernel and the user stack wherever a task blocks. A user
	stack goes past its first function only in code with frame pointers.

*--no-functions*
	Record events only. The report has no call trees, but its durations are
	nearer to those of a run that is not traced.

*--no-senders*
	Record nothing on the other CPUs, and add no kprobe.

*--syscall-sites*
	Also record where in the program each syscall is made. The kernel then walks
	the user stack at every event, which lengthens each visit to the kernel.
	The sites of page faults are always recorded.

*--buffer-size* _SIZE_
	The kernel's buffer for each of _CPUS_, such as *512K*, *64M* or *1G*. The
	default is 32M, or 16M for events only, and less if all would take over 1G or
	a sixteenth of memory. A report on a trace that lost records names a size.

*-e*, *--event* _NAME_[*,*_NAME_...]
	Count these events besides cycles, instructions, faults and switches: a
	generic name such as *branch-misses*, a raw code such as *r02c3*, or a name
	that libpfm4 knows for this CPU. *:u* or *:k* limits one to user or kernel
	mode. At most 32. One that the machine cannot count is named in the report.

*--no-counters*
	Count nothing, and leave the PMU to _COMMAND_. *--stop-over* implies it.

*-o*, *--output* _FILE_
	Save the trace as _FILE_ instead of _tracegap.dat_.

*--report* _FILE_
	Also write the report to _FILE_, or to standard output if that is *-*.

*--format* _FORMAT_
	The format of the *--report* file or, without one, of standard error. See
	*tracegap-report*(1).

*--expected* _DURATION_
	The normal run time. The verdict says what share of the excess the kernel
	explains.

*--fail-over* _LIMIT_
	Exit 1 if _COMMAND_ succeeded and the report trips the limit, as in
	*tracegap-report*(1).

*-v*, *--verbose*
	Do not shorten the text to one screen.

*--redact*
	Redact the report as in *tracegap-report*(1). The saved trace stays whole.

*-j*, *--jobs* _N_
	Analyse with _N_ threads.

# REPEATED RUNS

*--repeat* _N_
	Run _COMMAND_ _N_ times, at most 100000, in one set-up. Report the spread of
	the run times and compare the slowest run with the fastest. For *-o run.dat*
	those two are kept as _run.fastest.dat_ and _run.slowest.dat_. A run that
	exits with a status other than 0 ends the series, does not count, and is
	saved as _run.dat_. After a signal the report covers the finished runs.

*--warmup* _N_
	First run it _N_ times without counting them.

*--until-slower* _P_*%*
	Stop at the first run that takes _P_ percent longer than the fastest before
	it. *--repeat* is then only a limit.

*--vary* _FACTOR_
	Make _N_ pairs of runs (30 without *--repeat*) that differ in *aslr*,
	*env-size* or *store-bypass*, and say whether that moves the spread.

The format of a series is *text*, *markdown* or *json*. Its JSON has:

*times_ns*, *fastest*, *slowest*
	Each run's time in order, and the numbers of those two, from 1.

*spread*, *modes*
	*count*, *min_ns*, *median_ns*, *mean_ns*, *stddev_ns* and *max_ns* of all
	runs, and of each separate group.

*histogram*
	Buckets of equal width: *from_ns* and *count*.

*correlations*
	For *kernel* and *off_cpu* time and each counter: *name*, the *values* of
	each run, their *r* with the run time, and whether that is *significant*.

*comparison*
	As in *tracegap-compare*(1), with the fastest run as A.

*vary*
	Null, or the *factor*; a *verdict* whose *code* is *spread*, *shift* (only
	the median moved) or *none*; *p_spread* and *p_shift*; the spread of the
	*control* and the *varied* runs; and for each run, *is_varied*.

# SIGNALS

SIGINT, SIGTERM, SIGHUP and SIGQUIT end the recording, which is saved and
reported. They reach _COMMAND_ too, as do SIGUSR1 and SIGUSR2. tracegap ends
when _COMMAND_ does, or two seconds after one more signal. After SIGKILL its
process *tg-keeper* removes the tracing.

# EXIT STATUS

That of _COMMAND_: 128+_N_ if signal _N_ ended it, 126 if it cannot be run and
127 if it was not found. 0 without a _COMMAND_. 1 for *--fail-over*, 2 for bad
usage, and 125 if tracegap itself fails. A run that saves no trace leaves an earlier _FILE_ as it
was.

# EXAMPLES

```
sudo tracegap record -- ./a.out
sudo tracegap record --unit nginx -d 10s --gentle
sudo tracegap record -c 3 --expected 164ms --user "$USER" -- ./a.out
sudo tracegap record -c 3 --warmup 2 --until-slower 5% -o run.dat -- ./a.out
sudo tracegap record -c 2-3 -d 10s
sudo tracegap record -c 3 -p "$(pidof poller)" --no-functions --stop-over 50us
```

# SEE ALSO

*tracegap*(1), *tracegap-report*(1), *tracegap-compare*(1),
*tracegap-doctor*(1), *trace-cmd-report*(1)
