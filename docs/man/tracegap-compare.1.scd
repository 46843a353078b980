tracegap-compare(1)

# NAME

tracegap-compare - explain why one run took longer than another

# SYNOPSIS

*tracegap compare* [_OPTION_...] _A_ _B_

*tracegap compare* [_OPTION_...] *--pid* _X_*,*_Y_ _FILE_

*tracegap compare* [_OPTION_...] *--run* _COMMAND_ _COMMAND_

# DESCRIPTION

Splits the difference between the run times of _A_ and _B_ into a ledger that
sums to it exactly, lists the causes and counters that changed most, and names
the next experiment. What either run did not measure is *unexplained*.

It opens with a judgement: *regression* if the program did more or slower work,
*noise* if others took the time, *same* if _B_ is at most 5 % slower, or
*unclear*.

Each of _A_ and _B_ is a recording, any trace that *tracegap-report*(1) reads,
or the output of one *perf stat*; one may be *-* for standard input. perf's
output may be in any locale, from *-x*, *-j* or *-r*, and pasted into a mail,
up to 1 MiB. Output per CPU or per interval (*-A*, *-I*) is refused. Without
a time, the counters are compared as they are.

Both may also be the JSON report of *tracegap record --repeat*. Then, as with
*--run*, the answer is the change of the typical run, with a confidence interval.

# OPTIONS

*--cpu* _CPU_, *--pid* _PID_, *--comm* _NAME_
	Choose the target, as in *tracegap-report*(1). With *--pid* or *--comm* the
	run is that task's life, so two tasks of one file can be compared.

*--from* _TIME_, *--to* _TIME_, *--runtime* _DURATION_, *--region* _REGION_
	Choose the window, likewise. A recording's counters cover all of it, so
	they are then left out.

*--redact*
	Replace the names of the files and of other tasks. It takes no value.

*--clock-hz* _RATE_, *--arch* _ARCH_, *-j*, *--jobs* _N_
	As in *tracegap-report*(1).

Each of those applies to both files. _X_*,*_Y_ gives _X_ to _A_ and _Y_ to _B_,
and either may be empty. Then one trace may stand for both files.

*--run*
	_A_ and _B_ are command lines for the shell. Run them in pairs, in random
	order within each, and judge their times. They get _/dev/null_ as standard
	input and output, and must succeed. This traces nothing and needs no root.

*--repeat* _N_, *--warmup* _N_
	With *--run*: how many runs of each count (30), and how many come first and
	do not (1).

*--fail-over* _P_*%*
	Let _B_ be this much slower instead of 5 %, and set the exit status by the
	judgement.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output.

*-v*, *--verbose*
	List every cause and counter.

# JSON

*a*, *b*
	Each run's *name*, *time_ns* and *warnings*.

*excess_ns*
	The time of _B_ less that of _A_.

*split_ns*
	The parts of it that are the program's *own*, that of *others*, and
	*undecided*.

*ledger_ns*
	*kernel*, *off_cpu*, *halted*, *frequency*, *instructions*, *cpi* and
	*unexplained*, which sum to *excess_ns*. An account that was not measured
	apart is null.

*counters*
	The *name* and the values *a* and *b* of those that both runs have,
	largest relative change first.

*causes*
	For two traces: *kind*, *name*, and for *a* and *b* the *count* and
	*total_ns*; largest change of time first.

*verdict*
	The *code* is the largest account with the sign of *excess_ns*, or *none*.
	*judgement* is as above.
	*suspect* names a counter or is null. *text* is the opening sentence.

*caveats*, *next*
	Sentences on what weakens the result; the next experiment's *text* and
	*command*.

For many runs, *a* and *b* also list *times_ns*, *own_ns* and *cpu_ns*. In
place of the ledger, *change* has an *estimate*, *low* and *high* for each of
*time*, *own* and *cpu*, as shares of _A_.

# EXIT STATUS

0 after a comparison; 2 for bad usage or input, or a command that failed. With
*--fail-over*, 1 for a regression and 3 if it is unclear.

# EXAMPLES

```
tracegap compare run.fastest.dat run.slowest.dat
tracegap compare --runtime 163.84ms,178.389ms good.txt bad.txt
tracegap compare --region decode:fastest,decode:slowest run.dat
tracegap compare --fail-over 5% --run './old -n 9' './new -n 9'
```

# SEE ALSO

*tracegap*(1), *tracegap-record*(1), *tracegap-report*(1), *perf-stat*(1)
