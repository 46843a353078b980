tracegap-compare(1)

# NAME

tracegap-compare - explain why one run took longer than another

# SYNOPSIS

*tracegap compare* [_OPTION_...] _A_ _B_

# DESCRIPTION

Splits the difference between the run times of _A_ and _B_ into a ledger that
sums to it exactly, lists the causes and counters that changed most, and names
the next experiment. What either run did not measure is *unexplained*.

Each of _A_ and _B_ is a recording, any trace that *tracegap-report*(1) reads,
or the output of one *perf stat*; one may be *-* for standard input. perf's
output may be in any locale, from *-x*, *-j* or *-r*, and pasted into a mail,
up to 1 MiB. Output per CPU or per interval (*-A*, *-I*) is refused.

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
and either may be empty.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output.

*-v*, *--verbose*
	List every cause and counter.

# JSON

*a*, *b*
	Each run's *name* and *time_ns*.

*excess_ns*
	The time of _B_ less that of _A_.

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
	*suspect* names a counter or is null. *text* is the opening sentence.

*caveats*, *next*
	Sentences on what weakens the result; the next experiment's *text* and
	*command*.

# EXIT STATUS

0 after a comparison, whichever run was slower; 2 for bad usage or input.

# EXAMPLES

```
tracegap compare run.fastest.dat run.slowest.dat
tracegap compare --runtime 163.84ms,178.389ms good.txt bad.txt
tracegap compare --region decode:fastest,decode:slowest run.dat run.dat
```

# SEE ALSO

*tracegap*(1), *tracegap-record*(1), *tracegap-report*(1), *perf-stat*(1)
