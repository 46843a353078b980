# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What record sees, and that it adds nothing. Selecting the function tracer takes an emulator ten
# seconds, so only the checks that are about it use it.

# measure OPTION... -- COMMAND...: records, and reports on subject's measured part in part.json.
measure() {
	local flags
	SUBJECT_WINDOW=window tracegap record -c 3 "$@"
	read -ra flags <window
	tracegap report --format json "${flags[@]}" >part.json
}

# expect_cause KIND NAME COUNT
expect_cause() {
	expect_json part.json "[.causes[] | select(.kind == \"$1\" and .name == \"$2\").count] == [$3]"
}

# expect_ipis FUNCTION COUNT: exactly so many, and each sent by the sibling.
expect_ipis() {
	expect_cause ipi "$1" "$2"
	expect_json part.json "[.causes[] | select(.name == \"$1\").senders[] | [.comm, .cpu, .count]]
		== [[\"sibling\", 1, $2]]"
}

# A reader that waits shows as irq-work, and one that touches the CPU in any other way as an IPI.
expect_no_recorder() {
	expect_json part.json '.evidence != "lossy" and
		([.causes[] | select(.kind == "irq-work" or .kind == "ipi")] == [])'
}

# Linux 6.1 sends a kworker to an isolated CPU to fold its memory statistics.
postpone_vmstat() {
	echo 15 >/proc/sys/vm/stat_interval
	trap 'echo 1 >/proc/sys/vm/stat_interval' EXIT
}

planted_syscalls() {
	measure --no-functions --syscall-sites -- subject syscalls 7
	expect_cause syscall getppid 7
	expect_json part.json '.edges == "context-tracking" and .evidence == "events"'
	expect_json part.json '[.causes[] | select(.name == "getppid").sites[] | [.function, .count]]
		== [["syscall", 7]]'
}
check planted_syscalls 6.1 + 6.12

planted_faults() {
	measure --no-functions -- subject faults 6
	expect_cause fault page_fault 6
	expect_json part.json '[.causes[] | select(.kind == "fault").sites[] |
		[.function, (.file | endswith("subject.c")), .count]] == [["touch_page", true, 6]]'
}
check planted_faults 6.1 + 6.12

planted_membarriers() {
	measure --no-functions -- subject membarrier 4
	# Without the csd events, only the function tracer can name the call.
	if [[ $KERNEL == 6.1 ]]; then
		expect_ipis call_function_single 4
	else
		expect_ipis ipi_mb 4
	fi
}
check planted_membarriers 6.1 + 6.12

planted_shootdowns() {
	measure -- subject shootdown 5
	cp tracegap.dat "$KEEP/shootdown-$KERNEL.dat"
	expect_ipis flush_tlb_func 5
	expect_json part.json '.edges == "vtime" and .evidence == "functions"'
	read -ra flags <window
	tracegap report --comm subject "${flags[@]}" >text
	expect_text text munmap

	trace-cmd report tracegap.dat >listing
	grep -q 'subject-.*\[003\].*function: *vtime_user_enter' listing
	grep -q '^senders: *sibling-.*\[001\].*ipi_send' listing
	[[ $(stat -c %a tracegap.dat) == 600 ]]
}
check planted_shootdowns + 6.1 6.12 6.12rt

# The trace is several times the size of the buffer, which therefore fills and is drained.
recorder_adds_nothing() {
	postpone_vmstat
	measure --no-functions --buffer-size 2M -- subject storm 60000
	expect_cause syscall getppid 60000
	expect_no_recorder
	(($(stat -c %s tracegap.dat) > 3 * 2 << 20))
}
check recorder_adds_nothing 6.1 + 6.12rt

recorder_adds_nothing_with_functions() {
	postpone_vmstat
	measure --buffer-size 2M -- subject storm 12000
	expect_cause syscall getppid 12000
	expect_no_recorder
	(($(stat -c %s tracegap.dat) > 2 * 2 << 20))
}
check recorder_adds_nothing_with_functions + 6.12

isolated_loop() {
	postpone_vmstat
	taskset -c 3 subject quiet 60000 &
	tracegap record -c 3 --no-functions -p $! -d 300ms --format json --report all.json
	expect_json all.json ".verdict.code == \"undisturbed\" and .causes == [] and
		.target.pid == $! and .target.comm == \"subject\" and .gaps.count == 1 and
		.time_ns.user == .window.end_ns - .window.start_ns and .time_ns.user >= 300000000"
}
check isolated_loop 6.12 + 6.1

ticking_cpu() {
	tracegap record -c 2 --no-functions --format json --report all.json -- subject quiet 200 2>text
	expect_json all.json '.edges == "inferred" and .verdict.code == "disturbed" and
		any(.causes[]; .kind == "tick" and .count > 10)'
	expect_text text nohz_full=
}
check ticking_cpu 6.12rt

several_cpus() {
	taskset -c 2 subject quiet 60000 &
	local second=$!
	taskset -c 3 subject quiet 60000 &
	tracegap record -c 2-3 --no-functions -d 200ms --format json --report - | jq -s . >all.json
	expect_json all.json "map([.target.cpu, .target.pid]) == [[2, $second], [3, $!]]"
}
check several_cpus + 6.12rt

lost_records() {
	# shellcheck disable=SC2016 # The inner shell stops its parent, the recorder.
	tracegap record -c 3 --no-functions --buffer-size 64K --format json --report all.json -- \
		bash -c 'kill -STOP $PPID; (sleep 2; kill -CONT $PPID) & exec subject storm 100000' 2>text
	expect_json all.json '.evidence == "lossy" and .input.lost_records > 1000'
	expect_text text --buffer-size
}
check lost_records 6.12

stop_over() {
	taskset -c 3 subject quiet 70000 &
	local loop=$!
	tracegap record -c 3 --no-functions -p "$loop" --stop-over 300ms --format json \
		--report all.json 2>text &
	local recorder=$!
	wait_until_recording "$recorder"
	sleep 0.5
	kill -0 "$recorder"

	cp "$(type -P subject)" intruder
	chrt -f 10 taskset -c 3 ./intruder quiet 500
	wait "$recorder"
	expect_text text 'stopped at an interruption of'
	expect_json all.json 'any(.causes[]; .name == "intruder" and .max_ns > 300000000)'
}
check stop_over 6.12 + 6.1

# The recorder is stopped until COMMAND has ended, so it gets no look at the interruption.
stop_over_sees_the_last_moment() {
	cp "$(type -P subject)" intruder
	# shellcheck disable=SC2016 # It is the inner shell's to expand.
	tracegap record -c 3 --no-functions --stop-over 300ms -- bash -c 'kill -STOP $PPID
		(sleep 3; kill -CONT $PPID) &
		(sleep 0.4; exec chrt -f 10 ./intruder quiet 400) &
		exec subject quiet 1800' 2>text
	expect_text text 'the run ended after an interruption of'
}
check stop_over_sees_the_last_moment + 6.12rt

# The syscalls make 5 MB of records, of which the last are still whole when the stall comes.
flight_recorder_forgets() {
	local kept
	cp "$(type -P subject)" intruder
	tracegap watch -c 3 --no-senders --over 400ms --only preemption --history 2M --before 60s \
		--format json -- bash -c 'subject storm 50000; subject quiet 1200 &
		chrt -f 10 ./intruder quiet 600; wait' | grep '^{' >lines
	kept=$(trace-cmd report "$(jq -rs '.[0].file' lines)" | grep -c 'sys_enter: *NR 110 ')
	((kept > 5000 && kept < 40000)) || fail "$kept syscalls are in the file"
}
check flight_recorder_forgets + 6.1

program_leaves_the_traced_cpu() {
	tracegap record -c 3 --no-functions --user nobody --format json --report away.json -- \
		taskset -c 1 subject quiet 300 2>text
	expect_json away.json '.target.cpu == 1 and .time_ns.unknown == 0 and .time_ns.user > 1e8 and
		any(.causes[]; .kind == "tick" and .count > 10)'
	expect_text text 'on CPUs 1,3'
}
check program_leaves_the_traced_cpu 6.12rt

watched_process_is_elsewhere() {
	taskset -c 3 subject quiet 20000 &
	tracegap record -c 2 --no-functions -p $! -d 100ms --format json --report other.json 2>text
	expect_json other.json ".verdict.text | test(\"[Pp]id $!, \")"
}
check watched_process_is_elsewhere + 6.12rt
