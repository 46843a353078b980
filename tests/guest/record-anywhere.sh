# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# record on hosts as people have them: untuned, shared with services, partitioned, or starved.

cgroups=/sys/fs/cgroup

# in_cgroup PATH COMMAND...: becomes the command, so start it with &.
in_cgroup() {
	mkdir -p "$cgroups$1"
	echo "$BASHPID" >"$cgroups$1/cgroup.procs"
	exec "${@:2}"
}

# remove_cgroup PATH...: and whatever runs in it.
remove_cgroup() {
	local path
	for path; do
		[[ -d $cgroups$path ]] || continue
		echo 1 >"$cgroups$path/cgroup.kill"
		wait_for rmdir "$cgroups$path" 2>/dev/null
	done
}

make_partition() {
	echo +cpuset >$cgroups/cgroup.subtree_control
	mkdir $cgroups/apart
	echo 2 >$cgroups/apart/cpuset.cpus
	echo isolated >$cgroups/apart/cpuset.cpus.partition
	[[ $(<$cgroups/apart/cpuset.cpus.partition) == isolated ]]
}

# The kernel gives the CPU back only some time after the cgroup has gone, unless it is told first.
remove_partition() {
	echo 1 >$cgroups/apart/cgroup.kill
	echo member >$cgroups/apart/cpuset.cpus.partition
	remove_cgroup /apart
}

expect_no_instance() {
	! compgen -G '/sys/kernel/tracing/instances/tracegap-*' || fail "an instance is left"
}

neighbour_is_named_by_its_service() {
	trap 'remove_cgroup /system.slice/backup.service /system.slice' EXIT
	cp "$(type -P subject)" tar
	# Spinners would slow an emulator's set-up many times over.
	mkfifo go
	taskset -c 2 bash -c 'read -r <go; exec subject quiet 1000' &
	local program=$!
	tracegap record -p "$program" --format json --report all.json 2>text &
	wait_until_recording $!
	echo >go
	(in_cgroup /system.slice/backup.service taskset -c 2 ./tar quiet 700)
	wait $!
	expect_text text 'setting up interrupts every CPU'
	expect_text text backup.service
	expect_json all.json ".target.pid == $program and [.causes[] | select(.name == \"tar\") |
		.tasks[].cgroup] == [\"/system.slice/backup.service\"]"
}
check neighbour_is_named_by_its_service new + 6.1 6.12 6.12rt

command_starts_in_a_partition() {
	make_partition
	trap remove_partition EXIT
	tracegap record -c 2 --no-functions --format json --report all.json -- \
		bash -c 'cat /proc/self/cgroup; exec subject syscalls 5' >out
	expect_text out 0::/apart
	expect_json all.json '.target.cpu == 2 and any(.causes[]; .name == "getppid" and .count >= 5)'
}
check command_starts_in_a_partition new + 6.1 6.12 6.12rt

fair_server=/sys/kernel/debug/sched/fair_server/cpu2/runtime

# starve_cpu_2 CGROUP: sets $spinner.
starve_cpu_2() {
	mount_debugfs
	rt_runtime=$(</proc/sys/kernel/sched_rt_runtime_us)
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	[[ ! -e $fair_server ]] || echo 0 >$fair_server
	in_cgroup "$1" chrt -f 50 taskset -c 2 subject quiet 70000 &
	spinner=$!
	wait_for grep -qx subject "/proc/$spinner/comm"
}

feed_cpu_2() {
	kill -KILL "$spinner"
	[[ ! -e $fair_server ]] || echo 50000000 >$fair_server
	echo "$rt_runtime" >/proc/sys/kernel/sched_rt_runtime_us
}

attach_to_spinner() {
	tracegap record "$@" -p "$spinner" -d 300ms --format json --report all.json 2>text ||
		fail "$(<text)"
	expect_text text 'a real-time task is holding CPU 2'
	expect_json all.json ".target.pid == $spinner and .target.cpu == 2 and .time_ns.user > 1e8 and
		.time_ns.preempted == 0 and .evidence == \"events\""
	expect_no_instance
}

spinner_starves_its_cpu() {
	starve_cpu_2 /
	trap feed_cpu_2 EXIT
	attach_to_spinner -c 2
	expect_text text 'no function tracer'
}
# On a ticking CPU, such a spinner can stall RCU itself on 6.1 and with PREEMPT_RT, which report
# quiescent states from a thread. /tickless has also had no event yet, the hard one on 6.1.
check spinner_starves_its_cpu + 6.1/tickless 6.12 6.12rt/tickless new

spinner_starves_a_partition() {
	make_partition
	starve_cpu_2 /apart
	trap 'feed_cpu_2; remove_partition' EXIT
	attach_to_spinner
}
check spinner_starves_a_partition new + 6.1/tickless 6.12 6.12rt/tickless

