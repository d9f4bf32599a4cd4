package edit

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/jq"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/strs"
)

// updater gives a match to jq, and makes a new value of the result. It is safe for concurrent use.
type updater struct {
	reader  *feed.Reader
	program *jq.Program
	// writing is how a match becomes JSON, and reading how that comes back.
	writing, reading []dynamic.Option
	types            *dynamic.Resolver
}

// update serves dynamic.Builder.Update.
func (u *updater) update(match dynamic.Match) (any, error) {
	old := match.Value
	if m := feed.MessageOf(old); m != nil && m.Type().Descriptor().Fields().Len() == 0 && m.Size() > 0 {
		return nil, feed.ValueErrorf("no schema describes this message, so jq cannot be given it. Name one of its fields in the path")
	}
	document, err := old.Encode(dynamic.JSON, u.writing...)
	if err != nil {
		return nil, err
	}
	input, err := jq.Parse(document)
	if err != nil {
		return nil, err
	}
	var results []any
	for result, err := range u.program.Run(input) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
		if len(results) > 1 {
			return nil, feed.ValueErrorf("jq gives several results for one place. For a list, put the expression in [ ]")
		}
	}
	switch {
	case len(results) == 0:
		return dynamic.Remove, nil
	case bytes.Equal(jq.Format(input), jq.Format(results[0])):
		return dynamic.Keep, nil
	case !feed.IsWhole(old) && !feed.IsMessage(old):
		return u.scalar(old, results[0])
	}
	// What jq was given lacks the unknown fields, so that is what its result is compared with.
	given, err := u.parse(old, input)
	if err != nil {
		return nil, err
	}
	changed, err := u.parse(old, results[0])
	if err != nil {
		return nil, err
	}
	return patch(old, given, changed)
}

// parse turns JSON into a message, a list or a map of the same type as like.
func (u *updater) parse(like dynamic.Value, result any) (dynamic.Value, error) {
	if !feed.IsWhole(like) {
		message, err := u.message(feed.TypeOf(like), result)
		if err != nil {
			return dynamic.Value{}, err
		}
		return message.GetField(".")
	}
	field := like.Descriptor()
	holder, err := u.types.TypeOf(field.ContainingMessage())
	if err != nil {
		return dynamic.Value{}, err
	}
	// A list or a map is read as a field of its message, whose JSON may be the list or map itself.
	if name := holder.String(); name != "google.protobuf.Struct" && name != "google.protobuf.ListValue" {
		if result == nil {
			return dynamic.Value{}, errNull()
		}
		result = map[string]any{field.JSONName(): result}
	}
	message, err := u.message(holder, result)
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		e.Path = strings.TrimPrefix(e.Path, string(field.Name()))
	}
	if err != nil {
		return dynamic.Value{}, err
	}
	return message.GetField(field.Number())
}

func errNull() error {
	return feed.ValueErrorf("jq gives null, as it does for a name that is not there. To remove the place, give empty")
}

func (u *updater) message(typ *dynamic.Type, result any) (*dynamic.Message, error) {
	if result == nil && typ.String() != "google.protobuf.Value" {
		return nil, errNull()
	}
	message, err := typ.Decode(dynamic.JSON, jq.Format(result), u.reading...)
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		e.Line, e.Column = 0, 0 // nobody has seen that text
	}
	if err == nil {
		err = checkExact(message, result)
	}
	return message, err
}

// scalar turns JSON into a value for a place that holds one like old.
func (u *updater) scalar(old dynamic.Value, result any) (any, error) {
	kind := old.Kind()
	switch result := result.(type) {
	case nil:
		return nil, errNull()
	case []any, map[string]any:
		return nil, feed.ValueErrorf("expected %s, not %s", feed.TypeName(old), strs.Shorten(string(jq.Format(result)), 60))
	case bool:
		return result, nil
	case string:
		if _, isBase64 := u.reader.Base64Field(old); isBase64 {
			return decodeBase64(result)
		}
		if kind == protoreflect.StringKind {
			return result, nil
		}
		return dynamic.Literal(strs.Quote(result), u.reading...), nil
	case float64:
		if kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind {
			return result, nil
		}
		if isInexact(result) {
			return nil, errInexact(result)
		}
	}
	if kind == protoreflect.StringKind || kind == protoreflect.BytesKind {
		return nil, feed.ValueErrorf("expected %s, not the number %s", feed.TypeName(old), jq.Format(result))
	}
	return dynamic.Literal(string(jq.Format(result))), nil
}

func decodeBase64(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, feed.ValueErrorf("bytes are base64 to jq, and %s is not. For text, end the path with .as(string)", strs.Brief(text))
	}
	return data, nil
}

// isInexact reports whether x is too large for a float64 to tell one integer from the next. jq's
// integers are exact at any size, but a fraction or a rounding function on the way makes a float64.
func isInexact(x float64) bool { return math.Abs(x) > 1<<53 }

func errInexact(x float64) *dynamic.Error {
	return feed.ValueErrorf("jq has computed %.0f in floating point, which is not exact for a 64-bit integer of that size. Use only whole numbers, as in (. - . %% 2) / 2", x)
}

// checkExact refuses a message that has got a 64-bit integer from such a float64 in result.
func checkExact(message *dynamic.Message, result any) error {
	inexact := map[string]float64{}
	gatherInexact(inexact, result)
	if len(inexact) == 0 {
		return nil
	}
	for place := range inspect.Walk(message) {
		v := place.Value()
		if v.Kind() == protoreflect.DoubleKind || v.Kind() == protoreflect.FloatKind || feed.IsWhole(v) || feed.IsMessage(v) {
			continue
		}
		if x, found := inexact[feed.TextOf(v)]; found {
			err := errInexact(x)
			err.Path = place.Path()
			return err
		}
	}
	return nil
}

// gatherInexact adds such numbers by their digits.
func gatherInexact(inexact map[string]float64, result any) {
	switch result := result.(type) {
	case float64:
		if isInexact(result) {
			inexact[strconv.FormatFloat(result, 'f', -1, 64)] = result
		}
	case []any:
		for _, element := range result {
			gatherInexact(inexact, element)
		}
	case map[string]any:
		for _, member := range result {
			gatherInexact(inexact, member)
		}
	}
}
