// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * incidents		says when in each of the ways that a watch knows, and exits with 7
 * incidents listen PATH	prints what a service tells systemd through that socket
 */
#include <err.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <tracegap.h>
#include <unistd.h>

enum { SLOW_US = 600000, PAUSE_US = 50000 };

void serve(int depth, useconds_t us);
void give_up(void);

__attribute__((noinline)) void serve(int depth, useconds_t us)
{
	if (depth)
		serve(depth - 1, 0);
	usleep(us);
	__asm__ volatile(""); /* no tail call */
}

__attribute__((noinline)) void give_up(void)
{
	usleep(PAUSE_US);
}

static void frame(useconds_t us)
{
	struct tracegap_region region = tracegap_begin("frame");

	usleep(us);
	tracegap_end(region);
}

static void listen_at(const char *path)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
	char state[64];

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		err(1, "%s", path);
	for (ssize_t length; (length = read(fd, state, sizeof(state))) > 0;)
		dprintf(STDOUT_FILENO, "%.*s\n", (int)length, state);
}

int main(int argc, char **argv)
{
	if (argc == 3)
		listen_at(argv[2]);
	frame(0);
	frame(SLOW_US);
	usleep(PAUSE_US);
	tracegap_incident("missed \"it\"");
	serve(1, 0);
	serve(1, SLOW_US);
	give_up();
	return 7;
}
