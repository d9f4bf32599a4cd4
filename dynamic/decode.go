package dynamic

import (
	"bytes"
	"errors"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/option"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// Decode reads one message. It checks all of data, so no later read fails on
// it, except that a payload inside an Any or bytes is checked when it is opened.
// It keeps a copy of data, unless [Lend] is given.
//
// Missing required fields are an error, unless [AllowPartial] is given.
// [DiscardUnknown], [MaxDepth] and [MaxSize] apply too, as does [Salvage] to binary,
// and [AllErrors], [KeepLayout], [SkipReserved], [AllowRounding], [LooseEnums], [Hex] and [AllowUnresolved] to documents.
func (t *Type) Decode(format Format, data []byte, options ...Option) (*Message, error) {
	if t.table() == nil {
		return nil, failed("Decode", errNil("Type"))
	}
	s := option.Sum(options)
	if err := checkLimits(&s, format, len(data)); err != nil {
		return nil, failed("Decode", err)
	}
	switch format {
	case Binary:
	case JSON:
		return decodeDocument("Decode", t.table(), json.ReadDocument, data, &s)
	case Text:
		return decodeDocument("Decode", t.table(), text.ReadDocument, data, &s)
	default:
		return nil, failed("Decode", errFormat(format))
	}
	m, err := decodeBinary(t.table(), data, &s)
	if err != nil && s.Has(option.Salvage) && !errors.Is(err, ErrRequired) {
		m = salvaged(t.table(), data, s)
	}
	return m, failed("Decode", err)
}

// salvaged returns what comes before the damage in data. It is not checked again,
// since its strings may hold any bytes.
func salvaged(t *wire.Table, data []byte, s option.Settings) *Message {
	s.Flags |= option.AllowPartial
	m, _ := decoded(t, own(&s, t, wire.Salvage(t, data, s.Top())), false, &s)
	return m
}

func decodeBinary(t *wire.Table, data []byte, s *option.Settings) (*Message, error) {
	complete, err := t.Check(data, s.Top())
	if err == nil && s.Has(option.DiscardUnknown) {
		err = new(tree.Root(t, data, s.Top())).CheckPayloadTypes()
	}
	if err != nil {
		return nil, err
	}
	return decoded(t, own(s, t, data), complete, s)
}

// own returns the bytes that a message keeps of checked input.
func own(s *option.Settings, t *wire.Table, data []byte) []byte {
	if s.Has(option.DiscardUnknown) {
		data = t.WithoutUnknown(data, s.Top())
	}
	if !s.Has(option.Lend) {
		data = bytes.Clone(data)
	}
	return data
}

// decoded returns checked bytes as a message, unless they lack required fields.
func decoded(t *wire.Table, data []byte, complete bool, s *option.Settings) (*Message, error) {
	m := messageOf(tree.Root(t, data, s.Top()))
	if complete {
		m.value().Complete()
	} else if !s.Has(option.AllowPartial) {
		if e, missing := errors.AsType[*errs.Error](m.value().RequiredError()); missing {
			return nil, e.Lifted("AllowPartial")
		}
	}
	return m, nil
}

type documentReader func(*wire.Table, []byte, wire.Depth, encoding.ReadOptions) encoding.Result

func decodeDocument(op string, t *wire.Table, read documentReader, src []byte, s *option.Settings) (*Message, error) {
	result := readDocument(t, read, src, s)
	var m *Message
	if result.OK {
		var missing error
		m, missing = decoded(t, result.Data, result.Complete, s)
		if missing != nil {
			result.Errors = append(result.Errors, missing)
		}
		if missing != nil && s.Has(option.AllErrors) && !s.Has(option.KeepLayout) {
			m = messageOf(tree.Root(t, result.Data, s.Top()))
		}
	}
	if m != nil && result.Document != nil {
		m.history().Origins = &layout.Origins{Document: result.Document}
	}
	for i, err := range result.Errors {
		result.Errors[i] = failed(op, err)
	}
	if len(result.Errors) > 0 && !s.Has(option.AllErrors) {
		return nil, result.Errors[0]
	}
	return m, errors.Join(result.Errors...)
}

func readDocument(t *wire.Table, read documentReader, src []byte, s *option.Settings) encoding.Result {
	options := s.Reading()
	if !options.KeepLayout {
		return read(t, src, s.Top(), options)
	}
	if !s.Has(option.Lend) {
		src = bytes.Clone(src)
	}
	if !options.DiscardUnknown {
		return read(t, src, s.Top(), options)
	}
	// To discard is an edit like any other, if all that is unknown could be kept.
	keeping := options
	keeping.DiscardUnknown, keeping.AllErrors = false, false
	if result := read(t, src, s.Top(), keeping); result.OK {
		var err error
		if result.Data, err = encoding.WithoutUnknown(t, result.Data, s.Top()); err != nil {
			return encoding.Result{Errors: []error{err}}
		}
		return result
	}
	options.KeepLayout = false
	return read(t, src, s.Top(), options)
}

func checkLimits(s *option.Settings, format Format, size int) error {
	if err := s.Only(option.OfDecode, "decoding"); err != nil {
		return err
	}
	if s.Depth < 0 || s.Depth > wire.MaxDepth {
		return errs.New(ErrValue, "MaxDepth is from 0 to %d, not %d", wire.MaxDepth, s.Depth)
	}
	limit := s.Size
	switch {
	case s.Has(option.MaxSize):
	case format == Binary:
		return nil
	default:
		limit = encoding.MaxSize
	}
	if size > limit {
		const mib = 1 << 20
		amount, unit := limit, "bytes"
		if limit > 0 && limit%mib == 0 {
			amount, unit = limit/mib, "MiB"
		}
		return errs.New(ErrLimit, "%d bytes is over the size limit of %d %s", size, amount, unit).Lifted("MaxSize")
	}
	return nil
}
