tracegap-skid(1)

# NAME

tracegap-skid - profile a program, and blame the instructions that cost the time

# SYNOPSIS

*tracegap skid* [_OPTION_...] *--* _COMMAND_ [_ARG_...]

# DESCRIPTION

Runs _COMMAND_ and samples it, its threads and its children in user mode until
it ends. Prints each hot instruction with its raw samples beside those that it
is blamed for, and each function's raw and corrected share. The report follows
_COMMAND_'s own output on standard output. Only x86-64 is supported.

# OPTIONS

*-c*, *--cpu* _CPUS_
	Pin _COMMAND_ to these CPUs, such as *3* or *2,4-7*.

*--event* _EVENT_
	*precise*, *cycles* or *cpu-clock*. The default is the first that works.

*--period* _N_
	Sample every _N_ cycles, or every _N_ nanoseconds of *cpu-clock*; at least
	10000. The default gives about 4000 samples a second. AMD's precise event
	rounds _N_ down to a multiple of 16.

*--top* _N_
	List _N_ instructions and _N_ functions (default 10). JSON has them all.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write the report to _FILE_ instead of standard output.

*-v*, *--verbose*
	Do not shorten the text to one screen.

# JSON

*command*, *exit_status*, *user_ns*, *system_ns*
	What ran, how it ended, and its processor time.

*sampling*
	The *event*, its *period*, whose *fusion* rules apply, and the totals:
	*samples*, *ambiguous*, *unresolved*, *lost_records* and *throttles*.

*instructions*
	Most blamed first. Each has an *address* (hexadecimal text) in the file
	*object*, its *function*, *text*, source *file* and *line*, whether it is a
	*fused* pair, its raw *samples* and the *blamed* ones. Of those, *ambiguous*
	are a guess among several predecessors, and *unresolved* stayed for want of
	any. *landed* lists where the others were taken, and across which *edge*:
	*next*, *jump*, *call* or *return*. The *halves* of a fused pair each have
	their *address*, *text* and raw *samples*.

*functions*
	Most blamed first: *name*, *object*, *samples* and *blamed*; the sampling
	error of either share, as a fraction, in *samples_error* and *blamed_error*;
	and in *could_pass* the highest function that it passes at another skid.

*warnings*
	Why files with samples could not be read.

# EXIT STATUS

That of _COMMAND_: 128+N after signal N, 126 if it cannot be run and 127 if it
is not found. 125 if tracegap itself fails, and 2 for bad usage.

# EXAMPLES

The five instructions with the most blame:

```
tracegap skid --format json -o skid.json -- ./a.out
jq -r '.instructions[:5][] | [.blamed, .text] | @tsv' skid.json
```

# SEE ALSO

*tracegap*(1), *perf-annotate*(1), *perf_event_open*(2)
