# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# CPU 2 is not isolated, so it ticks at the 250 Hz of Debian's kernels.

spikes_names_the_tick() {
	tracegap spikes -c 2 -d 2s --format json --save trace.dat >spikes.json
	# The host may take the CPU for longer than a tick, but that time is then part of a spike.
	# shellcheck disable=SC2016
	expect_json spikes.json '((.window.end_ns - .window.start_ns) / 4e6) as $due
		| ($due - .spikes.total_ns / 4e6) as $certain | .causes[] | select(.kind == "tick")
		| .count <= $due + 2 and .count >= 0.9 * $certain and .cure.id != null'
	expect_json spikes.json '([.causes[].total_ns] | add) + .spikes.unexplained_ns
		== .spikes.total_ns and .spikes.traced > 0'

	local from to
	read -r from to < <(jq -r '.window | map(. / 1e9) | @tsv' spikes.json)
	tracegap report trace.dat --from "$from" --to "$to" --format json >report.json
	expect_json report.json '.target.comm == "tracegap-loop"
		and all(.causes[]; .kind != "syscall" and .kind != "fault")'
}
check spikes_names_the_tick + 6.1 6.12

spikes_names_a_competitor() {
	taskset -c 2 bash -c 'printf rival >/proc/self/comm; while :; do :; done' &
	local rival=$! status=0
	wait_for grep -qx rival "/proc/$rival/comm"
	tracegap spikes -c 2 -d 2s --format json >spikes.json || status=$?
	kill "$rival"
	((status == 0)) || fail "exit status $status"
	expect_json spikes.json '.causes[] | select(.kind == "task" and .name == "rival")
		| .total_ns > 4e8 and .cure.id != null'
}
check spikes_names_a_competitor 6.12

spikes_measures_without_root() {
	TMPDIR=/tmp setpriv --reuid 65534 --regid 65534 --clear-groups \
		tracegap spikes -c 2 -d 200ms >spikes.txt
	expect_text spikes.txt "causes are not known"
	expect_text spikes.txt "As root:"
}
check spikes_measures_without_root + 6.12
