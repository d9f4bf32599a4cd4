package output

import (
	"bytes"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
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
	if m.HoldsOne() && !m.sole {
		if m.pending != nil {
			return m.several()
		}
		pending := new(bytes.Buffer)
		err := m.put(pending, item)
		if err == nil {
			m.pending = pending
		}
		return err
	}
	if !m.ValuePerLine() {
		return m.put(w, item)
	}
	line := spell(m.Encoding, w)
	if err := m.put(line, item); err != nil {
		return err
	}
	return line.Close()
}

func (m *Messages) put(w io.Writer, item Item) error {
	from := item.From
	verbatim := item.Untouched && from.Source.Format == m.Format
	var err error
	switch {
	case verbatim && from.Source.Framing == m.Framing:
		_, err = w.Write(from.Frame)
	case verbatim && m.Framing == form.Unframed:
		_, err = w.Write(from.Data)
	case m.Framing == form.Unframed:
		err = item.Message.EncodeTo(w, m.Format, item.Options...)
	case verbatim:
		return m.frame(w, from.Data, from)
	default:
		data, err := item.Message.Encode(m.Format, item.Options...)
		if err != nil {
			return err
		}
		return m.frame(w, data, from)
	}
	if err == nil && m.Format == dynamic.JSON {
		_, err = w.Write(newline)
	}
	return err
}

var newline = []byte{'\n'}

func (m *Messages) frame(w io.Writer, data []byte, from *input.Record) error {
	if m.Framing != record.Confluent {
		err := record.NewWriter(w, m.Framing).Write(record.Record{Data: data, Compressed: from != nil && from.Compressed})
		return errors.Unwrap(err) // the writer has not counted the records before
	}
	if from == nil || from.Source.Framing != record.Confluent {
		return errNoHeader
	}
	_, err := w.Write(from.Header())
	if err == nil {
		_, err = w.Write(data)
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
