package dynamic

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// EncodeByNumber writes the message's unknown fields as a JSON object, with field numbers for
// names. To see data that has no schema, decode it as google.protobuf.Empty and call this.
//
// Each value is what a path gives for that number. A number that occurs more than once is an
// array. The options are those for [JSON].
func (m *Message) EncodeByNumber(w io.Writer, options ...Option) error {
	if _, err := m.current(); err != nil || errs.IsNil(w) {
		return failed("EncodeByNumber", cmp.Or[error](err, errNil("Writer")))
	}
	counts := map[protowire.Number]int{}
	for rest := m.UnknownFields(); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return failed("EncodeByNumber", errs.New(ErrMalformed, "%v", protowire.ParseError(size)))
		}
		counts[number]++
		rest = rest[size:]
	}
	// The last write reports a writer that has failed.
	fmt.Fprint(w, "{")
	for i, number := range slices.Sorted(maps.Keys(counts)) {
		opening, closing := "", ""
		if counts[number] > 1 {
			opening, closing = "[", "]"
		}
		fmt.Fprintf(w, `%s"%d":`, ","[:min(i, 1)], number)
		for match, err := range m.Select(fmt.Sprintf("%d[*]", number)) {
			if err == nil {
				fmt.Fprint(w, opening)
				err = match.Value.encodeByNumber(w, options)
			}
			if err != nil {
				return err
			}
			opening = ","
		}
		fmt.Fprint(w, closing)
	}
	_, err := fmt.Fprint(w, "}")
	return failed("EncodeByNumber", err)
}

func (v Value) encodeByNumber(w io.Writer, options []Option) error {
	if v.Kind() != protoreflect.MessageKind && v.Kind() != protoreflect.GroupKind {
		return v.EncodeTo(w, JSON, options...)
	}
	inner, err := As[*Message](v)
	if err != nil {
		return err
	}
	return inner.EncodeByNumber(w, options...)
}