no_flags_and_no_tracefs() {
	mount_debugfs
	umount /sys/kernel/tracing
	trap 'mount -t tracefs tracefs /sys/kernel/tracing' EXIT
	cat /proc/mounts >before
	tracegap record -- team chain 3 3
	# The kernel mounts this one itself, for anyone who looks there.
	grep -v ' /sys/kernel/debug/tracing ' /proc/mounts | diff <(grep -v /debug/tracing before) -
	tracegap report --format json >all.json
	expect_json all.json '.evidence == "events" and .input.lost_records == 0 and
		.input.cpus == [0, 1, 2, 3] and .target.comm == "loop"'
	expect_chain futex holder feeder
	mount -t tracefs tracefs /sys/kernel/tracing
	trap - EXIT
	expect_no_instance
}
check no_flags_and_no_tracefs 6.12/untuned + 6.1/untuned 6.12rt/untuned new/untuned

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

plain_user() {
	taskset -c 2 subject quiet 60000 &
	expect_status 3 as_nobody tracegap record --format json --report all.json -- \
		bash -c 'taskset -c 2 subject quiet 600; exit 3' 2>text
	expect_json all.json '.evidence == "counters" and .verdict.code == "disturbed" and
		.target.comm == "subject" and .usage.threads[0].waiting_ns > 1e8 and
		.usage.involuntary_switches > 10 and .usage.interrupts > 10'
	expect_text text "sudo $(type -P tracegap) record --user nobody --format json"
	[[ ! -e tracegap.dat ]]

	expect_status 1 as_nobody tracegap record --fail-over 1s --format json --report all.json -- true
	expect_json all.json '.verdict.code != "undisturbed"'
}
check plain_user new + 6.1 6.12 6.12rt

demo_records_for_real() {
	mkdir build scripts
	cp "$(type -P demo)" scripts
	cp "$(type -P tracegap)" "$(type -P subject)" build
	umount /sys/kernel/tracing
	trap 'mount -t tracefs tracefs /sys/kernel/tracing' EXIT
	scripts/demo --built >text
	expect_text text '$ build/tracegap record'
	tracegap report --format json build/demo.dat >all.json
	expect_json all.json 'any(.causes[]; .name == "flush_tlb_func" and .count >= 5)'
}
check demo_records_for_real + 6.1 6.12

tracing_is_switched_off() {
	# shellcheck disable=SC2016 # It is the inner shell's to expand.
	tracegap record -c 3 --no-functions --format json --report all.json -- bash -c '
		switch=/sys/kernel/tracing/instances/tracegap-$PPID/tracing_on
		(taskset -cp 0 $BASHPID; until [[ $(</proc/$$/comm) == subject ]]; do sleep 0.1; done
		echo 0 >$switch; sleep 1; echo 1 >$switch; sleep 0.2; kill $$) &
		exec subject quiet 60000' || (($? == 143))
	expect_json all.json '.time_ns.unknown >= 1e9 and .verdict.code != "undisturbed" and
		all(.gaps.longest[]; .duration_ns < 1e9) and any(.input.warnings[]; test("switched"))'
}
check tracing_is_switched_off new + 6.1

unit_under_a_quota() {
	trap 'remove_cgroup /web.service' EXIT
	echo +cpu >$cgroups/cgroup.subtree_control
	mkdir $cgroups/web.service
	echo 20000 100000 >$cgroups/web.service/cpu.max
	in_cgroup /web.service taskset -c 2 subject quiet 60000 &
	local program=$!
	expect_status 1 tracegap record --unit web --gentle -d 1s --fail-over 10% --format json \
		--report all.json
	expect_json all.json ".target.pid == $program and .quota.cgroup == \"/web.service\" and
		.quota.throttled > 2 and (.verdict.text | test(\"cpu.max is 20000 100000\"))"
}
check unit_under_a_quota new + 6.12

command_is_not_pinned() {
	tracegap record -c 0-3 --no-pin -- grep Cpus_allowed: /proc/self/status >out 2>text
	grep Cpus_allowed: /proc/self/status | diff out -
	expect_text text 'no CPU to itself'
}
check command_is_not_pinned + 6.1

cgroup_is_the_program() {
	trap 'remove_cgroup /pod/app /pod' EXIT
	cp "$(type -P subject)" stranger
	in_cgroup /pod/app taskset -c 2 subject quiet 60000 &
	local program=$!
	taskset -c 2 ./stranger quiet 60000 &
	wait_for grep -qx subject "/proc/$program/comm"
	tracegap record --cgroup /pod --gentle -d 500ms --format json --report all.json
	expect_json all.json "[.threads[].pid] == [$program] and .lead.name == \"stranger\""
}
check cgroup_is_the_program + 6.12 new

program_has_a_pid_namespace() {
	local outer inner
	tracegap record --format json --report all.json -- \
		unshare --pid --fork bash -c 'exec 3</proc/self/status; cat <&3; exec subject quiet 300' >out
	read -r _ outer inner < <(grep NSpid out)
	((inner == 1))
	expect_json all.json ".target.comm == \"subject\" and .target.pid == $outer"
}
check program_has_a_pid_namespace + 6.12 new
