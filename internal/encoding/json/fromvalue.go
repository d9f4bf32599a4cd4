package json

import (
	stdjson "encoding/json"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file reads Go values that are shaped as JSON. It writes them as JSON text, knowing
// nothing of types, and gives that to the one reader of the mapping.

// ReadValue is ReadDocument for a Go value whose JSON has at most maxSize bytes.
// Its errors have a path, and no line or column.
func ReadValue(t *wire.Table, value any, maxSize int, depth wire.Depth, options encoding.ReadOptions) encoding.Result {
	buffer := valueBuffers.Get().(*[]byte)
	defer valueBuffers.Put(buffer)
	attempt := func(sorted bool) encoding.Result {
		w := valueWriter{out: (*buffer)[:0], maxSize: maxSize, depth: depth, sorted: sorted}
		w.value(value, 0)
		if len(w.out) > maxSize {
			err := errs.New(errs.ErrLimit, "as JSON, the value is over the size limit of %s", strs.Size(maxSize)).Lifted("MaxSize")
			return encoding.Result{Errors: []error{err}}
		}
		const maxReused = 16 << 20
		if cap(w.out) <= maxReused {
			*buffer = w.out
		}
		return read(t, w.out, w.standIns, depth, options)
	}
	result := attempt(false)
	// Go's maps have no order, and the same value must always give the same error.
	if len(result.Errors) > 0 && !errors.Is(result.Errors[0], errs.ErrLimit) {
		result = attempt(true)
	}
	for _, err := range result.Errors {
		if e, ok := errors.AsType[*errs.Error](err); ok {
			e.Line, e.Column = 0, 0
		}
	}
	return result
}

var valueBuffers = sync.Pool{New: func() any { return new([]byte) }}

type valueWriter struct {
	out            []byte
	maxSize        int
	depth          wire.Depth
	sorted, failed bool
	// standIns holds what JSON has no form for, by its offset in out. A []byte and a float64 that
	// is not finite are written as strings, which the reader must not take for text. An error
	// stands where the writing ended, and the reader reports it there with its path.
	standIns map[int]any
}

// standIn returns what the token at Pos stands for, or nil if it is plain JSON.
func (r *reader) standIn() any {
	if r.standIns == nil {
		return nil
	}
	return r.standIns[r.Pos]
}

func (w *valueWriter) noteStandIn(value any) {
	if w.standIns == nil {
		w.standIns = map[int]any{}
	}
	w.standIns[len(w.out)] = value
}

func (w *valueWriter) fail(err *errs.Error) {
	w.noteStandIn(err)
	w.out, w.failed = append(w.out, '?'), true
}

// value writes a value that lies inside so many maps, slices and pointers.
func (w *valueWriter) value(value any, nesting int) {
	if w.failed || len(w.out) > w.maxSize {
		return
	}
	if nesting > encoding.MaxNesting(w.depth) {
		w.fail(w.depth.Exceeded())
		return
	}
	switch x := value.(type) {
	case string:
		w.string(x)
	case float64:
		w.float(x)
	case map[string]any:
		w.object(x, nesting+1)
	case []any:
		w.array(x, nesting+1)
	case bool:
		w.out = strconv.AppendBool(w.out, x)
	case nil:
		w.out = append(w.out, "null"...)
	case stdjson.Number:
		if size, _ := scanNumber(new(encoding.Decimal), strs.UnsafeBytes(string(x))); size == 0 || size < len(x) {
			w.fail(errs.New(errs.ErrValue, "the json.Number %s is not a number", strs.Brief(string(x))))
		}
		w.out = append(w.out, x...)
	case time.Duration:
		w.out = appendDuration(w.out, int64(x/time.Second), int32(x%time.Second))
	case stdjson.Marshaler:
		text, err := stdjson.Marshal(x)
		if err != nil {
			w.fail(errs.New(errs.ErrValue, "%v", err))
		}
		w.out = append(w.out, text...)
	default:
		w.reflected(reflect.ValueOf(value), nesting)
	}
}

func (w *valueWriter) string(s string) {
	if out := appendString(w.out, s); out != nil {
		w.out = out
	} else {
		w.fail(errs.New(errs.ErrValue, "the string %s is not valid UTF-8", strs.Brief(s)))
	}
}

func (w *valueWriter) float(x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		w.noteStandIn(x)
	}
	if size := math.Abs(x); size >= 1<<53 && size < 1<<64 {
		w.out = strconv.AppendFloat(w.out, x, 'f', 0, 64) // an integer field needs every digit
	} else {
		w.out = encoding.AppendFloat(w.out, x, 64, &jsonWords)
	}
}

