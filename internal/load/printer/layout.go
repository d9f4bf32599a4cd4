package printer

// This file places statements, comments and empty lines.

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/descriptorpb"
)

// A location has the position and the comments of a declaration. It is nil if those are unknown.
type location = descriptorpb.SourceCodeInfo_Location

// A sourcePath is the path of a location: the field numbers and indexes that lead there from the file.
type sourcePath []int32

func (at sourcePath) child(steps ...int) sourcePath {
	at = slices.Clip(at)
	for _, step := range steps {
		at = append(at, int32(step))
	}
	return at
}

func (at sourcePath) key() string { return fmt.Sprint([]int32(at)) }

func (p *Printer) at(path sourcePath) *location {
	if len(p.locations) == 0 {
		return nil
	}
	if found := p.locations[path.key()]; len(found) > 0 {
		return found[0]
	}
	return nil
}

func comparePositions(a, b *location) int { return slices.Compare(start(a), start(b)) }

// start returns a line and a column, or nothing.
func start(at *location) []int32 { return at.GetSpan()[:min(len(at.GetSpan()), 2)] }

// An item is a part of a file or a message.
type item struct {
	at *location
	// nested is 1 more than the index of the first message that the item declares, or 0. A map
	// and a group declare one too.
	nested int
	print  func()
}

// inOrder prints lists of items, each in its own order. It interleaves them as the source did,
// as far as that is known, but always so that the messages keep their indexes.
func (p *Printer) inOrder(lists ...[]item) {
	var nested []int
	for _, list := range lists {
		for _, it := range list {
			if it.nested > 0 {
				nested = append(nested, it.nested)
			}
		}
	}
	slices.Sort(nested)
	isReady := func(it item) bool { return it.nested == 0 || it.nested == nested[0] }
	for {
		lists = slices.DeleteFunc(lists, func(list []item) bool { return len(list) == 0 })
		if len(lists) == 0 {
			return
		}
		best := 0
		for i, list := range lists {
			isBetter := !isReady(lists[best][0]) || comparePositions(list[0].at, lists[best][0].at) < 0
			if isReady(list[0]) && isBetter {
				best = i
			}
		}
		next := lists[best][0]
		if next.nested > 0 {
			nested = nested[1:]
		}
		lists[best] = lists[best][1:]
		next.print()
	}
}

// statements groups the count elements of a list, such as reserved ranges, into the statements
// that hold them. continues reports whether an element may share one with the element before.
func (p *Printer) statements(list sourcePath, count int, continues func(i int) bool, add func(at *location, from, to int)) {
	written := p.locations[list.key()]
	statementOf := func(i int) *location {
		element := p.at(list.child(i))
		after, _ := slices.BinarySearchFunc(written, element, comparePositions)
		if after == 0 {
			return element
		}
		return written[after-1]
	}
	for from, to := 0, 0; from < count; from = to {
		to = from + 1
		for to < count && continues(to) && statementOf(to) == statementOf(from) {
			to++
		}
		add(statementOf(from), from, to)
	}
}

// A gap says whether an empty line comes before the next line.
type gap int

const (
	none   gap = iota // no empty line has been asked for
	wanted            // an empty line comes first
	never             // the next line starts a file or a block, so separate has no effect
)

func (p *Printer) separate() {
	if p.gap != never {
		p.gap = wanted
	}
}

// line writes text, which may have several lines, at the current depth.
func (p *Printer) line(text string) {
	if p.gap == wanted {
		p.out.WriteByte('\n')
	}
	p.gap = none
	for line := range strings.SplitSeq(text, "\n") {
		p.out.WriteString(strings.Repeat("  ", p.depth) + line + "\n")
	}
}

func asComment(text string) string {
	return "//" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n//")
}

// commented writes a line between the comments of a location.
func (p *Printer) commented(at *location, text string) {
	for _, detached := range at.GetLeadingDetachedComments() {
		p.separate()
		p.line(asComment(detached))
		p.separate()
	}
	if leading := at.GetLeadingComments(); leading != "" {
		p.separate()
		p.line(asComment(leading))
	}
	switch trailing := asComment(at.GetTrailingComments()); {
	case at.GetTrailingComments() == "":
		p.line(text)
	case strings.Contains(trailing, "\n"):
		p.line(text + "\n" + trailing)
		p.separate()
	default:
		p.line(text + " " + trailing)
	}
}

func (p *Printer) statement(at *location, format string, args ...any) {
	p.commented(at, fmt.Sprintf(format, args...)+";")
}

func (p *Printer) block(at *location, head string, body func()) {
	p.separate()
	p.commented(at, head+" {")
	if p.gap == none {
		p.gap = never
	}
	p.depth++
	body()
	p.depth--
	p.gap = none
	p.line("}")
	p.separate()
}
