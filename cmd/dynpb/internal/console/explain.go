package console

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// InPath points at the fault in a path or filter, which the command line
// showed after lead. It passes nil.
func InPath(lead, expr string, err error) error {
	inner, ok := errors.AsType[*dynamic.Error](err)
	if !ok {
		return err
	}
	_, why := Cause(inner)
	if inner.Column < 1 || strings.ContainsAny(expr, "\n\t") {
		return fmt.Errorf("%s%s: %w", lead, expr, why)
	}
	line, at := around([]rune(lead+expr), len(lead)+inner.Column-1)
	return fmt.Errorf("%s\n%*s^ %w", line, len("dynpb: ")+at, "", why)
}

// around cuts a line that would wrap on a narrow terminal, and so lose its caret, down
// to the part around a character. It returns where that character then is.
func around(line []rune, at int) (string, int) {
	const width, after = 70, 20
	if len(line) <= width {
		return string(line), at
	}
	end := max(min(len(line), at+after), width)
	start, text := end-width, string(line[end-width:end])
	if end < len(line) {
		text += "…"
	}
	if start > 0 {
		return "…" + text, at - start + 1
	}
	return text, at
}

// Explained puts an error of package dynamic in the command's terms.
func Explained(err error) error {
	inner, ok := err.(*dynamic.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	advice, why := Cause(inner)
	if inner.Path != "" && inner.Path != "." {
		why = fmt.Errorf("at %s: %w", strs.Abridge(inner.Path, strs.LongestPath), why)
	}
	if advice != "" {
		why = fmt.Errorf("%w\n  %s", why, advice)
	}
	return why
}

// MissingRequired words the warning of required fields that are not set.
func MissingRequired(gaps []*dynamic.Error) string {
	const few = 5
	var paths []string
	for _, gap := range gaps[:min(len(gaps), few)] {
		paths = append(paths, gap.Path)
	}
	text := "required fields are missing: " + strings.Join(paths, ", ")
	if len(gaps) > few {
		text += fmt.Sprintf(" and %d more", len(gaps)-few)
	}
	return text
}

// remedies speak of flags where package dynamic speaks of its options.
var remedies = map[string]string{
	"MaxDepth":        "--max-depth raises the limit.",
	"AllowUnresolved": "--allow-unresolved reads and writes it as its URL and bytes.",
	"MaxSize":         "--max-size raises the limit.",
	"KeepUnknown":     "--discard-unknown drops unknown fields, and --keep-unknown lets them pass unread.",
	"DiscardUnknown":  "To go on without what the schema does not know, give --discard-unknown.",
}

// Cause returns advice on the flag that would lift err, if there is one, and
// the cause of err without its place.
func Cause(err *dynamic.Error) (advice string, why error) {
	if f, ok := errors.AsType[*errs.Error](err); ok {
		bare := *f
		bare.Option, bare.Advice = "", ""
		if f.Option == "KeepUnknown" { // its advice is for a caller in Go
			return remedies[f.Option], &bare
		}
		return cmp.Or(f.Advice, remedies[f.Option]), &bare
	}
	return "", err.Err
}