func (w *valueWriter) object(members map[string]any, nesting int) {
	w.out = append(w.out, '{')
	if w.sorted {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			w.member(name, members[name], nesting)
		}
	} else {
		for name, value := range members {
			w.member(name, value, nesting)
		}
	}
	w.close('}')
}

func (w *valueWriter) member(name string, value any, nesting int) {
	w.string(name)
	w.out = append(w.out, ':')
	w.value(value, nesting)
	w.out = append(w.out, ',')
}

func (w *valueWriter) array(elements []any, nesting int) {
	w.out = append(w.out, '[')
	for _, element := range elements {
		w.value(element, nesting)
		w.out = append(w.out, ',')
	}
	w.close(']')
}

// close puts the bracket in the place of the last comma, if there is one.
func (w *valueWriter) close(bracket byte) {
	if last := len(w.out) - 1; w.out[last] == ',' {
		w.out = w.out[:last]
	}
	w.out = append(w.out, bracket)
}

// reflected writes a value of any other Go type by its kind.
func (w *valueWriter) reflected(x reflect.Value, nesting int) {
	switch kind := x.Kind(); {
	case x.CanInt():
		w.out = strconv.AppendInt(w.out, x.Int(), 10)
	case x.CanUint():
		w.out = strconv.AppendUint(w.out, x.Uint(), 10)
	case x.CanFloat():
		w.float(x.Float())
	case kind == reflect.Bool:
		w.out = strconv.AppendBool(w.out, x.Bool())
	case kind == reflect.String:
		w.string(x.String())
	case kind == reflect.Pointer && x.IsNil():
		w.value(nil, nesting)
	case kind == reflect.Pointer:
		w.value(x.Elem().Interface(), nesting+1)
	case kind == reflect.Slice && x.Type().Elem().Kind() == reflect.Uint8:
		w.noteStandIn(x.Bytes())
		w.out = append(appendBase64(append(w.out, '"'), x.Bytes()), '"')
	case kind == reflect.Slice || kind == reflect.Array:
		elements := make([]any, x.Len())
		for i := range elements {
			elements[i] = x.Index(i).Interface()
		}
		w.array(elements, nesting+1)
	case kind == reflect.Map:
		if members, err := withStringKeys(x); err != nil {
			w.fail(err)
		} else {
			w.object(members, nesting+1)
		}
	default:
		w.fail(errs.New(errs.ErrValue, "a %s is not shaped as JSON. Give a map, a slice or a scalar", x.Type()))
	}
}

// withStringKeys copies a map whose keys are strings, integers or bools, as YAML libraries give.
func withStringKeys(x reflect.Value) (map[string]any, *errs.Error) {
	members := make(map[string]any, x.Len())
	for key, value := range x.Seq2() {
		var name string
		switch key := reflect.ValueOf(key.Interface()); {
		case key.Kind() == reflect.String:
			name = key.String()
		case key.Kind() == reflect.Bool:
			name = strconv.FormatBool(key.Bool())
		case key.CanInt():
			name = strconv.FormatInt(key.Int(), 10)
		case key.CanUint():
			name = strconv.FormatUint(key.Uint(), 10)
		default:
			return nil, errs.New(errs.ErrValue, "the keys of a map must be strings, integers or bools")
		}
		members[name] = value.Interface()
	}
	if len(members) < x.Len() {
		return nil, errs.New(errs.ErrValue, "two keys of the map are the same as text")
	}
	return members, nil
}
