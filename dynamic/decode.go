package dynamic

import (
	"bytes"
	"errors"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/encoding/layout"
	"github.com/dynpb/dynpb/internal/encoding/text"
	"github.com/dynpb/dynpb/internal/errs"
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
	s := sumOptions(options)
	if err := s.checkLimits(format, len(data)); err != nil {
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
	if err != nil && s.has(salvage) && !errors.Is(err, ErrRequired) {
		m = salvaged(t.table(), data, s)
	}
	return m, failed("Decode", t.table().Conceal(err))
}

// salvaged returns what comes before the damage in data. It is not checked again,
// since its strings may hold any bytes.
func salvaged(t *wire.Table, data []byte, s settings) *Message {
	s.flags |= allowPartial
	m, _ := decoded(t, s.own(t, wire.Salvage(t, data, s.top())), false, &s)
	return m
}

func decodeBinary(t *wire.Table, data []byte, s *settings) (*Message, error) {
	complete, err := t.Check(data, s.top())
	if err != nil {
		return nil, err
	}
	return decoded(t, s.own(t, data), complete, s)
}

// own returns the bytes that a message keeps of checked input.
func (s *settings) own(t *wire.Table, data []byte) []byte {
	if s.has(discardUnknown) {
		data = t.WithoutUnknown(data, s.top())
	}
	if !s.has(lend) {
		data = bytes.Clone(data)
	}
	return data
}

// decoded returns checked bytes as a message, unless they lack required fields.
func decoded(t *wire.Table, data []byte, complete bool, s *settings) (*Message, error) {
	m := messageOf(tree.Root(t, data, s.top()))
	if complete {
		m.value().Complete()
	} else if !s.has(allowPartial) {
		if e, missing := errors.AsType[*errs.Error](m.value().RequiredError()); missing {
			return nil, e.Lifted("AllowPartial")
		}
	}
	return m, nil
}

type documentReader func(*wire.Table, []byte, wire.Depth, encoding.ReadOptions) encoding.Result

func decodeDocument(op string, t *wire.Table, read documentReader, src []byte, s *settings) (*Message, error) {
	result := readDocument(t, read, src, s)
	var m *Message
	if result.OK {
		var missing error
		m, missing = decoded(t, result.Data, result.Complete, s)
		if missing != nil {
			result.Errors = append(result.Errors, missing)
		}
		if missing != nil && s.has(allErrors) && !s.has(keepLayout) {
			m = messageOf(tree.Root(t, result.Data, s.top()))
		}
	}
	if m != nil && result.Document != nil {
		m.history().Origins = &layout.Origins{Document: result.Document}
	}
	for i, err := range result.Errors {
		result.Errors[i] = failed(op, t.Conceal(err))
	}
	if len(result.Errors) > 0 && !s.has(allErrors) {
		return nil, result.Errors[0]
	}
	return m, errors.Join(result.Errors...)
}

func readDocument(t *wire.Table, read documentReader, src []byte, s *settings) encoding.Result {
	options := s.reading()
	if !options.KeepLayout {
		return read(t, src, s.top(), options)
	}
	if !s.has(lend) {
		src = bytes.Clone(src)
	}
	if !options.DiscardUnknown {
		return read(t, src, s.top(), options)
	}
	// To discard is an edit like any other, if all that is unknown could be kept.
	keeping := options
	keeping.DiscardUnknown, keeping.AllErrors = false, false
	if result := read(t, src, s.top(), keeping); result.OK {
		result.Data = encoding.WithoutUnknown(t, result.Data, s.top())
		return result
	}
	options.KeepLayout = false
	return read(t, src, s.top(), options)
}

// top returns the depth of a decoded message.
func (s *settings) top() wire.Depth { return wire.Depth{Limit: int16(s.depth)} }

func (s *settings) checkLimits(format Format, size int) error {
	if err := s.only(decodeOptions, "decoding"); err != nil {
		return err
	}
	if s.depth < 0 || s.depth > wire.MaxDepth {
		return errs.New(ErrValue, "MaxDepth is from 0 to %d, not %d", wire.MaxDepth, s.depth)
	}
	limit := s.size
	switch {
	case s.has(maxSize):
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
