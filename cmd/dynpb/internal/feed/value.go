package feed

import (
	"bytes"
	"cmp"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file answers the command's questions about the type of a value.

// ValueErrorf returns an error like the library's own for a value that does not suit its place.
func ValueErrorf(format string, args ...any) *dynamic.Error {
	return &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrValue, format, args...)}
}

// IsBase64 reports whether v's field holds bytes, bare or in a BytesValue,
// which --hex does not name. A map's value goes by the map's name.
func (r *Reader) IsBase64(v dynamic.Value) bool {
	field := v.Descriptor()
	if field == nil || len(r.Hex) == 0 && v.Kind() == protoreflect.BytesKind {
		return v.Kind() == protoreflect.BytesKind
	}
	if v.Kind() != protoreflect.BytesKind && (field.Message() == nil || field.Message().FullName() != "google.protobuf.BytesValue") {
		return false
	}
	if entry := field.ContainingMessage(); entry.IsMapEntry() {
		fields := entry.Parent().(protoreflect.MessageDescriptor).Fields()
		for i := range fields.Len() {
			if fields.Get(i).Message() == entry {
				field = fields.Get(i)
			}
		}
	}
	return !strs.NamesField(r.Hex, field)
}

// IsUntyped reports whether typ stands for a message that no schema describes, which has only fields by number.
func (r *Reader) IsUntyped(typ *dynamic.Type) bool {
	return typ.String() == "google.protobuf.Empty" && !r.Schema.HasSource()
}

// HoldsSecret reports whether v is a secret, lies in one or has one. It encodes a message that may.
func HoldsSecret(v dynamic.Value) bool {
	if typ := v.Message().Type(); !v.IsWhole() && !typ.CanHoldSecret() {
		return v.IsSecret()
	}
	plain, err := v.Encode(dynamic.Text, dynamic.DiscardUnknown())
	masked, maskErr := v.Encode(dynamic.Text, dynamic.DiscardUnknown(), dynamic.Redact())
	return err != nil || maskErr != nil || !bytes.Equal(plain, masked)
}

// IsPublicIn reports whether m has the place that another schema calls path, and does not have it as secret.
func IsPublicIn(m *dynamic.Message, path string) bool {
	v, err := m.GetField(cmp.Or(path, "."))
	return err == nil && !v.IsSecret()
}
