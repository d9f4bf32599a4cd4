# Completion of dynpb for bash. Paths hold brackets and are often quoted, so this
# asks dynpb about the words as the shell will pass them, and quotes what it adds.

# _dynpb_words splits a line into the caller's $words, and leaves a quote that is still
# open in $quote. It evaluates nothing: only ~/, $NAME and ${NAME} are expanded.
# Redirections are left out, and $redirected is set if the line ends in one.
_dynpb_words() {
	local rest=$1 word= begun= c
	local variable='^\$([A-Za-z_][A-Za-z0-9_]*)|^\$\{([A-Za-z_][A-Za-z0-9_]*)\}' operator='^[<>&]+[|]?'
	while [[ -n $rest ]]; do
		c=${rest:0:1}
		if [[ $quote != "'" && $rest =~ $variable ]]; then
			rest=${rest:${#BASH_REMATCH[0]}} c=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
			word+=${!c-} begun=1
			continue
		fi
		if [[ -z $quote && $rest != [\<\>]\(* && $rest =~ $operator ]]; then
			rest=${rest:${#BASH_REMATCH[0]}}
			[[ -z $begun || -n $redirected || $word == [0-9] ]] || words+=("$word")
			word= begun= redirected=1
			continue
		fi
		rest=${rest:1}
		if [[ -n $quote && $c == "$quote" ]]; then
			quote=
		elif [[ $c == \\ && (-z $quote || $quote == '"' && $rest == [\\\"\$\`]*) ]]; then
			word+=${rest:0:1} rest=${rest:1} begun=1
		elif [[ -n $quote ]]; then
			word+=$c
		elif [[ $c == [\'\"] ]]; then
			quote=$c begun=1
		elif [[ $c == [\$\<\>] && $rest == \(*\)* ]]; then # a command, kept as one word
			word+=$c${rest%%\)*}\) rest=${rest#*\)} begun=1
		elif [[ $c == '~' && -z $begun && $rest == /* ]]; then
			word=$HOME begun=1
		elif [[ $c != [[:space:]] ]]; then
			word+=$c begun=1
		elif [[ -n $begun ]]; then
			[[ -n $redirected ]] || words+=("$word")
			word= begun= redirected=
		fi
	done
	words+=("$word")
}

_dynpb() {
	local words=() quote= redirected=
	_dynpb_words "${COMP_LINE:0:COMP_POINT}"
	COMPREPLY=()
	[[ -z $redirected ]] || return 0 # a file's name

	# The answer is the choices, and a colon before the flags.
	local answer typed=${words[${#words[@]} - 1]} choice rest
	answer=$("${words[0]}" __completeNoDesc "${words[@]:1}" 2>/dev/null </dev/null)
	local flags=${answer##*:}
	[[ $flags =~ ^[0-9]+$ ]] || return 0
	[[ $typed != -*=* ]] || typed=${typed#*=}
	while IFS= read -r choice; do
		[[ $choice != ":$flags" && $choice == "$typed"* ]] || continue
		rest=${choice:${#typed}}
		[[ -n $quote || -z $rest ]] || printf -v rest %q "$rest"
		COMPREPLY+=("$2$rest")
	done <<<"$answer"

	if ((flags & 2)); then # more may follow
		compopt -o nospace
		# A second choice keeps bash from closing the quote.
		[[ -z $quote || ${#COMPREPLY[@]} != 1 ]] || COMPREPLY+=("${COMPREPLY[0]} ")
	fi 2>/dev/null
	if ((flags & 4)); then compopt +o default; fi 2>/dev/null  # no file names
	if ((flags & 16)); then compopt -o dirnames; fi 2>/dev/null # folders only
}
complete -o default -F _dynpb dynpb
