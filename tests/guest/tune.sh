# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# tune changes only what it says, and puts all of it back.

# Every file that tune may write, the cgroups, and the affinity of each task. Kernel threads that
# are bound to a CPU come and go, and so does the affinity of a kworker or an interrupt's thread.
snapshot() {
	shopt -s nullglob
	grep -sH '' /proc/irq/{default_smp_affinity,*/smp_affinity_list} /run/tracegap-tune.journal \
		/proc/sys/kernel/{numa_balancing,{,nmi_}watchdog,watchdog_cpumask,timer_migration} \
		/proc/sys/kernel/sched_rt_runtime_us /proc/sys/vm/{stat_interval,compaction_proactiveness} \
		/sys/kernel/{rcu_normal,mm/ksm/run,mm/transparent_hugepage/enabled} \
		/sys/devices/virtual/workqueue/cpumask* /sys/kernel/debug/sched/fair_server/*/runtime \
		/sys/devices/system/machinecheck/machinecheck0/check_interval \
		/sys/devices/system/cpu/cpu*/{power/pm_qos_resume_latency_us,cpufreq/scaling_governor} \
		/sys/fs/cgroup/{,*/}cgroup.subtree_control /sys/fs/cgroup/*/cgroup.type || :
	awk '$1 == "Name:" { name = $2 } $1 == "Cpus_allowed_list:" && name !~ /^(kworker|irq\/)/ {
		print FILENAME, name, $2 }' "${tasks[@]}"
}

# Notes the machine as it is, and undoes any tuning when the check ends.
remember() {
	tracegap tune --undo >/dev/null
	mapfile -t tasks < <(grep -sL '^Name:.\(kworker\|grep\|bash\|sleep\|tg-keeper\)' /proc/[0-9]*/task/*/status |
		while read -r file; do [[ ! -e $file ]] || echo "$file"; done)
	tasks+=("/proc/$BASHPID/status")
	snapshot >before
	trap 'tracegap tune --undo >/dev/null' EXIT
}

expect_as_before() {
	snapshot >now
	diff before now || fail "the machine is not as it was $1"
}

# expect_cpus PID LIST
expect_cpus() {
	local now
	now=$(awk '$1 == "Cpus_allowed_list:" { print $2 }' "/proc/$1/status")
	[[ $now == "$2" ]] || fail "pid $1 may run on $now instead of $2"
}

# idler CPUS: starts a task that may run there, and leaves its pid in $!.
idler() {
	taskset -c "$1" tail -s 100 -f /dev/null &
	wait_for grep -qx tail "/proc/$!/comm"
}

tune() {
	tracegap tune --format json "$@" >tune.json || fail "tune $*: $(<tune.json)"
}

# expect_step ID FILTER
expect_step() {
	expect_json tune.json "first(.steps[] | select(.id == \"$1\")) | $2"
}

proof() {
	# Beside a busy CPU, the emulator is far too slow at patching the kernel.
	hold_tracepoints
	cp "$(command -v subject)" hog
	taskset -c 3 ./hog quiet 70000 &
	wait_for pgrep -x hog
	remember
	setpriv --reuid 65534 tracegap tune -c 3 >"$KEEP/plan.txt"
	expect_text "$KEEP/plan.txt" "This is only the plan"
	expect_status 2 setpriv --reuid 65534 tracegap tune -c 3 --apply
	expect_status 2 tracegap tune -c 0-3 --apply
	expect_as_before "after the plan"

	tune -c 3 -- subject quiet 600
	cp tune.json "$KEEP/proof.json"
	expect_json tune.json '.proof | .after.disturbed_ns * 2 <= .before.disturbed_ns'
	expect_json tune.json '.proof.causes | any(.name == "hog" and .after_ns == 0) and
		any(.kind == "tick" and .step == "nohz-full" and .after_ns > 0)'
	expect_step other-tasks '.status == "undone" and .effect == "better"'
	expect_step compaction '.effect == "none"'
	expect_step watchdog '.status == "skipped" and .risk != null'
	expect_as_before "after the proof"
	pkill -STOP -x hog
	rmdir /sys/kernel/tracing/instances/holder-?
}
check proof 6.12/untuned

proof_with_repeats_or_a_failure() {
	hold_tracepoints
	remember
	tracegap tune -c 3 --repeat 2 -- subject quiet 20 >"$KEEP/proof.txt"
	expect_text "$KEEP/proof.txt" "medians of 2 runs"
	expect_text "$KEEP/proof.txt" "only a reboot cures it"

	# It fails only once it is tuned.
	expect_status 7 tracegap tune -c 3 -- sh -c '[ ! -e ran ] || exit 7; : >ran' >failed.txt
	[[ $(<failed.txt) != *someone* ]] || fail "undo blames another: $(<failed.txt)"
	expect_as_before "after a command that failed"
	rmdir /sys/kernel/tracing/instances/holder-?
}
check proof_with_repeats_or_a_failure + 6.12/untuned 6.12rt/untuned

apply_and_undo() {
	local wide narrow chosen newborn
	idler 0-3 && wide=$!
	idler 2-3 && narrow=$!
	idler 0-3 && chosen=$!
	remember
	tune -c 3 --apply --risky
	expect_step other-tasks '.status == "applied"'
	expect_json tune.json '.partition == "/sys/fs/cgroup/tracegap-cpu3"'
	expect_cpus "$wide" 0-2
	expect_cpus "$narrow" 2
	tracegap doctor -c 3 --format json >audit.json
	expect_json audit.json '.checks | INDEX(.id) |
		all(.["other-tasks", "workqueues", "watchdog", "compaction", "mce-poll"]; .status == "ok")'
	tracegap record -c 3 --gentle --report /dev/null -- \
		grep -x 'Cpus_allowed_list:.3' /proc/self/status

	tune -c 2 --apply --no-partition
	expect_cpus "$wide" 0-1
	expect_status 2 tracegap tune -c 0-1 --apply
	tail -s 100 -f /dev/null &
	newborn=$!
	taskset -pc 1 "$chosen"
	sysctl vm.compaction_proactiveness=7
	tune --undo
	expect_step compaction '.status == "skipped" and (.note | test("to 7"))'
	expect_step other-tasks ".note | test(\"pid $chosen\")"
	expect_cpus "$chosen" 1
	expect_cpus "$newborn" 0-3
	[[ $(</proc/sys/vm/compaction_proactiveness) == 7 ]] || fail "another's value was overwritten"
	taskset -pc 0-3 "$chosen"
	sysctl vm.compaction_proactiveness=20
	expect_as_before "after two runs and --undo"
}
check apply_and_undo 6.12/untuned + 6.1/untuned 6.12rt/untuned new/untuned

# kill_at SYSCALL COUNT FILE FLAG...: tune gets SIGKILL as it makes that call, on that file if any.
# The filter makes strace fast enough, but keeps it from injecting the signal itself.
kill_at() {
	local pid
	mkfifo calls
	strace -f --seccomp-bpf -qq -o calls -e signal=none -e "trace=$1" ${3:+-P "$3"} \
		-e "inject=$1:delay_enter=60s:when=$2" tracegap tune "${@:4}" >/dev/null &
	{
		for ((pid = 1; pid < $2; pid++)); do read -r; done
		read -rd ' ' pid || fail "tune never came to $*"
		kill -KILL "$pid" $!
	} <calls
	wait $! 2>/dev/null || :
	wait_for is_dead "$pid"
	rm calls
}

is_dead() {
	[[ ! -e /proc/$1/exe ]]
}

killed_at_each_step() {
	local point points=(
		'write 1 /run/tracegap-tune.journal'
		'write 1 /proc/irq/default_smp_affinity'
		'write 1 /proc/irq/4/smp_affinity_list'
		'write 1 /sys/devices/virtual/workqueue/cpumask'
		'write 1 /proc/sys/kernel/watchdog_cpumask'
		'write 1 /proc/sys/vm/stat_interval'
		'write 1 /proc/sys/vm/compaction_proactiveness'
		'write 1 /sys/devices/system/machinecheck/machinecheck0/check_interval'
		'mkdir 1 /sys/fs/cgroup/tracegap-cpu3'
		'write 1 /sys/fs/cgroup/tracegap-cpu3/cpuset.cpus.partition'
	) syscall count file
	[[ $(</sys/kernel/rcu_normal) == 1 ]] || points+=('write 1 /sys/kernel/rcu_normal')
	idler 1,3
	remember
	for point in "${points[@]}"; do
		read -r syscall count file <<<"$point"
		kill_at "$syscall" "$count" "$file" -c 3 --apply --risky
		tune --undo
		expect_as_before "after SIGKILL at $point"
	done
	kill_at sched_setaffinity 9 '' -c 3 --apply --no-partition
	tune -c 3 --apply --risky
	kill_at sched_setaffinity 3 '' --undo
	kill_at write 1 /proc/sys/vm/stat_interval --undo
	tune --undo
	expect_as_before "after SIGKILL during --undo"
}
check killed_at_each_step 6.12/untuned + 6.12rt/untuned

program_stays_and_reused_pid() {
	local program other
	idler 3 && program=$!
	idler 2-3 && other=$!
	tune -c 3 -p "$program" --apply --only other-tasks
	trap 'tracegap tune --undo >/dev/null' EXIT
	expect_cpus "$program" 3
	expect_cpus "$other" 2
	kill "$other"
	wait "$other" || :
	echo $((other - 1)) >/proc/sys/kernel/ns_last_pid
	idler 2
	[[ $! == "$other" ]] || fail "the pid was not reused"
	tune --undo
	expect_cpus "$other" 2
}
check program_stays_and_reused_pid 6.12/untuned

beside_a_starved_cpu() {
	mount_debugfs
	remember
	tune -c 3 --apply --risky --only fair-server,rt-throttling
	taskset -c 3 chrt -f 1 subject quiet 70000 &
	wait_for pgrep -x subject
	tune -c 3 --apply --risky --only watchdog,vmstat
	expect_step watchdog '.status == "skipped" and (.note | test("starves CPU 3"))'
	expect_step vmstat '.status == "applied"'
	tune --undo
	kill $!
	expect_as_before "after --undo"
}
check beside_a_starved_cpu + 6.1/untuned 6.12/untuned new/untuned

# The journal of tune can undo doctor's commands, if they make the same changes.
doctor_commands_run_as_pasted() {
	local pid
	idler 0-3 && pid=$!
	mount_debugfs
	remember
	tune -c 3 --apply --risky --no-partition
	cp /run/tracegap-tune.journal journal
	tune --undo
	tracegap doctor -c 3 --format json >audit.json
	jq -r '.checks[].command // empty' audit.json >commands
	tracegap doctor -c 3 >audit.txt
	sed 's/^ *//' audit.txt | grep -Fxf commands >pasted
	diff commands pasted
	sh -ex pasted
	expect_cpus "$pid" 0-2
	tracegap doctor -c 3 --format json >after.json
	cp journal /run/tracegap-tune.journal
	tune --undo
	expect_json audit.json '[.checks[] | select(.command)] | length >= 7'
	expect_json after.json '[.checks[] | select(.command).id] == []'
	expect_as_before "after undoing doctor's commands"
}
check doctor_commands_run_as_pasted + 6.12/untuned
