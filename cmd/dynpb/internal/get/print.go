package get

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// printer turns values into text. It is safe for concurrent use.
type printer struct {
	reader  *feed.Reader
	options []dynamic.Option
	// raw gives strings and bytes as they are, and all else without JSON's quotes.
	raw bool
}

// print writes a value of any size.
func (p *printer) print(w io.Writer, v dynamic.Value) error {
	if !p.raw || v.IsWhole() || isObject(v) {
		return p.json(w, v)
	}
	text, _, err := p.bare(v)
	if err == nil {
		_, err = w.Write(strs.UnsafeBytes(text))
	}
	return err
}

// isObject reports whether v is a message whose JSON is an object of its fields.
func isObject(v dynamic.Value) bool {
	return v.IsMessage() && !strs.HasOwnJSON(v.Message().Type().Descriptor())
}

// isNumeric reports whether v is a number or a time, even if JSON has it in quotes.
func isNumeric(v dynamic.Value) bool {
	switch name, isWellKnown := strings.CutPrefix(v.Message().Type().String(), "google.protobuf."); name {
	case "Timestamp", "Duration", "DoubleValue", "FloatValue", "Int32Value", "Int64Value", "UInt32Value", "UInt64Value":
		return isWellKnown
	}
	return v.Kind() == protoreflect.FloatKind || v.Kind() == protoreflect.DoubleKind
}

// bare returns v as JSON, but a JSON string without its quotes and escapes.
func (p *printer) bare(v dynamic.Value) (text string, wasString bool, err error) {
	if v.Kind() == protoreflect.StringKind && !v.IsWhole() || p.raw && p.isBase64(v) {
		text, err = dynamic.As[string](v)
		return text, true, err
	}
	switch v.Kind() {
	case protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Sint32Kind, protoreflect.Sint64Kind, protoreflect.Uint32Kind:
		if n, err := dynamic.As[int64](v); err == nil && !v.IsWhole() {
			return strconv.FormatInt(n, 10), false, nil
		}
	}
	var out []byte
	if p.isUntyped(v) {
		var buffer bytes.Buffer
		err = p.json(&buffer, v)
		out = buffer.Bytes()
	} else {
		out, err = v.Encode(dynamic.JSON, p.options...)
	}
	if err != nil || out[0] != '"' {
		return strs.UnsafeString(out), false, err
	}
	var unquoted string
	err = json.Unmarshal(out, &unquoted)
	return unquoted, true, err
}

func (p *printer) isBase64(v dynamic.Value) bool {
	return v.Kind() == protoreflect.BytesKind && !v.IsWhole() && p.reader.IsBase64(v)
}

// isUntyped reports whether v is a message that no schema describes.
func (p *printer) isUntyped(v dynamic.Value) bool {
	return v.IsMessage() && p.reader.IsUntyped(v.Message().Type())
}

func (p *printer) json(w io.Writer, v dynamic.Value) error {
	if p.isUntyped(v) {
		return v.Message().EncodeByNumber(w, p.options...)
	}
	return v.EncodeTo(w, dynamic.JSON, p.options...)
}
