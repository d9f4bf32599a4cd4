# Completion of dynpb for fish. Paths hold brackets and are often quoted, so this
# asks dynpb about the words as the shell will pass them.

# __dynpb_words does for fish 3 what `commandline -xpc` does since. It leaves out redirections,
# and evaluates nothing but a ~/ or $NAME that starts a word.
function __dynpb_words
    set -l line (commandline -pc | string collect)
    set -l typed (commandline -tc | string collect)
    set line (string sub -l (math (string length -- "$line") - (string length -- "$typed")) -- "$line" | string collect)
    printf %s "$line" | read -ztl -a tokens
    while set -q tokens[1]
        if string match -qr -- '^(\d*|&)(<|>>?)[&?]?$' $tokens[1]
            set -e tokens[1]
        else if set -l parts (string match -r -- '^\$(\w+)(.*)' $tokens[1])
            printf '%s\n' $$parts[2][..]"$parts[3]"
        else
            string replace -r -- '^~/' $HOME/ $tokens[1]
        end
        set -e tokens[1]
    end
    true
end

function __dynpb_complete
    set -l words (commandline -xpc 2>/dev/null; or __dynpb_words)
    set -l typed (commandline -to)
    set -l flag (string match -r -- '^-[^=]*=' "$typed")

    # The answer is the choices, each with a tab before its hint, and a colon before the flags.
    set -l choices ($words[1] __complete $words[2..] "$typed" 2>/dev/null)
    set -l flags (string match -rg '^:(\d+)$' -- $choices[-1]); or return
    set -e choices[-1]

    # fish ends a word that has one choice. If more may follow, look a step further.
    if test (math "bitand($flags, 2)") != 0 -a (count $choices) = 1
        set -l only (string split \t -- $choices)[1]
        if not string match -q -- '*=' $only
            set -l next ($words[1] __complete $words[2..] "$flag$only" 2>/dev/null)[..-2]
            set -q next[1]; and set choices $next
            if test (count $choices) = 1 -a (string split \t -- $choices[1])[1] = $only
                set -a choices "$only " # a second choice keeps the word open
            end
        end
    end

    if set -q choices[1]
        printf '%s\n' "$flag"$choices
    else if test (math "bitand($flags, 16)") != 0
        __fish_complete_directories "$typed"
    else if test (math "bitand($flags, 4)") = 0
        __fish_complete_path "$typed"
    end
end
complete -c dynpb -e
complete -c dynpb -f -k -a '(__dynpb_complete)'
