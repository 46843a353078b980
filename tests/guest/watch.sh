# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# watch goes on through incidents and mishaps, and leaves the machine as it found it.

tracing=/sys/kernel/tracing

tracefs_state() {
	(cd "$tracing" && ls instances && cat kprobe_events uprobe_events set_event)
}

# start_watch ARG...: sets $watcher, whose stdout and stderr are the files lines and text.
start_watch() {
	tracegap watch "$@" >lines 2>text &
	watcher=$!
	trap 'cat lines text' EXIT
	wait_for grep -q 'watching for' text
}

stop_watch() {
	kill -TERM "$watcher"
	wait "$watcher" || fail "watch exited with $?: $(<text)"
}

has_lines() {
	(($(grep -c -- "${2-}" lines || true) >= $1))
}

# expect_lines FILTER: jq's filter is true of the array of all lines.
expect_lines() {
	jq -e -s "$1" lines >/dev/null || fail "not true: $1"$'\n'"$(cat lines text)"
}

# A busy host can stall the emulator at any time, so further incidents are no fault.
five_stalls() {
	local file
	tracefs_state >before
	# shellcheck disable=SC2016 # It is the hook's to expand.
	start_watch -c 3 --over 45ms --dir incidents --keep 3 --metrics tracegap.prom --format json \
		--on-incident 'echo "$TRACEGAP_FILE" >>files; cat >>hooked; exit 3'
	grep -qx 'tracegap_incidents_total 0' tracegap.prom
	for _ in 1 2 3 4 5; do team pollers 1; done
	wait_for has_lines 5 '"name":"hog"'
	stop_watch
	expect_lines 'map(select(.lead.name == "hog" and .target.comm == "poll-3" and
		.target.cpu == 3 and .duration_ns > 45e6 and .warnings == [])) | length == 5'
	diff <(printf '%s\n' "$PWD"/incidents/*) <(jq -r .file lines | tail -n 3)
	for file in "$PWD"/incidents/*; do
		diff <(tracegap report --format json "$file" | jq .lead) \
			<(jq --arg file "$file" 'select(.file == $file).lead' lines)
	done
	diff <(sort hooked) <(sort lines)
	diff <(sort files) <(jq -r .file lines)
	grep -qx "tracegap_incidents_total $(wc -l <lines)" tracegap.prom
	grep -qx "tracegap_failed_hooks_total $(wc -l <lines)" tracegap.prom
	grep -q '^tracegap_cause_seconds_total{cpu="3",kind="task",name="hog"} ' tracegap.prom
	tracefs_state | diff before -
}
check five_stalls 6.12

waits_and_wakeups() {
	tracegap watch --over 15ms --only wait --format json -- team lock 4 >lines 2>text
	expect_lines 'any(.target.comm == "loop" and .trigger == "wait" and .lead.name == "futex")'
	expect_text text 'team has ended'
	tracegap watch -c 3 --no-pin --over 15ms --keep 0 -- team outrank 4 >lines
	grep 'loop (pid [0-9]*) on CPU 3 woke .* late: task hog' lines
}
check waits_and_wakeups + 6.12 6.12rt

the_program_says_when() {
	tracefs_state >before
	expect_status 7 tracegap watch -c 3 --over 500ms --only region --trigger give_up \
		--trigger serve:500ms --format json -- incidents >lines
	expect_lines 'map([.trigger, .name, .duration_ns > 6e8, .target.comm]) ==
		[["region", "frame", true, "incidents"], ["mark", "missed \"it\"", false, "incidents"],
		 ["call", "serve", true, "incidents"], ["call", "give_up", false, "incidents"]]'
	expect_lines 'all(.warnings == [] and .file)'
	tracefs_state | diff before -
}
check the_program_says_when + 6.1 6.12

# save_on_signal N: makes the Nth incident.
save_on_signal() {
	kill -USR1 "$watcher"
	wait_for has_lines "$1"
}

# All but its own timer's, as the kernel has timers that no watch sets.
interrupts_of_cpu_3() {
	awk 'NR > 1 && $5 && $1 != "LOC:" { print $1, $5 }' /proc/interrupts
}

has_been_quiet() {
	local counts
	counts=$(interrupts_of_cpu_3)
	sleep 1
	[[ $(interrupts_of_cpu_3) == "$counts" ]]
}

saving_interrupts_nobody() {
	taskset -c 3 subject quiet 70000 &
	local target=$!
	start_watch -c 3 -p "$target" --over 1s --metrics tracegap.prom --on-incident true --format json
	wait_for has_been_quiet
	interrupts_of_cpu_3 >before
	grep 'LOC\|^tracegap_cause' /proc/interrupts tracegap.prom
	save_on_signal 1
	save_on_signal 2
	save_on_signal 3
	grep 'LOC\|^tracegap_cause' /proc/interrupts tracegap.prom
	interrupts_of_cpu_3 | diff before -
	expect_lines 'all(.trigger == "signal" and .target.comm == "subject")'
	kill "$target"
	wait "$watcher"
	expect_text text 'has ended; saw 3 incidents'
}
check saving_interrupts_nobody 6.12

mishaps() {
	tracefs_state >before
	mkdir disk
	mount -t tmpfs -o size=4m tmpfs disk
	taskset -c 3 subject quiet 70000 &
	# shellcheck disable=SC2016 # It is the hook's to expand.
	start_watch -c 2,3 -p $! --over 10s --dir disk/incidents --metrics disk/tracegap.prom \
		--format json --on-incident 'echo $$ >>hooks; exec sleep 50'
	trap 'cat lines text; umount -l disk; echo 1 >/sys/devices/system/cpu/cpu2/online' EXIT

	rmdir disk/incidents
	save_on_signal 1
	expect_text text 'was gone, and has been made again'

	cat /dev/zero >disk/filler 2>/dev/null || true
	save_on_signal 2
	wait_for grep -q 'tracegap.prom: No space left' text
	expect_lines '.[0].file and .[1].file == null and .[1].target.comm == "subject" and
		(.[1].warnings[0] | test("No space left"))'
	diff <(find "$PWD/disk" -type f | sort) \
		<(printf '%s\n' "$PWD/disk/filler" "$(jq -rs '.[0].file' lines)" "$PWD/disk/tracegap.prom")
	rm disk/filler
	wait_for grep -qx 'tracegap_failed_saves_total 1' disk/tracegap.prom

	echo 0 >/sys/devices/system/cpu/cpu2/online
	wait_for grep -q 'CPU 2 went offline' text
	save_on_signal 3
	stop_watch
	grep -qx 'tracegap_watching 0' disk/tracegap.prom
	xargs kill <hooks

	{ expect_status 125 tracegap watch -c 3 --gentle --over 10s --keep 0 2>text; } | true
	expect_text text 'standard output is closed'
	expect_status 125 tracegap watch -c 3 --over 10s >&-
	tracefs_state | diff before -
}
check mishaps + 6.12 new

storm_is_counted() {
	tracegap watch -c 1 --over 1ns --only interruption --rate 2 --metrics tracegap.prom \
		--format json -- subject quiet 1500 >lines 2>text
	expect_text text 'some are only counted'
	awk -v lines="$(grep -c '^{' lines)" '/^tracegap_incidents_total/ { all = $2 }
		/^tracegap_skipped_incidents_total/ { skipped = $2 }
		END { exit !(skipped > lines && all == skipped + lines) }' tracegap.prom
}
check storm_is_counted 6.12rt + 6.12

# in_unit COMMAND...
in_unit() {
	(echo 0 >"$unit/cgroup.procs" && exec "$@")
}

restarted_unit_under_systemd() {
	local unit=/sys/fs/cgroup/system.slice/team.service
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	mkdir -p "$unit"
	in_unit sleep 70 &
	incidents listen notify >states &
	wait_for test -S notify
	wait_for grep -q . "$unit/cgroup.procs"
	NOTIFY_SOCKET=$PWD/notify start_watch -c 3 --unit team --over 45ms --format json
	kill "$(<"$unit/cgroup.procs")"
	team pollers 1
	rmdir "$unit"
	sleep 0.5
	mkdir "$unit"
	in_unit team pollers 1
	wait_for has_lines 1 '"name":"hog"'
	stop_watch
	rmdir "$unit"
	expect_lines 'all(.target.cgroup == "/system.slice/team.service") and
		(map(select(.lead.name == "hog")) | length) == 1'
	diff <(uniq states) <(printf '%s\n' READY=1 WATCHDOG=1 STOPPING=1)
}
check restarted_unit_under_systemd + 6.1 6.12

loss_is_reported() {
	start_watch -c 3 --over 45ms --buffer-size 64K --metrics tracegap.prom
	kill -STOP "$watcher"
	taskset -c 3 subject storm 5000
	kill -CONT "$watcher"
	wait_for grep -q '[0-9] records were lost' text
	team pollers 1
	wait_for has_lines 1 'task hog'
	stop_watch
	grep -q '^tracegap_lost_records_total [1-9]' tracegap.prom
}
check loss_is_reported + 6.12 new

watcher_is_in_a_container() {
	unshare --pid --fork --mount-proc tracegap watch --over 1us --format json -- sleep 1 \
		>lines 2>text || fail "$(<text)"
	expect_lines 'any(.target.comm == "sleep" and .target.pid > 20)'
}
check watcher_is_in_a_container + 6.12 new
