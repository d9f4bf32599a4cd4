package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Messages is output that holds messages in one form.
type Messages struct {
	*Stream
	form.Form

	// A form that holds one message gets it only when no other can follow.
	sole    bool
	pending *bytes.Buffer

	schemaID  uint32 // for new Confluent headers, or 0 to keep the old
	bare      bool   // whether to leave out what --skip-bytes has passed over
	respell   bool   // whether even an untouched line is written anew
	salvaging bool   // whether a message may hold strings that are not UTF-8
	// first is the one input whose header may start a stream.
	first *input.Source
}

// CreateMessages opens the named output. sole promises exactly one message.
func CreateMessages(con *console.Console, name string, to form.Form, sole bool) (*Messages, error) {
	stream, err := create(con, name, to)
	if err != nil {
		return nil, err
	}
	return &Messages{Stream: stream, Form: to, sole: sole}, nil
}

// Item is a message on its way out.
type Item struct {
	// Message is nil for what lies between messages, which is copied if the form has room for it.
	Message *dynamic.Message
	Options []dynamic.Option
	// From is the record that the message came from, if any. If Untouched, its
	// bytes are copied wherever the form allows, and Options do not apply.
	From      *input.Record
	Untouched bool
}

// Put writes an item to w, which must lead to m in due order. Unless the form
// holds only one message, Put is safe for concurrent use.
func (m *Messages) Put(w io.Writer, item Item) error {
	if item.Message == nil {
		if item.From.Kind != input.Message || !m.framesLike(item.From) {
			return m.putBetween(w, item.From)
		}
		item.Untouched = true
	}
	if m.salvaging && m.Format == dynamic.JSON && item.From != nil && item.From.Source.HoldsOne() {
		item.Message = feed.ValidText(item.Message)
	}
	switch {
	case m.ValuePerLine():
		return m.putLine(w, item)
	case !m.HoldsOne() || m.sole:
		return m.put(w, item)
	case m.pending != nil:
		return m.several()
	}
	pending := new(bytes.Buffer)
	err := m.put(pending, item)
	if err == nil {
		m.pending = pending
	}
	return err
}

// framesLike reports whether the output has the format and framing of rec, which may be nil.
func (m *Messages) framesLike(rec *input.Record) bool {
	return rec != nil && rec.Source.Format == m.Format && rec.Source.Framing == m.Framing
}

// putBetween writes what is no message, or is not of the type.
func (m *Messages) putBetween(w io.Writer, rec *input.Record) (err error) {
	switch like := m.framesLike(rec); {
	case rec.Kind == input.Trailers && like, rec.Kind == input.FileHeader && like && !m.bare && m.first == rec.Source:
		_, err = w.Write(rec.Frame)
	case (rec.Kind == input.Tombstone || rec.Kind == input.Blank) && like && m.ValuePerLine():
		_, err = w.Write(rec.Text)
		if err == nil && m.respell && !bytes.HasSuffix(rec.Text, newline) {
			_, err = w.Write(newline)
		}
	case rec.Kind == input.Tombstone:
		m.con.WarnOncef("%s: null values, which delete a key in Kafka, have no place in this output and are left out", rec.Source.Name)
	case rec.Kind == input.Message:
		m.con.WarnOncef("%s: records of another type have no place in this output and are left out", rec.Source.Name)
	}
	return err
}

// putLine writes a value on a line, with the compression and the line end that it had.
func (m *Messages) putLine(w io.Writer, item Item) error {
	var old input.Extra
	if from := item.From; m.framesLike(from) && from.Extra != nil {
		old = *from.Extra
		if item.Untouched && m.keepsFrame(item) && !m.respell && from.Source.Encoding == m.Encoding {
			_, err := w.Write(old.Text)
			return err
		}
	}
	end := "\n"
	if oldEnd := old.Text[len(bytes.TrimRight(old.Text, "\r\n")):]; len(oldEnd) > 0 && !m.respell {
		end = string(oldEnd)
	}
	var payload bytes.Buffer
	if err := m.put(&payload, item); err != nil {
		return err
	}
	if payload.Len() == 0 && old.Packed == "" {
		_, err := io.WriteString(w, form.EmptyLine(m.Encoding)+end)
		return err
	}
	line := spell(m.Encoding, w, end)
	if old.Packed == "" {
		_, err := line.Write(payload.Bytes())
		return cmp.Or(err, line.Close())
	}
	packed := newCompressor(old.Packed, line)
	_, err := packed.Write(payload.Bytes())
	return cmp.Or(err, packed.Close(), line.Close())
}

