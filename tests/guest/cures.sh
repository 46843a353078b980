# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Provokes a noise, applies the cure in the words that the report printed, and sees the noise go.

flags=(--no-senders)

# observe COMMAND...: records it into report.json.
observe() {
	tracegap record -c 3 --no-functions "${flags[@]}" --format json --report report.json \
		-- "$@" &>record.log || fail "$(<record.log)"
}

# cure_for ID NAME: the text of that cure, which the report must give for the cause of that name.
cure_for() {
	jq -er --arg id "$1" --arg name "$2" \
		'first(.causes[] | select(.cure.id == $id and (.name | test($name)))).cure.text' \
		report.json || fail "no $1 cure for $2: $(jq -c '.causes | map([.name, .cure.id])' report.json)"
}

# apply_cure ID NAME: pastes the command of that cure, from the text report, into a plain shell.
apply_cure() {
	local command
	cure_for "$@" >/dev/null
	command=$(jq -er --arg id "$1" 'first(.causes[].cure | select(.id == $id)).command' report.json)
	tracegap report -v tracegap.dat | sed 's/^ *//' | grep -Fx "$command" | awk '!seen[$0]++' >pasted
	[[ $(<pasted) == "$command" ]] || fail "the text does not have these lines: $command"
	sh -ex pasted
}

# expect_gone NAME: the report has a target and no such cause.
expect_gone() {
	expect_json report.json ".time_ns.user > 0 and all(.causes[]; .name // \"\" | test(\"$1\") | not)"
}

# restore_at_exit FILE
restore_at_exit() {
	# shellcheck disable=SC2064 # The value of now is the one to put back.
	trap "echo '$(<"$1")' >'$1'" EXIT
}

competing_task() {
	cp "$(command -v subject)" hog
	taskset -c 3 ./hog quiet 70000 &
	wait_for pgrep -x hog
	observe subject quiet 200
	apply_cure task '^hog$'
	observe subject quiet 200
	expect_gone '^hog$'
	kill -0 $!
}
check competing_task + 6.12

device_interrupt() {
	local affinity=/proc/irq/$(($(awk '/virtio1-requests/ { print $1 + 0 }' /proc/interrupts)))
	restore_at_exit "$affinity/smp_affinity_list"
	echo 3 >"$affinity/smp_affinity_list"
	# Each look at the shared folder is a request to that device.
	while :; do
		: </mnt/settings
		sleep 0.02
	done &
	wait_for grep -qx 3 "$affinity/effective_affinity_list"
	observe subject quiet 700
	apply_cure device-irq virtio1-requests
	wait_for grep -qvx 3 "$affinity/effective_affinity_list"
	observe subject quiet 700
	expect_gone virtio1-requests
}
check device_interrupt 6.12

machine_check_poll() {
	local interval=/sys/devices/system/machinecheck/machinecheck0/check_interval
	restore_at_exit $interval
	echo 1 >$interval
	observe subject quiet 2200
	apply_cure mce-poll mce_timer_fn
	observe subject quiet 2200
	expect_gone mce_timer_fn
}
check machine_check_poll + 6.1

soft_watchdog() {
	restore_at_exit /proc/sys/kernel/watchdog_cpumask
	echo 0-3 >/proc/sys/kernel/watchdog_cpumask
	observe subject quiet 4200
	apply_cure soft-watchdog watchdog_timer_fn
	observe subject quiet 4200
	expect_gone watchdog_timer_fn
}
check soft_watchdog + 6.12

rt_throttling() {
	restore_at_exit /proc/sys/kernel/sched_rt_runtime_us
	echo 500000 >/proc/sys/kernel/sched_rt_runtime_us
	observe chrt -f 1 subject quiet 2200
	apply_cure rt-throttling throttle
	observe chrt -f 1 subject quiet 2200
	expect_gone throttle
}
check rt_throttling + 6.1

displaced_by_fair_server() {
	# The timer that tells it from RT throttling fires on another CPU.
	local flags=()
	cp "$(command -v subject)" hog
	taskset -c 3 ./hog quiet 70000 &
	wait_for pgrep -x hog
	observe chrt -f 1 subject quiet 2200
	apply_cure fair-server '^hog$'
	observe chrt -f 1 subject quiet 2200
	expect_gone '^hog$'
}
check displaced_by_fair_server + 6.12

task_of_higher_priority() {
	mkfifo silent
	taskset -c 3 chrt -f 60 bash -c 'while :; do for ((i = 0; i < 500; i++)); do :; done
		read -rt 0.03 <>silent || :; done' &
	observe chrt -f 50 subject quiet 400
	apply_cure higher-priority '^bash$'
	observe chrt -f 50 subject quiet 400
	expect_gone '^bash$'
}
check task_of_higher_priority + 6.12

cpu_quota() {
	local group=/sys/fs/cgroup/limited
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $group
	# shellcheck disable=SC2064 # The name is local.
	trap "rmdir $group; echo -cpu >/sys/fs/cgroup/cgroup.subtree_control" EXIT
	echo 30000 100000 >$group/cpu.max
	observe sh -c "echo \$\$ >$group/cgroup.procs; exec subject quiet 600"
	apply_cure cpu-quota throttle
	observe sh -c "echo \$\$ >$group/cgroup.procs; exec subject quiet 600"
	expect_gone throttle
}
check cpu_quota + 6.12

shootdown_by_free() {
	local text
	observe allocator 10
	text=$(cure_for tlb-shootdown flush_tlb_func)
	export "${text##* }"
	observe allocator 10
	expect_gone flush_tlb_func
}
check shootdown_by_free + 6.12

doctor_needs_no_root_and_interrupts_nobody() {
	local before
	taskset -c 3 subject quiet 70000 &
	wait_for pgrep -x subject
	setpriv --reuid 65534 tracegap doctor --format json >audit.json
	expect_json audit.json '.cpus == [3] and .boot_line.add == null'
	expect_json audit.json '.checks | INDEX(.id) | all(.["nohz-full", "isolated"]; .status == "ok") and
		.tracing.status == "warn" and (.["other-tasks"].found | test("subject"))'
	before=$(awk '/CAL:/ { print $5 }' /proc/interrupts)
	tracegap doctor >/dev/null
	[[ $(awk '/CAL:/ { print $5 }' /proc/interrupts) == "$before" ]] || fail "doctor sent an IPI"
}
check doctor_needs_no_root_and_interrupts_nobody new + 6.12
