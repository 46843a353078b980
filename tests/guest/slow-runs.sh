# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# record --repeat, --vary and regions find what tests/guest/planted.c plants.
# shellcheck disable=SC2016 # jq has variables too.

record_series() {
	tracegap record -c 3 --no-functions --no-senders -o run.dat --format json \
		--report series.json "$@"
}

one_slow_run_among_six() {
	record_series --warmup 1 --repeat 6 -- planted run count 5
	expect_json series.json '(.times_ns | length) == 6 and .slowest == 4 and
		.comparison.excess_ns == .spread.max_ns - .spread.min_ns and
		(.comparison.ledger_ns | add) == .comparison.excess_ns and
		.comparison.verdict.code == "unexplained" and .comparison.ledger_ns.cpi == null'
	[[ $(echo run*) == 'run.fastest.dat run.slowest.dat' ]] || fail "left: $(echo run*)"

	tracegap compare --format json run.fastest.dat run.slowest.dat >compare.json
	expect_json compare.json ".ledger_ns == $(jq .comparison.ledger_ns series.json) and
		any(.counters[]; .name == \"page-faults\" and .a > 0)"

	jq '(.times_ns, .own_ns, .cpu_ns)[] *= 100' series.json >slower.json
	expect_status 1 tracegap compare --fail-over 5% --format json -o judged.json series.json slower.json
	expect_json judged.json '.change | all(.time, .own, .cpu; .low > 0.05)'
}
check one_slow_run_among_six + 6.12

a_series_stops_when_it_should() {
	record_series --repeat 6 --until-slower 800% -- planted run count 3
	expect_json series.json '(.times_ns | length) == 3 and .slowest == 3'
	expect_status 2 record_series --repeat 6 -- planted nonsense
	[[ -s run.dat ]] || fail 'the run that failed was not kept'
}
check a_series_stops_when_it_should + 6.1

one_slow_region_among_a_hundred() {
	tracegap record -c 3 --no-functions --no-senders --format json --report report.json -- planted regions 37
	expect_json report.json '(.regions | length) == 101 and
		(.region_summary.names[0] | .name == "step" and .count == 100 and .slowest == 38) and
		.region_summary.comparison.excess_ns > 500000000'
	expect_json report.json '.transitions | .syscalls > 0 and .cpu_interrupts > 0 and
		.cpu_interrupts <= .proc_interrupts'

	tracegap report --format json --region step >step.json
	expect_json step.json '.region_summary.selected as $region | $region.number == 38 and
		.window.start_ns == $region.start_ns and .window.end_ns == $region.end_ns and
		.target.pid == $region.pid'
	# The outer region holds the markers of all the others.
	tracegap report --format json --region all >all.json
	expect_json all.json '.edges == "context-tracking" and
		all(.causes[]; .kind != "syscall" and .kind != "fault")'
}
check one_slow_region_among_a_hundred 6.12 + 6.1

vary_catches_the_stack_address() {
	record_series --repeat 24 --vary env-size -- planted stack
	expect_json series.json '.vary | .verdict.code == "spread" and .control.count == 24 and
		.varied.stddev_ns > .control.stddev_ns'
}
check vary_catches_the_stack_address + 6.12

vary_draws_a_new_order_each_time() {
	local seeds=() state order
	for _ in 1 2; do
		record_series --warmup 0 --repeat 3 --vary env-size -- planted steady
		state=$(jq .vary.seed series.json) order=''
		seeds+=("$state")
		# As erand48() tosses it.
		for _ in 1 2 3; do
			state=$(((state * 0x5deece66d + 11) & (1 << 48) - 1))
			((state >> 47)) && order+=',false,true' || order+=',true,false'
		done
		expect_json series.json ".vary.is_varied == [${order#,}]"
	done
	[[ ${seeds[0]} != "${seeds[1]}" ]] || fail "the same seed twice: ${seeds[0]}"
}
check vary_draws_a_new_order_each_time + 6.1

# By its nature the test cries wolf in one series of a hundred.
vary_clears_a_steady_program() {
	record_series --repeat 24 --vary env-size -- planted steady
	expect_json series.json '.vary.verdict | .code == "none" and (.text | contains("no evidence"))'
}
check vary_clears_a_steady_program + 6.1

# The second run sleeps before its busiest task starts.
a_run_is_timed_as_a_whole() {
	tracegap record -c 3 --no-functions --no-senders --no-aslr --repeat 2 --format json --report series.json -- \
		bash -c '[[ -e seen ]] && sleep 1; : >seen; subject quiet 50; true' 2>text
	expect_json series.json '.slowest == 2 and .times_ns[1] > 1e9 and
		.comparison.verdict.code == "unexplained" and
		(.comparison.next.command | contains("--no-aslr"))'
}
check a_run_is_timed_as_a_whole + 6.12rt

# The fifth run wakes a real-time task of another program, which takes its CPU for a second.
hyperfine_has_one_slow_run() {
	command -v hyperfine >/dev/null || skip 'needs hyperfine'
	mkfifo alarm
	cp "$(command -v planted)" rival
	taskset -c 3 chrt -f 1 ./rival rival <>alarm &
	tracegap record -c 3 --no-functions --format json --report report.json -- \
		hyperfine -N --runs 8 --style none 'planted rouse count 5' 2>text
	wait $!
	cp tracegap.dat "$KEEP/hyperfine.dat"
	expect_json report.json '(.runs | length) == 8 and (.run_summary.outliers[0] |
		.number == 5 and .had[0].kind == "task" and .had[0].name == "rival")'
	expect_text text 'task rival'
}
check hyperfine_has_one_slow_run 6.12
