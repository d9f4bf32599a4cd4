package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
)

// Item is a message on its way out.
type Item struct {
	// Message is nil for what lies between messages, which is copied if the form has room for it.
	Message *dynamic.Message
	Options []dynamic.Option
	// From is the record that the message came from, if any. If Untouched, its
	// bytes are copied wherever the form allows, and Options do not apply.
	From      *input.Record
	Untouched bool
	// Salvaged is as in a feed.Item.
	Salvaged bool
}

// Put writes an item to out, which must lead to w in due order.
func (w *Writer) Put(out io.Writer, item Item) error {
	if item.Message == nil {
		if item.From.Kind != input.Message || !w.framesLike(item.From) {
			return w.putBetween(out, item.From)
		}
		item.Untouched = true
	}
	if item.Salvaged && w.to.Format == dynamic.JSON {
		item.Message = feed.ValidText(item.Message)
	}
	switch {
	case w.to.ValuePerLine():
		return w.putLine(out, item)
	case !w.holds:
		return w.put(out, item)
	case w.held != nil:
		return w.errSeveral()
	}
	held := new(bytes.Buffer)
	err := w.put(held, item)
	if err == nil {
		w.held = held
	}
	return err
}

// dropsHeaders reports whether to leave out what --skip-bytes has passed over.
func (w *Writer) dropsHeaders() bool { return w.Framing.Given && !w.InPlace }

// framesLike reports whether the output has the format and framing of rec, which may be nil.
func (w *Writer) framesLike(rec *input.Record) bool {
	return rec != nil && rec.Source.Format == w.to.Format && rec.Source.Framing == w.to.Framing
}

// putBetween writes what is no message, or is not of the type.
func (w *Writer) putBetween(out io.Writer, rec *input.Record) (err error) {
	switch like := w.framesLike(rec); {
	case rec.Kind == input.Trailers && like && w.to.FramePerLine:
		err = w.putLine(out, Item{From: &input.Record{Record: rec.Record, Source: rec.Source}, Untouched: true})
	case rec.Kind == input.Trailers && like, rec.Kind == input.FileHeader && like && !w.dropsHeaders() && w.first == rec.Source:
		_, err = out.Write(rec.Frame)
	case (rec.Kind == input.Tombstone || rec.Kind == input.Blank) && like && w.to.ValuePerLine():
		_, err = out.Write(rec.Text)
		if err == nil && w.converts && !bytes.HasSuffix(rec.Text, newline) {
			_, err = out.Write(newline)
		}
	case rec.Kind == input.Tombstone && w.converts:
		w.con.WarnOncef("%s: null values, which delete a key in Kafka, have no place in this output and are left out", rec.Source.Name)
	case w.converts:
	case rec.Kind == input.Tombstone:
		return errNoPlace(rec, "null values, which delete a key in Kafka,")
	case rec.Kind == input.Message:
		return errNoPlace(rec, "records of another type")
	case rec.Kind == input.Trailers && rec.Status != nil:
		return errNoPlace(rec, "calls that have failed")
	}
	return err
}

func errNoPlace(rec *input.Record, what string) error {
	return fmt.Errorf("%s: %s have no place in this output, and an edit drops nothing\n  Keep the input's form, or leave them out with dynpb convert first", rec.Source.Name, what)
}

// putLine writes a value on a line, with the compression and the line end that it had.
func (w *Writer) putLine(out io.Writer, item Item) error {
	var old input.Extra
	spelling := w.spelling
	if from := item.From; w.framesLike(from) && from.Extra != nil {
		old = *from.Extra
		keepsSpelling := !w.converts && from.Source.Encoding == w.to.Encoding
		if keepsSpelling && item.Untouched && w.keepsFrame(item) {
			_, err := out.Write(old.Text)
			return err
		}
		if keepsSpelling {
			spelling = spelling.Like(old.Text)
		}
	}
	end := "\n"
	if oldEnd := old.Text[len(bytes.TrimRight(old.Text, "\r\n")):]; len(oldEnd) > 0 && !w.converts {
		end = string(oldEnd)
	}
	var payload bytes.Buffer
	if err := w.put(&payload, item); err != nil {
		return err
	}
	if payload.Len() == 0 && old.LineCompression == "" {
		_, err := io.WriteString(out, form.EmptyLine(w.to.Encoding)+end)
		return err
	}
	line := spell(w.to.Encoding, spelling, out, end)
	if old.LineCompression == "" {
		_, err := line.Write(payload.Bytes())
		return cmp.Or(err, line.Close())
	}
	packed := newCompressor(old.LineCompression, line)
	_, err := packed.Write(payload.Bytes())
	return cmp.Or(err, packed.Close(), line.Close())
}

