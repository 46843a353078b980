# SPDX-License-Identifier: GPL-2.0-or-later
# Bash completion for tracegap. Commands, flags and formats come from its --help.

_tracegap() {
	local program=${1/#\~/$HOME} word=$2 previous=$3 help words i

	if ((COMP_CWORD == 1)); then
		words=$("$program" --help 2>/dev/null | sed -n '/^Examples/q; s/^  \([a-z]*\)  *[A-Z].*/\1/p')
		mapfile -t COMPREPLY < <(compgen -W "$words --help --version" -- "$word")
		return
	fi

	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
			return
		fi
	done

	# Bash makes a word of the "=" in --format=json.
	[[ $word == = ]] && word=
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

	help=$(ARGP_HELP_FMT=rmargin=1000 "$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
	if [[ $previous == --format ]]; then
		words=$(sed -n '/^ *--format=FORMAT/ { s///; s/([^)]*)//g; s/,\| or / /g; p; }' <<<"$help")
	elif [[ $word == -* ]]; then
		words=$(sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
	elif [[ ${COMP_WORDS[1]} == explain && $previous != -o && $previous != --output ]]; then
		words=$("$program" explain --list 2>/dev/null)
	fi
	[[ ${words-} ]] && mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
	return 0
}

complete -o default -F _tracegap tracegap
