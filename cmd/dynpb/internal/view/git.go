package view

import (
	"errors"
	"fmt"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

// GitDiff is Diff as git's external diff driver, which is given
//
//	PATH OLD-FILE OLD-HASH OLD-MODE NEW-FILE NEW-HASH NEW-MODE [NEW-PATH HEADER]
//
// or only the PATH of a file that is not merged. A side that does not exist has
// the hash ".". Differences are no failure, since git would stop at one.
func GitDiff(r *feed.Reader, o DiffOptions, args []string) error {
	say := func(style console.Style, text string) {
		if !o.JSON && !o.Quiet {
			fmt.Fprintln(r.Console.Data(), r.Console.Colour().Paint(style, console.Escape(text)))
		}
	}
	newPath := args[0]
	switch len(args) {
	case 1:
		say(console.Bold, "* Unmerged path "+args[0])
		return nil
	case 7:
	case 8, 9:
		newPath = args[7]
	default:
		return console.Usagef("--git takes the 7 arguments that git gives a diff driver, not %d", len(args))
	}
	var files [2]string
	for i := range files {
		if args[3*i+2] != "." {
			files[i] = args[3*i+1]
		}
	}
	say(console.Bold, "diff a/"+args[0]+" b/"+newPath)
	err := Diff(r, o, files[0], files[1])
	if err == nil {
		say(console.Faint, "(no change in meaning)")
	}
	if errors.Is(err, console.ErrNo) {
		return nil
	}
	return err
}
