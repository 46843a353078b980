// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/program.h"

#include <inttypes.h>
#include <string.h>

#include "core/hash.h"
#include "parsers/x86.h"

struct function {
	struct tg_routine routine;
	const uint8_t *bytes;
	size_t size;
	UT_hash_handle hh;
};

struct tg_program {
	struct tg_processes *processes;
	struct tg_names *names;
	struct function *functions; /* by place */
};

struct tg_program *tg_program_create(struct tg_processes *processes)
{
	struct tg_program *program = tg_alloc(1, sizeof(*program));

	program->processes = processes;
	program->names = tg_names_create();
	return program;
}

static void release_function(struct function *function)
{
	free(function->routine.name);
	free(function->routine.instructions);
	free(function);
}

void tg_program_destroy(struct tg_program *program)
{
	TG_HASH_RELEASE(program->functions, release_function);
	tg_names_destroy(program->names);
	free(program);
}

static char *name_of(const struct tg_code_file *file, const struct tg_symbol *symbol)
{
	const char *base = basename(file->path);

	if (!symbol)
		return *base == '[' ? tg_strdup(base) : tg_format("[%s]", base);
	return symbol->name ? tg_strdup(symbol->name) :
			      tg_format("%s+0x%" PRIx64, base, symbol->address);
}

static struct function *function_at(struct tg_program *program, uint64_t place)
{
	const struct tg_code_file *file = tg_processes_file(program->processes, place);
	const struct tg_symbol *symbol =
		file->symbols ? tg_symbols_function(file->symbols, tg_place_address(place)) : NULL;
	uint64_t start = tg_place(tg_place_file(place), symbol ? symbol->address : 0);
	struct function *function;

	HASH_FIND(hh, program->functions, &start, sizeof(start), function);
	if (function)
		return function;
	function = tg_alloc(1, sizeof(*function));
	function->routine = (struct tg_routine){ name_of(file, symbol), file->path, start };
	HASH_ADD(hh, program->functions, routine.place, sizeof(start), function);

	if (symbol && tg_symbols_is_x86_64(file->symbols) &&
	    (function->bytes = tg_symbols_code(file->symbols, symbol))) {
		function->size = symbol->size;
		tg_x86_decode(&function->routine, function->bytes, function->size);
	}
	return function;
}

static const struct tg_routine *routine_at(void *program, uint64_t place)
{
	return &function_at(program, place)->routine;
}

struct tg_code tg_program_code(struct tg_program *program)
{
	return (struct tg_code){ routine_at, program };
}

static const struct tg_name *disassemble(struct tg_program *program, uint64_t place)
{
	const struct function *function = function_at(program, place);
	size_t offset = place - function->routine.place, length;
	TG_FREE char *text = tg_x86_format(function->bytes + offset, function->size - offset,
					   tg_place_address(place), &length);

	return tg_names_get(program->names, text ?: "?");
}

static const struct tg_name *disassemble_pair(struct tg_program *program, struct tg_half halves[2])
{
	for (int i = 0; i < 2; i++)
		halves[i].text = disassemble(program, halves[i].place);

	TG_FREE char *both = tg_format("%s; %s", halves[0].text->text, halves[1].text->text);

	return tg_names_get(program->names, both);
}

void tg_program_describe(struct tg_program *program, struct tg_hot_instruction *hot)
{
	struct tg_symbols *symbols = tg_processes_file(program->processes, hot->place)->symbols;
	const char *file;
	int line;

	if (hot->fused)
		hot->text = disassemble_pair(program, hot->halves);
	else if (hot->decoded)
		hot->text = disassemble(program, hot->place);
	if (symbols && tg_symbols_line(symbols, tg_place_address(hot->place), &file, &line)) {
		hot->file = tg_names_get(program->names, file);
		hot->line = line;
	}
}
