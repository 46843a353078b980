tracegap-tune(1)

# NAME

tracegap-tune - set CPUs apart, measure what that buys, and undo it

# SYNOPSIS

*tracegap tune* [*-c* _CPUS_] [*--from* _FILE_] [*--apply*] [_OPTION_...]

*tracegap tune* [*-c* _CPUS_] [_OPTION_...] *--* _COMMAND_...

*tracegap tune --undo*

# DESCRIPTION

Plans the changes that would keep other work off _CPUS_: it moves tasks,
interrupts and unbound work away, and sets the watchdogs, vmstat, huge pages,
the governor, turbo and the idle states. The plan comes from the warnings of
*tracegap-doctor*(1), or from the causes in a trace. Printing it changes nothing
and needs no root.

*--apply* writes each old value to a journal and then changes it. *--undo* puts
those values back, also after a crash half way or a second *--apply*. It names
and leaves alone what someone else has changed since, and frees the tasks and
interrupts that inherited a narrowed affinity.

With _COMMAND_, it records that on _CPUS_, applies the plan, records it again,
undoes the plan, and shows what each step bought. The standard output of
_COMMAND_ goes to standard error.

A task that is pinned to _CPUS_ may be your program, so it stays unless *-p* or
_COMMAND_ names another, or the trace blames it. If no task stays and the kernel
allows it, _CPUS_ become an isolated cpuset partition. *taskset*(1) cannot enter
that; *tracegap-record*(1) can, and the output says how a shell does.

What only a reboot changes is printed as a boot line. The boot loader is never
edited.

# OPTIONS

*-c*, *--cpus* _CPUS_
	The program's CPUs. The default is those of the trace, else the isolated
	ones, else the last. At least one other must be left.

*--from* _FILE_
	Plan only for the causes in this trace, largest first, each with the time
	that it should win. Tasks with the name of the trace's program stay.

*-p*, *--pid* _PID_
	The program, which stays with its threads and children. Other tasks that
	are pinned to _CPUS_ are moved; real-time ones only with *--risky*.

*--only* _STEPS_
	Take only the steps with these ids, such as *thp,vmstat*.

*--apply*
	Apply the plan, until *--undo* or the next boot.

*--undo*
	Put back everything that was applied.

*--risky*
	Also take the steps that have a risk. The plan names it for each.

*--no-partition*
	Move tasks by their affinity alone.

*--tuned* _FILE_
	Write the plan, with what is applied already, as a profile for *tuned*(8).
	Steps with a risk need *--risky* here too.

*--sysroot* _DIR_
	Read and write _DIR/proc_ and _DIR/sys_ instead of this machine's. No task
	is moved.

*--repeat* _N_
	Record _N_ runs of _COMMAND_ without the tuning and _N_ with it.

*--rt* _PRIORITY_, *--user* _USER_
	Run _COMMAND_ under SCHED_FIFO, or as another user.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output.

*-v*, *--verbose*
	Changes nothing: every step is always listed.

# FILES

_/run/tracegap-tune.journal_
	The old values.

# EXIT STATUS

0 if no step failed, and 1 if one did. A skipped step, or an interrupt that
cannot move, is no failure. 2 for bad usage or a refusal. With _COMMAND_, its
status if it failed, and 125 if tracegap did.

# EXAMPLES

```
tracegap tune -c 3
sudo tracegap tune -c 3 --repeat 5 -- ./a.out
sudo tracegap tune --from tracegap.dat --apply
sudo tracegap tune --undo
```

# SEE ALSO

*tracegap*(1), *tracegap-doctor*(1), *tracegap-record*(1), *tuned*(8)
