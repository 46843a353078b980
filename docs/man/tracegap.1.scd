tracegap(1)

# NAME

tracegap - find out why a program that is pinned to a CPU sometimes runs slow

# SYNOPSIS

*tracegap* _COMMAND_ [_OPTION_...]

# DESCRIPTION

tracegap says whether the kernel disturbed a program, who set each interruption
off, and how to stop it. Where the kernel was not the cause, it helps to find
what was. It makes its own recordings, and reads those of ftrace, trace-cmd and
perf.

# COMMANDS

*record*
	Pin, trace and run a program, or watch what already runs on a CPU.

*watch*
	Keep tracing, and save and explain each stall.

*report*
	Analyze a trace.

*explain*
	Say what a name from the kernel is, and how to stop it.

*trim*
	Cut out the window as a small text file that is safe to post.

*compare*
	Explain why one run took longer than another.

*doctor*
	Check how well a machine is set up for undisturbed runs.

*tune*
	Set CPUs apart, measure what that buys, and undo it.

*spikes*
	Time an empty loop, and explain each outlier.

*skid*
	Profile, and give each sample back to the instruction that caused it.

# OPTIONS

*-h*, *--help*
	List the commands. After a command, *--help* lists its options with
	examples, and *--usage* lists them briefly.

*-V*, *--version*
	Print the version.

A duration carries a unit, as in *50us* or *178.389ms*. CPUs are listed as in
*3* or *2,4-7*. Results go to standard output, and progress and warnings to
standard error.

*-o* _FILE_ replaces an earlier file only by a whole one: an error or a signal
leaves it as it was. A device, a pipe, a mounted file and a file in a folder
that cannot be written are written in place. The name of _FILE_ does not choose
the format; *--format* does.

# ENVIRONMENT

*NO_COLOR*
	If it is not empty, there is no color, even on a terminal.

# EXIT STATUS

0 when done, 1 if *report --fail-over* tripped, and 2 for bad usage or input.
*record* and *skid* exit as the program did, and with 125 if they fail
themselves.

# EXAMPLES

```
tracegap doctor -c 3
sudo tracegap record -c 3 -- ./a.out
tracegap report trace.txt
```

# SEE ALSO

*tracegap-record*(1), *tracegap-watch*(1),
*tracegap-report*(1), *tracegap-trim*(1),
*tracegap-compare*(1), *tracegap-explain*(1), *tracegap-doctor*(1),
*tracegap-tune*(1), *tracegap-spikes*(1), *tracegap-skid*(1), *trace-cmd*(1),
*rtla*(1), *perf*(1)
