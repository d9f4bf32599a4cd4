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
	"github.com/dynpb/dynpb/cmd/dynpb/internal/layer"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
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
	// Text is the message in the output's format, if the caller has that already.
	Text []byte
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
	if w.losesComments(item) {
		return fmt.Errorf("%v has comments, which the output would lack\n  dynpb edit keeps them in the input's format, and --discard-comments goes on without them", item.From)
	}
	if item.Salvaged && w.To.Format.FollowsJSON() {
		item.Message = feed.ValidText(item.Message)
	}
	switch {
	case w.To.ValuePerLine():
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

// losesComments reports whether the output could have the comments of an item, and so might be trusted to.
// They are no part of the message, so binary and JSON go on without them.
func (w *Writer) losesComments(item Item) bool {
	if !w.To.Format.HoldsComments() || w.KeepsDocuments || w.DiscardComments {
		return false
	}
	return item.From != nil && item.From.HasComments()
}

// DropsHeaders reports whether to leave out what --skip-bytes has passed over.
func (w *Writer) DropsHeaders() bool { return w.Framing.Given && !w.InPlace }

// framesLike reports whether the output has the format and framing of rec, which may be nil.
func (w *Writer) framesLike(rec *input.Record) bool {
	return rec != nil && rec.Source.Format == w.To.Format && rec.Source.Framing == w.To.Framing
}

// putBetween writes what is no message, or is not of the type.
func (w *Writer) putBetween(out io.Writer, rec *input.Record) (err error) {
	switch like := w.framesLike(rec); {
	case rec.Kind == input.Trailers && like && w.To.FramePerLine:
		err = w.putLine(out, Item{From: &input.Record{Record: rec.Record, Source: rec.Source}, Untouched: true})
	case rec.Kind == input.Trailers && like, rec.Kind == input.FileHeader && like && !w.DropsHeaders() && w.first == rec.Source:
		_, err = out.Write(rec.Frame)
	case (rec.Kind == input.Tombstone || rec.Kind == input.Blank) && like && (w.To.ValuePerLine() || w.KeepsDocuments):
		_, err = out.Write(rec.Text)
		if err == nil && w.Converts && !bytes.HasSuffix(rec.Text, []byte("\n")) {
			_, err = io.WriteString(out, "\n")
		}
	case rec.Kind == input.Tombstone:
		return errNoPlace(rec, "null values, which delete a key in Kafka,")
	case w.Converts:
	case rec.Kind == input.Message:
		return errNoPlace(rec, "records of another type")
	case rec.Kind == input.Trailers && rec.Status != nil:
		return errNoPlace(rec, "calls that have failed")
	}
	return err
}

func errNoPlace(rec *input.Record, what string) error {
	return fmt.Errorf("%s: %s have no place in this output\n  Keep the input's form, or leave them out with dynpb convert --skip-others", rec.Source.Name, what)
}

// putLine writes a value on a line, with the compression and the line end that it had.
func (w *Writer) putLine(out io.Writer, item Item) error {
	var old input.Extra
	spelling, end := w.keep.spelling, "\n"
	if from := item.From; w.framesLike(from) && from.Extra != nil {
		old = *from.Extra
		if !w.Converts && from.Source.Encoding == w.To.Encoding {
			if w.copiesFrame(item) && (len(from.Prefix) == 0 || !w.DropsHeaders()) {
				_, err := out.Write(old.Text)
				return err
			}
			spelling = spelling.Like(old.Text)
		}
		// A last line may lack its end, and gets one only where another file's lines may follow.
		if oldEnd := old.Text[len(bytes.TrimRight(old.Text, "\r\n")):]; !w.Converts && (len(oldEnd) > 0 || w.InPlace) {
			end = string(oldEnd)
		}
	}
	var payload bytes.Buffer
	if err := w.put(&payload, item); err != nil {
		return err
	}
	if payload.Len() == 0 && old.LineCompression == "" {
		_, err := io.WriteString(out, form.EmptyLine(w.To.Encoding)+end)
		return err
	}
	line := layer.Encode(w.To.Encoding, spelling, out, end)
	if old.LineCompression == "" {
		_, err := payload.WriteTo(line)
		return cmp.Or(err, line.Close())
	}
	packed := layer.Compress(old.LineCompression, line)
	_, err := payload.WriteTo(packed)
	return cmp.Or(err, packed.Close(), line.Close())
}

// copiesFrame reports whether an item can go out as its frame came in.
func (w *Writer) copiesFrame(item Item) bool {
	if !item.Untouched || !w.framesLike(item.From) {
		return false
	}
	getsNewHeader := w.SchemaID.Given() && item.Message != nil
	losesEnvelope := item.From.Envelope != nil && w.DropsHeaders()
	return !getsNewHeader && !losesEnvelope
}

// put writes a message in its frame, with what stands before and after that.
func (w *Writer) put(out io.Writer, item Item) error {
	from := item.From
	var envelope *input.Envelope
	before, after := []byte(nil), strs.UnsafeBytes(w.To.Format.Terminator())
	switch {
	case w.KeepsDocuments:
		before, after = from.Surroundings()
	case w.To.Format == form.YAML && !w.sole:
		before = []byte("---\n")
	case w.framesLike(from) && !w.DropsHeaders():
		before, envelope = from.Prefix, from.Envelope
	}
	_, err := out.Write(before)
	switch {
	case err != nil:
	case w.copiesFrame(item):
		_, err = out.Write(from.Frame)
	case envelope == nil && (w.To.Framing == form.Unframed || w.To.Framing == record.Lines):
		err = w.encode(out, item)
	default:
		var data bytes.Buffer
		if err = w.encode(&data, item); err == nil && envelope != nil {
			_, err = out.Write(envelope.Around(data.Bytes()))
		} else if err == nil {
			err = w.frame(out, item, data.Bytes())
		}
	}
	if err == nil {
		_, err = out.Write(after)
	}
	return err
}

// encode writes the bare message.
func (w *Writer) encode(out io.Writer, item Item) error {
	if item.Untouched && item.From.Source.Format == w.To.Format {
		_, err := out.Write(item.From.Data)
		return err
	}
	if item.Text != nil {
		_, err := out.Write(item.Text)
		return err
	}
	return w.To.Format.EncodeTo(out, item.Message, item.Options...)
}

// frame writes the encoded message of an item in a frame, with what its old frame said of it.
func (w *Writer) frame(out io.Writer, item Item, data []byte) error {
	from, rec := item.From, record.Record{Data: data, SchemaID: w.SchemaID.Number, SchemaGUID: w.SchemaID.GUID}
	switch fromConfluent := from != nil && from.Source.Framing == record.Confluent; {
	case w.To.Framing != record.Confluent:
		if from != nil {
			rec.Compressed, rec.Compression = from.Compressed, from.Compression
		}
	case !w.SchemaID.Given() && !fromConfluent:
		return errNoHeader
	case !w.SchemaID.Given():
		_, err := out.Write(slices.Concat(from.Frame[:len(from.Frame)-len(from.Data)], data))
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
	err := errors.Unwrap(record.NewWriter(out, w.To.Framing).Write(rec)) // the writer has not counted the records before
	if errors.Is(err, record.ErrLimit) && from != nil {
		return fmt.Errorf("%v: %w", from, err)
	}
	return err
}

//nolint:staticcheck,revive // advice is a sentence
func (w *Writer) errSeveral() error {
	if w.To.Framing == record.Confluent {
		return errors.New("there are several messages, and a Confluent value holds one\n  --to-encoding base64 writes one value a line.")
	}
	format := w.To.Format.String()
	if w.To.Format == form.Binary {
		format = "unframed binary"
	}
	return errors.New("there are several messages, and as " + format +
		" they would merge into one\n  Write them with --to json or --to-framing delimited, or pick one, as convert does with --where or --limit 1.")
}
