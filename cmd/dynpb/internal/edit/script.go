package edit

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// script is the edits of a command line, made ready for each type that they meet.
type script struct {
	Options
	reader *feed.Reader
	steps  feed.PerType[[]*step]
	// hidesValues is set once the edits have met a type in which they may write a secret.
	hidesValues atomic.Bool
	// isNew is whether the message comes from no input, so that all it lacks is the edits' doing.
	isNew bool
}

func newScript(r *feed.Reader, o Options) *script {
	s := &script{Options: o, reader: r}
	s.steps = feed.OncePerType(s.compile)
	return s
}

// compile gives nil for a step that has nothing to clear in this version of the type.
func (s *script) compile(typ *dynamic.Type) ([]*step, error) {
	var steps []*step
	if typ.CanHoldSecret() {
		s.hidesValues.Store(true)
	}
	for _, e := range s.Edits {
		compiled, err := s.compileEdit(e, typ)
		if _, ofFile := errors.AsType[*input.Error](err); ofFile {
			return nil, fmt.Errorf("--%s: %v", e.Verb, err) //nolint:errorlint // it is no damage to the input
		}
		arg := s.shown(e).Arg
		if at, ok := errors.AsType[*dynamic.Error](err); ok && at.Column >= utf8.RuneCountInString(arg) {
			arg = e.Arg // the fault is in a jq program
		}
		err = s.reader.InPath(typ, "--"+string(e.Verb)+" ", arg, err)
		if e.Verb == Clear && s.reader.VersionLacks(typ, e.Arg, err) {
			compiled, err = nil, nil
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, compiled)
	}
	return steps, nil
}

// shown returns an edit without a value that may be secret. A path can open bytes as a type that has secrets.
func (s *script) shown(e Edit) Edit {
	path, _, hasValue := strs.CutPath(e.Arg, "=")
	if hasValue && e.Verb != SetFile && e.Verb != Merge && (s.hidesValues.Load() || strings.Contains(path, "as(")) {
		e.Arg = path + "=…"
	}
	return e
}

// apply makes every edit. For the first message, it finds out why an edit has no match.
// The result is nil if an edit has removed the record.
func (s *script) apply(message *dynamic.Message, amongMany, first bool) (*dynamic.Message, tally, error) {
	steps, err := s.steps(message.Type())
	if err != nil {
		return nil, nil, err
	}
	var report dynamic.Report
	b, t := message.ToBuilder(), make(tally, len(steps))
	for i, step := range steps {
		if step == nil {
			continue
		}
		if s.reader.DiscardUnknown && step.searches() {
			b.DiscardUnknownFields()
		}
		report.Matches = 0
		if err := step.applyTo(b, amongMany, &report); errors.Is(err, errRemoved) {
			t[i].matched = true
			return nil, t, nil
		} else if err != nil {
			return nil, nil, s.blame(step.Edit, message.Type(), err)
		}
		t[i].matched = report.Matches > 0
		if first && !t[i].matched {
			t[i].whyNot = step.path.WhyNot(b)
		}
	}
	edited, err := b.BuildPartial()
	if err != nil {
		return nil, nil, err
	}
	return edited, t, s.checkRequired(message, edited)
}

// checkOtherType refuses to pass on a value of another type than -t, if an edit is meant to reach everywhere.
func (s *script) checkOtherType(rec *input.Record) error {
	for _, e := range s.Edits {
		if e.searches() && !s.reader.KeepUnknown {
			return fmt.Errorf("%v has another type than -t, so %v would not reach it\n  Leave out -t, and each value has its own type. --keep-unknown lets such values pass", rec, s.shown(e))
		}
	}
	return nil
}

// checkRequired refuses a message that lacks a required field where the old one did not.
func (s *script) checkRequired(old, edited *dynamic.Message) error {
	if s.AllowPartial {
		return nil
	}
	if s.isNew {
		old = nil
	}
	missing := feed.NewGaps(old, edited)
	if len(missing) == 0 {
		return nil
	}
	e := errs.New(errs.ErrRequired, "%s", console.MissingRequired(missing))
	e.Advice = "Other programs will refuse the message. Set them, or give --allow-partial."
	return &dynamic.Error{Offset: -1, Err: e}
}

// blame names the edit in the cause of an error that it has met in a message of the type.
func (s *script) blame(e Edit, typ *dynamic.Type, err error) error {
	f, ok := errors.AsType[*errs.Error](err)
	if !ok {
		return err
	}
	if s.reader.IsUntyped(typ) && errors.Is(err, dynamic.ErrUnknownField) {
		f.Text, f.Advice = "with no schema, a message is written field by field", "Start from {}, as in: --add '3={}' --set '3[-1].1.as(string)=text'"
	}
	f.Text += " (in " + s.shown(e).String() + ")"
	return err
}

// hasUnmatched reports whether checkMatches would fail.
func (s *script) hasUnmatched(t tally) bool { return !s.AllowNoMatch && t.matched() < len(s.Edits) }

// checkMatches reports, after the prefix, each edit that has matched nothing.
func (s *script) checkMatches(t tally, prefix string, ofStream bool) error {
	switch {
	case t == nil && s.reader.Damaged():
		return console.ErrNo // the damage says why
	case !s.hasUnmatched(t):
		return nil
	}
	for i, e := range s.Edits {
		why := ""
		switch {
		case t == nil && s.reader.Where != nil:
			why = ": no record satisfies --where"
		case t == nil:
		case t[i].matched:
			continue
		case t[i].whyNot != nil && ofStream:
			why = ": in record 1, " + console.Explained(t[i].whyNot).Error()
		case t[i].whyNot != nil:
			why = ": " + console.Explained(t[i].whyNot).Error()
		}
		s.reader.Console.Notef("%s%v matches nothing%s\n  --allow-no-match lets that pass.", prefix, s.shown(e), why)
	}
	return console.ErrNo
}
