tracegap-trim(1)

# NAME

tracegap-trim - cut the window out of a trace as a small text file

# SYNOPSIS

*tracegap trim* [_OPTION_...] [_FILE_...] [*-o* _SMALL_]

# DESCRIPTION

Writes one target's window as ftrace text with no kernel address, with the
records of its senders and of the tasks that it waited for. *tracegap report*
_SMALL_ needs no options, and gives the same target, window, lead, gaps, causes,
senders, wake-ups and waits. *trim* checks that before it writes.

If the window is too large, inner function records go first, then events that
change nothing, then kernel stacks, then what the target's wakers were doing.
Standard error and the file's header say what went.

If the rest is still too large and no option selects the window, *trim* keeps a
part of it: one around the longest instance of the lead, in which the same thing
leads. Where that is a wait, its chain stays. Of a trace without times it keeps
the beginning. If no part gives quite the same report, it writes one that does
not, and says what differs.

If options select a window that is too large, nothing is written, and the
message gives the size that it needs.

The file is about one thread. If another of the program lost clearly more,
standard error gives its *--pid*.

Each _FILE_ is as in *tracegap-report*(1).

# OPTIONS

*-o*, *--output* _SMALL_
	Write to _SMALL_ instead of standard output. It cannot be an input. An
	earlier file is replaced only by a complete one.

*--max-size* _SIZE_
	The most to write, such as *500K* or *2M*, up to *1G*. The default is
	*97K*, which is under 100 KB.

*--redact*
	Also replace the host name, paths, command arguments and other tasks'
	names, as in *tracegap-report*(1).

*--cpu* _CPU_, *--pid* _PID_, *--comm* _NAME_
	Select the target, as in *tracegap-report*(1).

*--from* _TIME_, *--to* _TIME_, *--runtime* _DURATION_, *--region* _REGION_
	Select the window, as in *tracegap-report*(1).

*--clock-hz* _RATE_, *--arch* _ARCH_, *-j*, *--jobs* _N_
	As in *tracegap-report*(1). The file keeps the effect of the first two.

# THE HEADER

A line that starts with *# tracegap trim:* holds, as JSON, the target, the
window, what was traced on each CPU and what was left out. For a recording, a
line that starts with *# tracegap:* holds the machine and the command. Without
them the file still reads as a trace, but may give another report.

# EXIT STATUS

0 when done. 2 for bad usage or input, or if no file within the limit gives the
same report on the selected window.

# EXAMPLES

```
tracegap trim tracegap.dat -o small.txt
tracegap trim --runtime 178.389ms tracegap.dat -o small.txt
tracegap trim --redact --region slowest -o small.txt
tracegap report small.txt
```

# SEE ALSO

*tracegap*(1), *tracegap-report*(1)
