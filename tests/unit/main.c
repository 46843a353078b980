// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/unit.h"

int main(int argc, char **argv)
{
	Suite *suite = suite_create(argv[0]);
	TCase *tests = tcase_create("all");

	/* meson sets the time limit. */
	tcase_set_timeout(tests, 0);
	for (const TTest *const *test = tg_unit_tests(); *test; test++)
		tcase_add_test(tests, *test);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
