/* Text to events: every dialect, as the kernel printed it or as someone posted it. */
#pragma once

#include "model/source.h"
#include "parsers/io/file.h"

/*
 * The file must outlive the source. jobs is the number of threads, with the caller's; 0 for
 * as many as help. Text without records opens, and gives no events.
 */
struct tg_error *tg_text_open(const struct tg_file *file, struct tg_names *names, int jobs,
			      struct tg_source **ret);

/* tg_text_open() reads this many bytes at a time. A source uses about 20 times as much memory. */
#define TG_TEXT_CHUNK (128 << 10)

/* The same with a size of the caller's choice: a small one suits one of very many files. */
struct tg_error *tg_text_open_sized(const struct tg_file *file, struct tg_names *names, int jobs,
				    size_t chunk_size, struct tg_source **ret);
