// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/sched.h>

#include "capture/host/census.h"
#include "capture/host/cgroup.h"
#include "tests/unit/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

START_TEST(a_path_is_put_in_words)
{
	static const struct {
		const char *path, *words;
	} rows[] = {
		{ "/", NULL },
		{ "/batch/podcast", NULL },
		{ "/system.slice/backup.service/worker", "backup.service" },
		{ "/user.slice/user@1000.service/app.slice/make.scope", "make.scope" },
		{ "/docker/" ID, "container 0123456789ab" },
		{ "/system.slice/docker-" ID ".scope", "container 0123456789ab" },
		{ "/kubepods/burstable/pod12-ab", "pod 12-ab" },
		{ "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_ab.slice/"
		  "cri-containerd-" ID ".scope",
		  "container 0123456789ab of pod 12-ab" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		TG_FREE char *words = tg_cgroup_words(rows[i].path);

		ck_assert_pstr_eq(words, rows[i].words);
	}
}
END_TEST

START_TEST(a_task_that_has_gone_is_followed_along_its_fork)
{
	/* The kernel hands out pids near its limit last. */
	enum { PARENT = TG_MAX_PID - 5, EARLY, LATE, THREAD, PLACED };
	const int32_t pids[] = { PARENT, EARLY, LATE, THREAD, PLACED };
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));
	struct tg_census *census = tg_census_create();

	tg_census_note_fork(census, 10, PARENT, EARLY, 0);
	tg_census_note_fork(census, 40, LATE, THREAD, CLONE_THREAD);
	tg_census_note_fork(census, 30, PARENT, LATE, 0);
	tg_census_note_fork(census, 50, PARENT, PLACED, CLONE_INTO_CGROUP);
	tg_census_note_move(census, 20, PARENT, "/backup.service");
	tg_census_describe(census, pids, ARRAY_SIZE(pids), recording);
	tg_census_destroy(census);

	ck_assert_ptr_null(tg_recording_cgroup(recording, EARLY));
	ck_assert_str_eq(tg_recording_cgroup(recording, THREAD)->words, "backup.service");
	ck_assert_int_eq(tg_recording_tgid(recording, THREAD), LATE);
	ck_assert_ptr_null(tg_recording_cgroup(recording, PLACED));
}
END_TEST

TG_SUITE(a_path_is_put_in_words, a_task_that_has_gone_is_followed_along_its_fork)
