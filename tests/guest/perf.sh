# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What Debian's perf records is read without perf.

expect_hog() {
	expect_json "$1" '.input.format == "perf.data" and .input.warnings == [] and
		([.causes[], .wakeups.longest[0].parts[]? | select(.name == "hog").total_ns] | max) > 10e6'
}

sched_record() {
	HOME=$PWD perf sched record -q -- team outrank 2
	tracegap report --format json --comm loop >report.json
	expect_hog report.json
}
check sched_record 6.12

# The names of functions come from the running kernel.
compressed_pipe() {
	perf record -q -z -a -g -e sched:sched_switch,sched:sched_waking,timer:hrtimer_start \
		-e timer:hrtimer_expire_entry,timer:hrtimer_expire_exit -o - -- team outrank 2 >pipe.data
	tracegap report --format json --cpu 3 --comm loop - <pipe.data >report.json
	expect_hog report.json
	tracegap trim --cpu 3 --comm loop pipe.data -o small.txt
	expect_text small.txt function=hrtimer_wakeup
}
check compressed_pipe + 6.12
