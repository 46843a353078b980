// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "capture/host/child.h"
#include "capture/host/signals.h"
#include "tests/unit/unit.h"

static struct tg_child *start(char *const *argv)
{
	struct tg_child *child;

	tg_signals_hold();
	assert_ok(tg_child_create(&(struct tg_child_options){ .argv = argv }, &child));
	ck_assert(!tg_child_has_ended(child));
	tg_child_release(child);
	return child;
}

START_TEST(statuses_are_those_of_a_shell)
{
	static const struct {
		char *argv[4];
		int status;
		bool exec_fails;
	} cases[] = {
		{ { "sh", "-c", "exit 127" }, 127 },
		{ { "sh", "-c", "kill -TERM $$" }, 128 + SIGTERM },
		{ { "./no-such-program" }, 127, true },
		{ { "./LICENSE" }, 126, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TG_AUTO(tg_child) *child = start(cases[i].argv);

		ck_assert(tg_child_wait(child, -1));
		ck_assert_int_eq(child->status, cases[i].status);
		ck_assert_int_eq(child->exec_error != NULL, cases[i].exec_fails);
	}
}
END_TEST

START_TEST(signals_are_passed_on)
{
	TG_AUTO(tg_child) *child = start((char *[]){ "sleep", "100", NULL });

	ck_assert(!tg_child_wait(child, 0));
	raise(SIGUSR1);
	ck_assert(tg_child_wait(child, -1));
	ck_assert_int_eq(child->status, 128 + SIGUSR1);
}
END_TEST

START_TEST(a_child_that_cannot_be_prepared_is_an_error)
{
	struct tg_child_options options = { .argv = (char *[]){ "true", NULL }, .user = "no one" };
	struct tg_cpuset cpus = {};
	struct tg_child *child;

	assert_fails(tg_child_create(&options, &child), "no user 'no one'");
	tg_cpuset_add(&cpus, TG_MAX_CPUS - 1);
	options.cpus = &cpus;
	assert_fails(tg_child_create(&options, &child), "cannot run on CPU 8191");
}
END_TEST

TG_SUITE(statuses_are_those_of_a_shell, signals_are_passed_on,
	 a_child_that_cannot_be_prepared_is_an_error)