// keepsFrame reports whether all that lay around an item's message still does.
func (m *Messages) keepsFrame(item Item) bool {
	return m.framesLike(item.From) && (m.schemaID == 0 || item.Message == nil) && (!m.bare || item.From.Prefix == 0)
}

func (m *Messages) put(w io.Writer, item Item) (err error) {
	from := item.From
	verbatim := item.Untouched && from.Source.Format == m.Format
	if verbatim && m.keepsFrame(item) {
		_, err = w.Write(from.Frame)
	} else {
		err = m.putAnew(w, item, verbatim)
	}
	if err == nil && m.Format == dynamic.JSON {
		_, err = w.Write(newline)
	}
	return err
}

var newline = []byte{'\n'}

// putAnew writes the frame anew, and the message too unless verbatim.
func (m *Messages) putAnew(w io.Writer, item Item, verbatim bool) (err error) {
	from := item.From
	if m.framesLike(from) && !m.bare && from.Prefix > 0 {
		if _, err := w.Write(from.Frame[:from.Prefix]); err != nil {
			return err
		}
	}
	unframed := m.Framing == form.Unframed || m.Framing == record.Lines
	var rec record.Record
	switch {
	case verbatim:
		rec.Data = from.Data
	case unframed:
		return item.Message.EncodeTo(w, m.Format, item.Options...)
	default:
		rec.Data, err = item.Message.Encode(m.Format, item.Options...)
		if err != nil {
			return err
		}
	}
	fromConfluent := from != nil && from.Source.Framing == record.Confluent
	switch {
	case unframed:
		_, err = w.Write(rec.Data)
		return err
	case m.Framing == record.Confluent && (m.schemaID == 0 || item.Message == nil):
		if !fromConfluent {
			return errNoHeader
		}
		_, err = w.Write(slices.Concat(from.Header()[from.Prefix:], rec.Data))
		return err
	case m.Framing == record.Confluent && fromConfluent && len(from.Indexes) > 0 && item.Message.Type().Descriptor().Fields().Len() == 0:
		rec.SchemaID, rec.Indexes = m.schemaID, from.Indexes // there may be no schema to count in
	case m.Framing == record.Confluent:
		rec.SchemaID, rec.Indexes = m.schemaID, record.IndexesOf(item.Message.Type().Descriptor())
	case from != nil:
		rec.Compressed, rec.Compression = from.Compressed, from.Compression
	}
	err = errors.Unwrap(record.NewWriter(w, m.Framing).Write(rec)) // the writer has not counted the records before
	if errors.Is(err, record.ErrLimit) && from != nil {
		return fmt.Errorf("%v: %w", from, err)
	}
	return err
}

//nolint:staticcheck,revive // advice is a sentence
func (m *Messages) several() error {
	if m.Framing == record.Confluent {
		return errors.New("there are several messages, and a Confluent value holds one\n  --to-encoding base64 writes one value a line.")
	}
	return errors.New("there are several messages, and as " + map[dynamic.Format]string{dynamic.Binary: "unframed binary", dynamic.Text: "text"}[m.Format] +
		" they would merge into one\n  Write them with --to json or --to-framing delimited, or pick one, as convert does with --where or --limit 1.")
}

// Commit ends the output, and puts a file in its place.
func (m *Messages) Commit() error {
	if m.HoldsOne() && !m.sole {
		if m.pending == nil {
			return errors.New("the input holds no message, and empty output would read as one")
		}
		if _, err := m.pending.WriteTo(m.Stream); err != nil {
			return err
		}
	}
	return m.Stream.Commit()
}
