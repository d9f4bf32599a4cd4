package get

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/encoding/print"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Printer turns values into text. It is safe for concurrent use.
type Printer struct {
	print.Options
	// Raw gives strings and bytes as they are, and all else without JSON's quotes.
	Raw bool
}

// Print writes a value of any size. It leaves out unknown fields, with a warning.
func (p *Printer) Print(w io.Writer, value dynamic.Value, warn func(console.Warning)) error {
	v := bridge.Value(&value)
	if !p.Raw || !mayBeQuoted(v) {
		return p.json(w, v, warn)
	}
	text, _, err := p.bare(v, warn)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// mayBeQuoted is false for what JSON gives as an object or an array.
func mayBeQuoted(v *tree.Value) bool {
	return v.Shape == tree.Single && (!v.IsMessage() || v.Table().WellKnown != wire.Ordinary)
}

// bare returns v as JSON, but a JSON string without its quotes and escapes.
func (p *Printer) bare(v *tree.Value, warn func(console.Warning)) (text []byte, wasString bool, err error) {
	if v.Shape == tree.Single && (v.Field.Class == wire.String || p.Raw && p.isBase64(v)) {
		return v.Bytes(), true, nil
	}
	var out bytes.Buffer
	if err := p.json(&out, v, warn); err != nil || out.Bytes()[0] != '"' {
		return out.Bytes(), false, err
	}
	var s string
	err = json.Unmarshal(out.Bytes(), &s)
	return []byte(s), true, err
}

func (p *Printer) isBase64(v *tree.Value) bool {
	return v.Shape == tree.Single && v.Field.Class == wire.Bytes && !v.Field.IsHex(p.Hex)
}

// json goes on where it was stopped by an unknown field, since leaving those
// out changes nothing that comes before the first.
func (p *Printer) json(w io.Writer, v *tree.Value, warn func(console.Warning)) error {
	if v.Shape == tree.Single && v.Field.Class != wire.Message && len(v.Data) < streamFrom {
		text, err := print.JSON(nil, v, p.Options)
		if err == nil {
			_, err = w.Write(text)
		}
		return bridge.Error(err)
	}
	out := &resumable{w: w}
	_, err := print.JSON(out, v, p.Options)
	if errors.Is(err, errs.ErrUnknownField) {
		warn(console.Warning{Format: "unknown fields are left out, since JSON has no place for them; dynpb check lists them"})
		options := p.Options
		options.DiscardUnknown, out.at = true, 0
		_, err = print.JSON(out, v, options)
	}
	return bridge.Error(err)
}

// streamFrom is the size from which a string is not worth holding as JSON.
const streamFrom = 64 << 10

// resumable passes on each byte once, though at may be set back to the start.
type resumable struct {
	w        io.Writer
	at, done int64
}

func (r *resumable) Write(p []byte) (int, error) {
	fresh := p[min(int64(len(p)), r.done-r.at):]
	r.at += int64(len(p))
	r.done = max(r.done, r.at)
	if _, err := r.w.Write(fresh); err != nil {
		return 0, err
	}
	return len(p), nil
}
