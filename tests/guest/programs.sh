# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Whole programs, recorded as they are: the report blames what team.c and vcpu.c have planted.

# explain OPTION... -- COMMAND...: leaves the screen in text, and the JSON of the program in all.json.
explain() {
	tracegap record --format json --report lines.json "$@" 2>text
	head -n 1 lines.json >all.json
}

# expect_thread COMM FILTER
expect_thread() {
	jq -s "first(.[].threads[] | select(.comm == \"$1\"))" lines.json >"$1.json"
	expect_json "$1.json" "$2"
}

two_pollers() {
	local shootdowns='[.causes[] | select(.name == "flush_tlb_func").senders[] |
		select(.comm == "control").count] | add >= 4'
	explain -c 2,3 -- team pollers 4
	expect_thread poll-2 "$shootdowns"
	expect_thread poll-3 "$shootdowns"
	expect_thread poll-3 '.lead.kind == "task" and .lead.name == "hog"'
	expect_text text poll-2
	expect_text text poll-3
	expect_text text hog
	(($(grep -c '^Evidence:' text) == 1))
}
check two_pollers 6.12/pair

thread_that_moves() {
	explain -c 2,3 --no-functions -- team hopper 6
	expect_json all.json '[.threads[].comm] == ["hopper"]'
	expect_thread hopper '.cpus == [2, 3] and .time_ns.unknown == 0 and
		[.causes[] | select(.name == "getppid").count] == [6]'
}
check thread_that_moves 6.12/pair

vcpu_exits() {
	modprobe -d /run/kernel kvm_amd
	explain -c 3 --no-functions -- vcpu 7
	expect_json all.json '.guest_ns > 0 and
		[.causes[] | select(.kind == "vm-exit" and .name == "cpuid").count] == [7]'
}
check vcpu_exits 6.12/pair

# The function tracer shows nothing more of these, and takes an emulator long to select.
delay_loop() {
	tracegap record -c 3 --no-functions --format json --report all.json "${@:2}" -- \
		team "$1" 3 "${STRETCH-1}" 2>text
	expect_json all.json '.target.comm == "loop" and .verdict.code == "disturbed"'
}

outranked() {
	delay_loop outrank
	expect_lead hog
	expect_json all.json 'any(.wakeups.longest[].parts[]; .name == "hog" and .total_ns > 1e7)'
}
check outranked 6.1 + 6.12 6.12rt

lock_is_held() {
	delay_loop lock --stacks
	expect_chain futex holder
	expect_json all.json '.waits[0].sites[0].function | test("lock_wait")'
	expect_json all.json '.waits[0] | any(.stack[]; test("futex_wait")) and
		any(.callers[]; .function == "__libc_start_call_main")'
}
check lock_is_held 6.1 + 6.12 6.12rt

pi_lock_is_held() {
	delay_loop pilock
	expect_chain 'PI futex' holder
}
check pi_lock_is_held 6.12 + 6.1 6.12rt

mmap_lock_is_held() {
	delay_loop mmap
	expect_chain mmap_lock holder
}
check mmap_lock_is_held 6.12 + 6.1 6.12rt

holder_waits_for_another() {
	STRETCH=3 delay_loop chain
	expect_chain futex holder feeder
}
check holder_waits_for_another 6.12 + 6.1 6.12rt

cyclictest_agrees() {
	local theirs
	cp "$(type -P subject)" stall
	# shellcheck disable=SC2016 # It is the inner shell's to expand.
	tracegap record -c 3 --no-functions --no-pin --format json --report all.json -- bash -c '
		cyclictest -q -a 3 -t 1 -p 50 -i 20000 --json theirs.json &
		until grep -qs " -51 " /proc/$!/task/*/stat; do sleep 0.1; done
		sleep 0.2; taskset -c 3 ./stall stall 800
		sleep 0.2; kill $!; wait' 2>text
	theirs=$(jq '.thread["0"].max * 1000' theirs.json)
	echo "cyclictest $theirs, tracegap $(jq .wakeups.max_ns all.json)"
	expect_json all.json ".target.comm == \"cyclictest\" and $theirs > 7e8 and
		(.wakeups.longest[0].parts | max_by(.total_ns).name) == \"stall\" and
		(.wakeups.max_ns / $theirs - 1 | fabs) < 0.05"
}
check cyclictest_agrees 6.12 + 6.1 6.12rt
