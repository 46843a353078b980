# SPDX-License-Identifier: GPL-2.0-or-later
# What every check can use. A check is a function in a *.sh file of this folder, followed by a line
# that names the guests on which it runs by default:
#
#	exit_status() { expect_status 7 tracegap record -c 3 -- bash -c 'exit 7'; }
#	check exit_status 6.12 6.12/untuned + 6.1 6.12rt new
#
# A guest is a kernel on which CPU 3 is isolated and tickless; with /pair CPUs 2 and 3 are, with
# /tickless CPU 2 is only tickless, and with /untuned none is either. meson.build lists those that
# the tests boot. The guests after a + count only with GUEST_THOROUGH set, as in
# scripts/check-release, which boots them all. A check gets one try.
#
# It runs as root under `set -e -o pipefail`, in an empty folder, with tracegap and the programs of
# meson.build on its PATH, and puts back any setting that it changes.
# Counts are exact, but durations are the emulator's. $KERNEL names the kernel, and files copied to
# $KEEP reach the host.

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

# expect_status STATUS COMMAND...
expect_status() {
	local status=0
	"${@:2}" || status=$?
	((status == $1)) || fail "exit status $status instead of $1: ${*:2}"
}

# expect_text FILE TEXT: the file contains the text.
expect_text() {
	[[ $(<"$1") == *"$2"* ]] || fail "no '$2' in $1: $(<"$1")"
}

# expect_json FILE FILTER: jq's filter is true of the document.
expect_json() {
	local brief
	jq -e "$2" "$1" >/dev/null && return
	brief=$(jq -c 'del(.. | (.cure, .sites, .longest, .stack, .regions)?)' "$1")
	fail "not true of $1: $2"$'\n'"${brief:0:4000}"
}

# expect_lead NAME: all.json blames that, or else the emulator, which on a busy machine can stop a
# guest's CPU for longer than any planted delay.
expect_lead() {
	expect_json all.json ".lead | .name == \"$1\" or IN(.kind; \"timer-delay\", \"wakeup\", \"switch\")"
}

# expect_chain WAIT COMM...: it blames that wait, whose chain begins with those tasks.
expect_chain() {
	expect_lead "$1"
	expect_json all.json ".waits[0] | .name == \"$1\" and
		([.chain[].comm] | join(\" \") | startswith(\"${*:2}\"))"
}

mount_debugfs() {
	[[ -d /sys/kernel/debug/sched ]] || mount -t debugfs debugfs /sys/kernel/debug
}

# wait_for COMMAND...: until it succeeds.
wait_for() {
	local deadline=$((SECONDS + 40))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

# wait_until_recording PID: until that recorder's window is open. The instance is also on for a
# moment when it is new, but has no event then.
wait_until_recording() {
	local instance=/sys/kernel/tracing/instances/tracegap-$1
	wait_for grep -qsx 1 "$instance/events/sched/sched_switch/enable"
	wait_for grep -qsx 1 "$instance/tracing_on"
}
