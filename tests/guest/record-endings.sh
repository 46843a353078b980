# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# However record ends, COMMAND's status comes through and the machine is as before.

record=(tracegap record -c 3 --no-functions)
tracing=/sys/kernel/tracing

tracefs_state() {
	(cd "$tracing" && ls instances &&
		cat kprobe_events current_tracer tracing_on set_event trace_options trace_clock)
}

# Earlier checks may have been killed in the middle of a recording.
note_tracefs() {
	rmdir "$tracing"/instances/tracegap-* 2>/dev/null || true
	: >"$tracing/kprobe_events"
	tracefs_state >before
}

expect_tracefs_as_before() {
	tracefs_state | diff before -
}

passes_everything_through() {
	note_tracefs
	# shellcheck disable=SC2016 # It is the inner shell's to expand.
	echo in | expect_status 7 "${record[@]}" --rt 5 --no-aslr --user nobody -- bash -c \
		'cat; echo $UID; cat /proc/self/personality; chrt -p $$; taskset -cp $$; ls /proc/self/fd
		exit 7' >out
	# Descriptor 100 is for tracegap.h, and 3 is ls's own.
	sed 's/.*: //' out | diff - <(printf '%s\n' in 65534 00040000 SCHED_FIFO 5 3 0 1 100 2 3)
	expect_tracefs_as_before
}
check passes_everything_through 6.1

command_that_cannot_run() {
	echo earlier >tracegap.dat
	expect_status 127 "${record[@]}" -- ./missing 2>text
	expect_text text 'cannot run ./missing'
	expect_status 126 "${record[@]}" -- /etc/passwd
	expect_text tracegap.dat earlier
}
check command_that_cannot_run + 6.12rt

# Under job control the recorder has a process group, as it has on a terminal.
ctrl_c() {
	note_tracefs
	set -m
	"${record[@]}" -- subject quiet 60000 2>text &
	wait_until_recording $!
	sleep 0.5
	kill -INT -- "-$!"
	expect_status 130 wait $!
	expect_text text subject
	tracegap report --format json >all.json
	expect_json all.json '.target.comm == "subject"'
	expect_tracefs_as_before
}
check ctrl_c 6.1 + 6.12

sigterm_reaches_the_command() {
	"${record[@]}" -- bash -c 'trap "exit 9" TERM; : >ready; while :; do :; done' &
	wait_for test -e ready
	kill -TERM $!
	expect_status 9 wait $!
	grep -aq '"exit_status":9' tracegap.dat
}
check sigterm_reaches_the_command + 6.12rt

is_as_before() {
	tracefs_state | cmp -s before -
}

sigkill_leaves_nothing() {
	note_tracefs
	set -m
	"${record[@]}" -d 60s &
	wait_until_recording $!
	kill -KILL -- "-$!"
	expect_status 137 wait $!
	wait_for is_as_before
	[[ $(echo tracegap*) == 'tracegap*' ]]
}
check sigkill_leaves_nothing 6.1 + new

sigkill_of_the_keeper_too() {
	local keeper
	note_tracefs
	"${record[@]}" -d 60s &
	wait_until_recording $!
	keeper=$(pgrep -P $! tg-keeper)
	kill -KILL "$keeper" $!
	expect_status 137 wait $!
	[[ -d $tracing/instances/tracegap-$! ]]
	"${record[@]}" -- true
	expect_tracefs_as_before
}
check sigkill_of_the_keeper_too + 6.1

two_recorders() {
	note_tracefs
	tracegap record -c 2 --no-functions -o first.dat -- bash -c 'until [[ -e over ]]; do
		sleep 0.2; done; exec subject syscalls 3' &
	wait_until_recording $!
	"${record[@]}" -o second.dat -- subject syscalls 4
	: >over
	wait $!
	tracegap report --format json --comm subject first.dat >first.json
	tracegap report --format json second.dat >second.json
	expect_json first.json 'any(.causes[]; .name == "getppid" and .count >= 3)'
	expect_json second.json 'any(.causes[]; .name == "getppid" and .count == 4)'
	expect_tracefs_as_before
}
check two_recorders + 6.1

full_disk() {
	note_tracefs
	mkdir small
	mount -t tmpfs -o size=256k small small
	trap 'umount small' EXIT
	echo earlier >small/trace.dat
	expect_status 125 "${record[@]}" -o small/trace.dat -- subject storm 100000000 2>text
	expect_text text 'cannot write small/trace.dat: No space left on device'
	expect_text small/trace.dat earlier
	[[ $(ls -A small) == trace.dat ]]
	expect_tracefs_as_before
}
check full_disk 6.12

cpu_goes_offline() {
	local online=/sys/devices/system/cpu/cpu2/online
	note_tracefs
	trap 'echo 1 >/sys/devices/system/cpu/cpu2/online' EXIT
	tracegap record -c 2 --no-functions -- bash -c "echo 0 >$online" 2>text
	expect_text text 'CPU 2 went offline'
	expect_status 125 tracegap record -c 2 -- true 2>text
	expect_text text 'CPU 2 is not online'
	expect_tracefs_as_before
}
check cpu_goes_offline + 6.12rt

command_forks_a_daemon() {
	note_tracefs
	"${record[@]}" -- bash -c 'setsid sleep 70 & echo $! >daemon'
	kill "$(<daemon)"
	expect_tracefs_as_before
}
check command_forks_a_daemon + 6.12

refusals_say_what_to_do() {
	expect_status 125 setpriv --reuid 65534 "${record[@]}" -- true 2>text
	expect_text text sudo
	expect_status 125 unshare --pid --fork --mount-proc tracegap record -p 1 2>text
	expect_text text 'pids differ'
	expect_status 125 tracegap record --unit nothing 2>text
	expect_text text 'nothing.service is not running'
	expect_status 125 tracegap record --cgroup /../.. 2>text
	expect_text text 'there is no cgroup'
	expect_status 125 "${record[@]}" -o /dev/null -- true
	[[ -c /dev/null && ! -e tracegap.dat ]]
}
check refusals_say_what_to_do + 6.12

function_tracer_is_refused() {
	echo 0 >/proc/sys/kernel/ftrace_enabled
	trap 'echo 1 >/proc/sys/kernel/ftrace_enabled' EXIT
	tracegap record -c 3 --format json --report all.json -- subject syscalls 2 2>text
	expect_text text kernel.ftrace_enabled
	expect_json all.json '.evidence == "events"'
}
check function_tracer_is_refused + 6.12rt

in_a_container() {
	unshare --pid --fork --mount-proc "${record[@]}" --format json --report all.json -- \
		subject faults 3
	expect_json all.json '.target.comm == "subject" and
		any(.causes[].sites[]?; .function == "touch_page")'
}
check in_a_container 6.12rt
