tracegap-watch(1)

# NAME

tracegap-watch - keep tracing, and save and explain each stall

# SYNOPSIS

*tracegap watch* *--over* _DURATION_ *-c* _CPUS_ [_OPTION_...]

*tracegap watch* *--over* _DURATION_ *-p* _PID_|*--cgroup* _PATH_|*--unit* _NAME_ [_OPTION_...]

*tracegap watch* *--over* _DURATION_ [_OPTION_...] [*--*] _COMMAND_ [_ARG_...]

# DESCRIPTION

Traces until it is stopped, and keeps only the recent past, in memory. When a
watched thread is interrupted, waits for a CPU, is blocked or wakes late for
longer than *--over*, it saves a recording of that incident and prints a line
that names the cause. Stalls that overlap are one incident. It needs root.

The cause is the one that *tracegap-report*(1) finds in the recording, which it
opens at the incident's thread and window.

The watched threads are the program's, on the CPUs of *-c* if that is given.
Without a program, they are all user threads on those CPUs.

# OPTIONS

*-c*, *--cpu* _CPUS_; *-p*, *--pid* _PID_; *--cgroup* _PATH_; *--unit* _NAME_
	What to watch, as in *tracegap-record*(1). The watch ends with _COMMAND_,
	_PID_ or the last process of _PATH_, but waits for a unit to be restarted.

*--no-pin*, *--rt* _PRIO_, *--no-aslr*, *--user* _NAME_
	How to run _COMMAND_, as in *tracegap-record*(1).

*--gentle*, *--no-senders*, *--stacks*, *--syscall-sites*, *--buffer-size* _SIZE_
	What to trace, as in *tracegap-record*(1).

*--functions*, *--no-functions*
	With *-c*, whether to run the function tracer too. The default is not to.

*-d*, *--duration* _DURATION_
	Stop after this long. _COMMAND_ then gets SIGTERM.

*--over* _DURATION_
	The limit for stalls, and for regions that _COMMAND_ marks with
	_tracegap.h_. It may be left out if there is a *--trigger*.

*--only* _KINDS_
	Apply the limit only to some of *interruption*, *preemption*, *wait*,
	*wakeup* and *region*, with commas between them.

*--trigger* [_FILE_:]_FUNCTION_[:_DURATION_]
	Each call of _FUNCTION_ by a watched thread is an incident or, with
	_DURATION_, each that takes longer. It is looked for in the program's
	executable, or in _FILE_, which must begin with a slash or a dot. Up to 16
	may be given.

	Each call traps into the kernel, in every process that maps the file. A
	C++ exception that leaves a timed function ends the program. A Go program
	cannot be timed.

*--format* _FORMAT_
	*text* (the default) or *json*: one line for each incident.

*--dir* _DIR_
	Where to save the recordings, instead of _tracegap-incidents_.

*--keep* _N_
	Keep the newest _N_ recordings in _DIR_, 100 by default, and remove older
	ones, also those of an earlier watch. With 0, nothing is saved or removed.

*--max-size* _SIZE_
	The same for their total size. The default is *256M*.

*--rate* _N_
	Save up to _N_ incidents a minute, 20 by default, and only count the
	others. One that is twice as long as all before it in the storm is saved.

*--on-incident* _COMMAND_
	Run _COMMAND_ with _/bin/sh_ after each line. It gets the JSON on standard
	input and the recording's path in *TRACEGAP_FILE*, which is empty if there
	is none. Its output goes to standard error. Up to 8 run at once, for up to
	a minute each.

*--metrics* _FILE_
	Replace _FILE_ each second with totals in Prometheus's text format.

*--before* _DURATION_
	How much of the time before an incident to save. The default is *1s*.

*--history* _SIZE_
	How much memory to keep records in. The default is *16M*.

# SIGNALS

*SIGUSR1*
	Make an incident of the time that *--before* covers.

*SIGINT*, *SIGTERM*, *SIGHUP*, *SIGQUIT*
	Save the incidents that are left, and end.

# JSON

*host*, *time*
	Where and when it began, in RFC 3339.

*trigger*, *name*, *duration_ns*, *ongoing*
	Its longest stall: *interruption*, *preemption*, *wait*, *wakeup*,
	*region*, *call*, *mark* or *signal*; the name of a region, function or
	mark; its length, or null for a moment; and whether it was still going on.

*target*
	The thread's *cpu*, *pid*, *comm* and *cgroup*.

*lead*
	The cause, as in *tracegap-report*(1), or null.

*file*
	The recording's absolute path, or null.

*skipped*, *warnings*
	How many incidents since the line before were only counted, and what
	limits this line.

# EXIT STATUS

0 at *-d*, at a signal, or when _PID_ or _PATH_ has ended; _COMMAND_'s status if
that ends first; 2 for bad usage; 125 if tracegap fails or standard output is
closed.

# FILES

_tracegap-watch.service_
	A systemd unit that runs a watch with the options in *WATCH*.

_/usr/share/tracegap_
	Alert rules, a Grafana dashboard and DuckDB queries.

# EXAMPLES

```
sudo tracegap watch -c 3 --over 200us
sudo tracegap watch --unit nginx --gentle --over 20ms --format json
sudo tracegap watch --trigger render:16ms -- ./game
sudo tracegap watch -p 1234 --over 5ms --on-incident 'logger -t stall'
```

# SEE ALSO

*tracegap*(1), *tracegap-record*(1), *tracegap-report*(1)
