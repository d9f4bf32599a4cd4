package wire

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file builds the errors for bytes that Check refuses. A method that returns an int returns -1, which is how
// checker.message reports a failure.

// damagedRecord is a record that a fault lies in. The records before start
// are sound.
type damagedRecord struct {
	field            *Field
	start, body, end int
}

func (c *checker) fail(at int, format string, args ...any) int {
	if !c.quiet {
		c.err = errs.New(errs.ErrMalformed, format, args...)
		c.err.Offset = at
	}
	return -1
}

// cut reports a record that runs past end. The input counts as truncated only if end is the end of the whole input.
func (c *checker) cut(at, end int, format string, args ...any) {
	if c.fail(at, format, args...); !c.quiet {
		c.err.Cut = end == len(c.input)
	}
}

func (c *checker) badTag(at, end int) int {
	tag, size := protowire.ConsumeVarint(c.input[at:end])
	switch {
	case isCut(size) && end-at < 5:
		c.cut(at, end, "ends in the middle of a tag")
		return -1
	case size < 0 || size > 5:
		return c.fail(at, "the tag is longer than five bytes")
	case tag>>3 == 0 || tag>>3 > uint64(protowire.MaxValidNumber):
		return c.fail(at, "the tag has the invalid field number %d", tag>>3)
	}
	return c.fail(at, "the tag has the invalid wire type %d", tag&7)
}

func isCut(size int) bool { return errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF) }

func (c *checker) badValue(t *Table, first, start, end int) int {
	tag, at := varint(c.input, start)
	var needs uint64
	switch wireType := protowire.Type(tag & 7); wireType {
	case protowire.Fixed32Type:
		needs = 4
	case protowire.Fixed64Type:
		needs = 8
	default:
		value, size := protowire.ConsumeVarint(c.input[at:end])
		if size < 0 {
			c.fail(start, "the varint is longer than 64 bits")
			if isCut(size) {
				c.cut(start, end, "ends in the middle of a varint")
			}
			return c.within(t, first, start, end, end)
		}
		needs, at = value, at+size
	}
	c.cut(start, end, "needs %d bytes, but %d remain", needs, end-at)
	return c.within(t, first, start, at, end)
}

func (c *checker) badContents(t *Table, first, start, body, end int) int {
	tag, _ := varint(c.input, start)
	switch f := t.Field(protowire.Number(tag >> 3)); f.check {
	case checkUTF8:
		at := body
		for r, size := utf8.DecodeRune(c.input[at:end]); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(c.input[at:end]) {
			at += size
		}
		c.fail(start, "the string is not valid UTF-8: its byte %d is %#02x", at-body, c.input[at])
	case checkVarints:
		c.fail(start, "a packed varint is unfinished or longer than 64 bits")
	default:
		c.fail(start, "%d bytes are not a whole number of packed %s values", end-body, f.Kind)
	}
	return c.within(t, first, start, body, end)
}

// within notes that the fault lies in the record at start, and puts that
// record's step in front of the path.
func (c *checker) within(t *Table, first, start, body, end int) int {
	if c.quiet {
		return -1
	}
	tag, _ := varint(c.input, start)
	f, wireType := t.Field(protowire.Number(tag>>3)), protowire.Type(tag&7)
	if f != nil && f.accepts>>wireType&1 == 0 {
		f = nil
	}
	// A record that ends where its length says was not cut short.
	if wireType == protowire.BytesType && c.err.Offset != start {
		c.err.Cut = false
	}
	c.damaged = append(c.damaged, damagedRecord{field: f, start: start, body: body, end: end})
	switch {
	case f == nil:
		c.err.Prepend(errs.Name(strconv.FormatUint(tag>>3, 10), nil))
	case t.Desc.IsMapEntry():
		// The map's step names the entry's value already.
		if f.Number == 1 {
			c.err.Text = "in the key: " + c.err.Text
		}
	case f.IsMap():
		entry := errs.Every()
		if key, ok := f.leadingKey(c.input[body:end]); ok {
			entry = f.KeyStep(key)
		}
		c.err.Prepend(f.Step(), entry)
	case f.Repeated && wireType == f.Wire:
		c.err.Prepend(f.Step(), errs.Index(f.Elements(c.input[first:start]).Count()))
	default:
		c.err.Prepend(f.Step())
	}
	return -1
}

// leadingKey returns the key of a damaged entry, if it comes first and is whole.
func (f *Field) leadingKey(entry []byte) (Key, bool) {
	number, wireType, size := protowire.ConsumeField(entry)
	if size < 0 || number != f.Key.Number || wireType != f.Key.Wire {
		return Key{}, false
	}
	return f.ReadKey(entry[:size]), true
}

// Salvage returns a valid message that has everything before the first damage in b. A sub-message that contains the
// damage is kept if it has at least one whole field, and is otherwise left out. Undamaged bytes come back as they
// are. So does a string that is not UTF-8, since the bytes after it can still be read, and no reader relies on its
// being valid.
func Salvage(t *Table, b []byte, depth Depth) []byte {
	b = b[:min(len(b), MaxSize)]
	c := checker{input: b, depth: depth, anyText: true}
	if c.message(t, 0, len(b), int(depth.Limit-depth.Level), 0) >= 0 {
		return b
	}
	if len(c.damaged) == 0 {
		return b[:c.err.Offset]
	}
	outer := c.damaged[len(c.damaged)-1]
	sound, f := slices.Clip(b[:outer.start]), outer.field
	if f == nil || f.Message == nil || depth.Below().Err() != nil {
		return sound
	}
	inner := Salvage(f.Message, b[outer.body:outer.end], depth.Below())
	if len(inner) == 0 || f.IsMap() && f.Value.Find(inner).Field == nil {
		return sound
	}
	out := Buffer{Inline: sound}
	out.Field(f, 0, inner)
	return out.Bytes()
}
