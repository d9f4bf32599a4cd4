package parse

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// parserError takes apart an error of protojson or prototext, which give their
// position and cause only as text.
var parserError = regexp.MustCompile(`(?s)^(?:proto:\PL)?(?:(?:syntax error )?\(line (\d+):(\d+)\): )?(.*)$`)

func (d *document) explain(cause error) error {
	parts := parserError.FindStringSubmatch(cause.Error())
	text := strings.ReplaceAll(parts[3], "proto:\u00a0", "proto: ")
	err := errs.New(errs.ErrMalformed, "%s", brief(strings.ReplaceAll(text, "proto: ", "")))
	switch {
	case strings.HasPrefix(text, "exceeded max"):
		return d.tooDeep()
	case text == "unexpected EOF" || strings.TrimSpace(text) == "unexpected token":
		return d.place(errs.Truncated("the document ends too soon"), len(d.src))
	case parts[1] == "":
		return err
	}
	line, _ := strconv.Atoi(parts[1])
	column, _ := strconv.Atoi(parts[2])
	offset := d.offset(line, column)
	var found site
	o := d.outline(func(at site) bool {
		found = at
		return at.end <= offset
	})
	if found.start == offset {
		if better := d.refine(text, found); better != nil {
			err = better
		}
	}
	if strings.HasPrefix(text, "unable to resolve") {
		err.Kind = errs.ErrUnresolved
	}
	if found.end > offset {
		err.Path = o.path()
	}
	return d.place(err, offset)
}

// refine says what the schema has to offer in place of the token.
func (d *document) refine(text string, at site) (err *errs.Error) {
	switch f := at.field; {
	case strings.HasPrefix(text, "unable to resolve") && strings.HasSuffix(text, `not found"`):
		if err = wire.Unresolved(strings.Trim(at.text, "[]")); d.json {
			return err.Lifted("DiscardUnknown")
		}
		return err
	case strings.HasPrefix(text, "unknown field") && at.table != nil:
		if _, err = at.table.Lookup(at.text); err == nil || !d.json && at.table.Named(at.text) != nil {
			err = errs.New(errs.ErrUnknownField, "%s has no field %s", at.table.Name(), strs.Brief(at.text))
			if f != nil && f.TextName != "" {
				err.Text += ". Did you mean " + strconv.Quote(f.TextName) + "?"
			}
		}
		err.Kind = errs.ErrUnknownField
		return err.Lifted("DiscardUnknown")
	case !strings.HasPrefix(text, "invalid value for") || at.isName || f == nil || f.Desc == nil:
		return nil
	case f.Enum != nil && at.text != "" && !strings.ContainsAny(at.text[:1], "-0123456789"):
		if _, err = f.Enum.Lookup(at.text); err == nil {
			return nil
		}
		if err.Kind = errs.ErrUnknownField; d.json {
			return err.Lifted("DiscardUnknown")
		}
		return err
	case f.Class == wire.Bytes && d.json:
		return errs.New(errs.ErrMalformed, "expected bytes in base64, not %s", brief(string(d.src[at.start:at.end])))
	default:
		return errs.New(errs.ErrMalformed, "expected a value of type %s, not %s", f.TypeName(), brief(string(d.src[at.start:at.end])))
	}
}

// brief shortens a cause that quotes a long token.
func brief(text string) string { return strs.Shorten(text, 200) }

// offset converts a position, whose column counts characters.
func (d *document) offset(line, column int) (at int) {
	for ; line > 1; line-- {
		at += bytes.IndexByte(d.src[at:], '\n') + 1
	}
	for ; column > 1 && at < len(d.src); column-- {
		_, size := utf8.DecodeRune(d.src[at:])
		at += size
	}
	return at
}

// place gives an error the line and column of an offset.
func (d *document) place(err error, offset int) error {
	if e, ok := errors.AsType[*errs.Error](err); ok {
		before := d.src[:offset]
		e.Line = bytes.Count(before, []byte{'\n'}) + 1
		e.Column = utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	}
	return err
}
