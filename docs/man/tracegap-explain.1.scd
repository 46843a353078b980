tracegap-explain(1)

# NAME

tracegap-explain - say what a name from the kernel is, and how to stop it

# SYNOPSIS

*tracegap explain* [_OPTION_...] [_NAME_...]

# DESCRIPTION

Says what each _NAME_ is, who sends it and how to stop it, from the table that
gives reports their cures. A _NAME_ is a kernel function, an interrupt vector, a
kernel thread, a trace event, a setting, a counter or the id of a cure. An
offset, a module or a compiler's suffix may stay on it. For a name that it does
not know, it says so and offers the nearest that it does.

Without _NAME_, or for *-*, it reads up to 16 MiB of text from standard input,
such as a mail, a stack trace or another tool's summary. It takes the words that
look like a kernel's names or, if each line has one word, all of them.

A name alone does not show that it cost your program any time, nor which CPU or
task a command should name. *tracegap-record*(1) finds out both.

# OPTIONS

*--list*
	Print the names and ids that it knows, one to a line. It also knows
	families of names, such as _kworker/\*_.

*--format* _FORMAT_
	*text* (the default), *markdown* or *json*.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output.

*-v*, *--verbose*
	Also say what each cure costs.

# EXIT STATUS

0 if it knows any of the names, 1 if it knows none, and 2 for bad usage or input.

# EXAMPLES

```
tracegap explain vmstat_update flush_tlb_func
tracegap explain <mail.txt
```

# SEE ALSO

*tracegap*(1), *tracegap-doctor*(1), *tracegap-report*(1)