// keepsFrame reports whether all that lay around an item's message still does.
func (w *Writer) keepsFrame(item Item) bool {
	return w.framesLike(item.From) && (!w.SchemaID.Given() || item.Message == nil) && (!w.dropsHeaders() || item.From.Prefix == 0)
}

func (w *Writer) put(out io.Writer, item Item) (err error) {
	from := item.From
	verbatim := item.Untouched && from.Source.Format == w.to.Format
	if verbatim && w.keepsFrame(item) {
		_, err = out.Write(from.Frame)
	} else {
		err = w.putAnew(out, item, verbatim)
	}
	if err == nil && w.to.Format == dynamic.JSON {
		_, err = out.Write(newline)
	}
	return err
}

var newline = []byte{'\n'}

// putAnew writes the frame anew, and the message too unless verbatim.
func (w *Writer) putAnew(out io.Writer, item Item, verbatim bool) error {
	from := item.From
	keepsPrefix := w.framesLike(from) && !w.dropsHeaders() && from.Prefix > 0
	if keepsPrefix {
		if _, err := out.Write(from.Frame[:from.Prefix]); err != nil {
			return err
		}
	}
	switch unframed := w.to.Framing == form.Unframed || w.to.Framing == record.Lines; {
	case keepsPrefix && from.Envelope != nil:
	case unframed && verbatim:
		_, err := out.Write(from.Data)
		return err
	case unframed:
		return item.Message.EncodeTo(out, w.to.Format, item.Options...)
	case verbatim:
		return w.putFrame(out, item, from.Data)
	}
	data, err := item.Message.Encode(w.to.Format, item.Options...)
	if err != nil {
		return err
	}
	if keepsPrefix && from.Envelope != nil {
		_, err = out.Write(from.Envelope.Around(data))
		return err
	}
	return w.putFrame(out, item, data)
}

// putFrame writes the encoded message of an item in a frame, with what its old one said of it.
func (w *Writer) putFrame(out io.Writer, item Item, data []byte) error {
	from, rec := item.From, record.Record{Data: data, SchemaID: w.SchemaID.Number, SchemaGUID: w.SchemaID.GUID}
	switch fromConfluent := from != nil && from.Source.Framing == record.Confluent; {
	case w.to.Framing != record.Confluent:
		if from != nil {
			rec.Compressed, rec.Compression = from.Compressed, from.Compression
		}
	case !w.SchemaID.Given() || item.Message == nil:
		if !fromConfluent {
			return errNoHeader
		}
		_, err := out.Write(slices.Concat(from.Header()[from.Prefix:], data))
		return err
	case fromConfluent && len(from.Indexes) > 0 && w.reader.IsUntyped(item.Message.Type()):
		rec.Indexes = from.Indexes // there may be no schema to count in
	default:
		header, err := w.reader.HeaderOf(w.SchemaID, item.Message.Type())
		if err != nil {
			return err
		}
		rec = header
		rec.Data = data
	}
	err := errors.Unwrap(record.NewWriter(out, w.to.Framing).Write(rec)) // the writer has not counted the records before
	if errors.Is(err, record.ErrLimit) && from != nil {
		return fmt.Errorf("%v: %w", from, err)
	}
	return err
}

//nolint:staticcheck,revive // advice is a sentence
func (w *Writer) errSeveral() error {
	if w.to.Framing == record.Confluent {
		return errors.New("there are several messages, and a Confluent value holds one\n  --to-encoding base64 writes one value a line.")
	}
	format := "text"
	if w.to.Format == dynamic.Binary {
		format = "unframed binary"
	}
	return errors.New("there are several messages, and as " + format +
		" they would merge into one\n  Write them with --to json or --to-framing delimited, or pick one, as convert does with --where or --limit 1.")
}
