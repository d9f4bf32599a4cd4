#compdef dynpb
# Completion of dynpb for zsh. Paths hold brackets and are often quoted, so this
# asks dynpb about the words as the shell will pass them.
_dynpb() {
	local typed=$PREFIX line flags word MATCH MBEGIN MEND
	local -a match mbegin mend answer choices options given
	[[ -n $compstate[quote] ]] || typed=${(Q)PREFIX}
	# Nothing is evaluated but a ~/, $NAME or ${NAME} that starts a word.
	for word in "${(@)words[1,CURRENT-1]}"; do
		if [[ $word == '~/'* ]]; then
			given+=("$HOME/${(Q)word#*/}")
		elif [[ $word =~ '^("?)[$][{]?([A-Za-z_][A-Za-z0-9_]*)[}]?(.*)$' ]]; then
			word=$match[1]$match[3]
			given+=("${(P)match[2]}${(Q)word}")
		else
			given+=("${(Q)word}")
		fi
	done
	answer=("${(@f)$("$given[1]" __complete "${(@)given[2,-1]}" "$typed" 2>/dev/null </dev/null)}")

	# The answer is the choices, each with a tab before its hint, and a colon before the flags.
	flags=${answer[-1]#:}
	[[ $flags == <-> ]] || return 1
	for line in $answer[1,-2]; do
		choices+=("${${${line//\\/\\\\}//:/\\:}/$'\t'/:}")
	done
	[[ $typed != -*=* ]] || compset -P 1 '*='
	((flags & 2)) && options=(-S '') # more may follow

	if (($#choices)); then
		_describe dynpb choices "${options[@]}"
	elif ((flags & 16)); then
		_files -/
	elif ! ((flags & 4)); then
		_files
	fi
}
compdef _dynpb dynpb
[[ $funcstack[1] != _dynpb ]] || _dynpb "$@" # loaded from $fpath
