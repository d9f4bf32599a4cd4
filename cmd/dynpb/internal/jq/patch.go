package jq

import (
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file carries what jq has changed over to the value that the file holds. Each function takes
// that as old, what jq was given of it as given, and jq's result. Only what differs is written, so
// all else keeps its bytes.

// patcher is the work on one match.
type patcher struct {
	*Updater
	conversion
	// madeAnew is whether the result has a message that is none of the origins.
	madeAnew bool
}

// patch returns dynamic.Keep, or the value to set in the place of old.
func (p *patcher) patch(old dynamic.Value, given, result any) (any, error) {
	switch {
	case given != nil && same(given, result):
		p.keep(result)
		return dynamic.Keep, nil
	case result == nil && old.Message().Type().String() != "google.protobuf.Value":
		return nil, errNull()
	case old.IsList():
		return p.list(old, given, result)
	case old.IsMap():
		return p.entries(old, given, result)
	case old.IsMessage():
		return p.patchMessage(old.Message(), given, result)
	}
	return p.scalar(old, result)
}

func errNull() error {
	return &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrNotFound, "jq gives null, as it does for a name that is not there. To remove the place, give empty, or use del( )")}
}

func errNotA(what string, result any) error {
	return feed.ValueErrorf("expected %s, not %s", what, strs.Shorten(string(Format(unmarked(result))), 60))
}

func (p *patcher) patchMessage(old *dynamic.Message, given, result any) (*dynamic.Message, error) {
	typ := old.Type()
	if p.origins != nil {
		o := p.originOf(result)
		if o != nil && o.message.Type() == typ {
			old, given, o.kept = o.message, o.given, true
		} else {
			old, given = typ.Default(), nil
			p.madeAnew = p.madeAnew || !strs.HasOwnJSON(typ.Descriptor()) || isAny(typ)
		}
	}
	object, isObject := result.(map[string]any)
	before, _ := given.(map[string]any)
	if url, ok := object[typeKey].(string); ok && isAny(typ) {
		if step := stepInto(typ, url); step != "" {
			return p.patchAny(old, url, step, before, object)
		}
	}
	switch {
	case strs.HasOwnJSON(typ.Descriptor()):
		return p.wellKnown(typ, unmarked(result))
	case !isObject:
		return nil, errNotA(typ.String(), result)
	}
	return p.patchFields(old, before, object)
}

// patchAny returns an Any with the given URL. step leads to its payload.
func (p *patcher) patchAny(old *dynamic.Message, url, step string, given, result map[string]any) (_ *dynamic.Message, err error) {
	if oldURL, oldStep := payloadOf(old); oldURL != url {
		if oldStep != step {
			old, given, p.madeAnew = old.Type().Default(), nil, true
			if o := p.originOf(result); o != nil {
				o.kept = false // its unknown fields mean nothing in another type
			}
		}
		if old, err = old.ToBuilder().SetField("type_url", url).BuildPartial(); err != nil {
			return nil, err
		}
	}
	payload, err := old.GetField(step)
	if err != nil {
		return nil, err
	}
	members := maps.Clone(result)
	delete(members, typeKey)
	delete(members, markKey)
	var patched any
	switch value, hasValue := members[valueKey]; {
	case !strs.HasOwnJSON(payload.Message().Type().Descriptor()):
		patched, err = p.patchFields(payload.Message(), given, members)
	case hasValue && len(members) == 1:
		patched, err = p.element(dynamic.Value{}, payload, given[valueKey], value)
	default:
		err = errNotA(`an object with only "@type" and "value"`, result)
	}
	if err != nil {
		return nil, within(err, errs.Name(step, nil))
	}
	return old.ToBuilder().SetField(step, patched).BuildPartial()
}

// wellKnown reads a message that has a JSON form of its own.
func (p *patcher) wellKnown(typ *dynamic.Type, result any) (*dynamic.Message, error) {
	if strs.IsWrapper(typ.Descriptor()) && typ.Descriptor().Name() != "BytesValue" {
		like, _ := typ.Default().GetField("value") // a wrapper has it
		value, err := p.scalar(like, result)
		if err != nil {
			return nil, err
		}
		return typ.NewBuilder().SetField("value", value).Build()
	}
	if hasLeaf(result, isNotFinite) {
		return nil, feed.ValueErrorf("%v has no place for NaN or infinity", typ)
	}
	message, err := typ.Decode(dynamic.JSON, Format(result), p.Reading...)
	if e, ok := errors.AsType[*dynamic.Error](err); ok {
		// Nobody has seen that text, so a place in it would not help.
		_, why := console.Cause(e)
		return nil, within(feed.ValueErrorf("%v", why), errs.PlaceOf(e)...)
	}
	return message, err
}

func (p *patcher) patchFields(old *dynamic.Message, given, result map[string]any) (*dynamic.Message, error) {
	b := old.ToBuilder()
	for key := range given {
		if _, kept := result[key]; !kept && key != markKey && key != typeKey {
			field, _ := p.fieldOf(old.Type(), key) // it was given
			b.ClearField(field)
		}
	}
	var chosen []protoreflect.OneofDescriptor
	keys := slices.AppendSeq(make([]string, 0, 8), maps.Keys(result))
	slices.Sort(keys)
	for _, key := range keys {
		if key == markKey {
			continue
		}
		field, err := p.fieldOf(old.Type(), key)
		if err != nil {
			return nil, err
		}
		if usual := keyOf(field, p.ProtoNames); usual != key && result[usual] != nil && !same(given[usual], result[usual]) {
			return nil, feed.ValueErrorf("the field %s is given twice", field.Name())
		}
		was, had := given[key]
		if had && same(was, result[key]) {
			p.keep(was)
		} else if result[key] == nil && !had && field.HasPresence() && !isJSONValue(field) {
			continue // null is how jq sees what is unset
		} else if err := p.patchField(b, old, field, was, result[key]); err != nil {
			return nil, err
		}
		if oneof := field.ContainingOneof(); oneof != nil {
			if slices.Contains(chosen, oneof) {
				return nil, feed.ValueErrorf("jq's result has two members of the oneof %s. Remove one with del( )", oneof.Name())
			}
			chosen = append(chosen, oneof)
		}
	}
	return b.BuildPartial()
}

func isJSONValue(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().FullName() == "google.protobuf.Value"
}

func (p *patcher) patchField(b *dynamic.Builder, old *dynamic.Message, field protoreflect.FieldDescriptor, given, result any) error {
	v, err := old.GetField(field)
	if err != nil {
		return err
	}
	value, err := p.patch(v, given, result)
	if err != nil {
		return within(err, errs.Name(string(field.Name()), nil))
	}
	return b.SetField(field, value).Err()
}

// fieldOf finds a field by either of its names, as JSON allows, or an extension by its name in brackets.
func (p *patcher) fieldOf(typ *dynamic.Type, key string) (protoreflect.FieldDescriptor, error) {
	all, err := p.fields(typ)
	if err != nil {
		return nil, err
	}
	if field := all.byKey[key]; field != nil {
		return field, nil
	}
	declared := typ.Descriptor().Fields()
	if field := cmp.Or(declared.ByTextName(key), declared.ByJSONName(key)); field != nil {
		return field, nil
	}
	if strings.HasPrefix(key, "[") {
		if extension, err := p.types.FindExtensionByName(protoreflect.FullName(strings.Trim(key, "[]"))); err == nil {
			return extension.TypeDescriptor(), nil
		}
	}
	names := slices.Sorted(maps.Keys(all.byKey))
	return nil, feed.ValueErrorf("%v has no field %s%s", typ, strs.Brief(key), strs.DidYouMean(key, names))
}

// element returns the value for a list or a map that jq has made of old, which is not valid for a new element.
func (p *patcher) element(whole, old dynamic.Value, given, result any) (any, error) {
	if old.IsValid() {
		value, err := p.patch(old, given, result)
		if _, kept := value.(dynamic.Outcome); kept {
			return old, nil
		}
		return value, err
	}
	field := whole.Descriptor()
	if field != nil && field.IsMap() {
		field = field.MapValue()
	}
	if result == nil && (field == nil || !isJSONValue(field)) {
		return nil, errNull()
	}
	if field == nil || field.Message() == nil {
		return p.scalar(whole, result)
	}
	typ, err := p.types.TypeOf(field.Message())
	if err != nil {
		return nil, err
	}
	return p.patchMessage(typ.Default(), nil, result)
}

func (p *patcher) list(old dynamic.Value, given, result any) ([]any, error) {
	results, ok := result.([]any)
	if !ok {
		return nil, errNotA("a list", result)
	}
	var olds []dynamic.Value
	for _, element := range old.All() {
		olds = append(olds, element)
	}
	// An object that jq has left alone is the very one that it was given, wherever it now is.
	givens, _ := given.([]any)
	untouched := map[uintptr]int{}
	for i, element := range givens {
		if object, ok := element.(map[string]any); ok {
			untouched[reflect.ValueOf(object).Pointer()] = i
		}
	}
	list := make([]any, len(results))
	for j, element := range results {
		i, paired := j, len(results) == len(givens)
		if object, ok := element.(map[string]any); ok {
			if at, found := untouched[reflect.ValueOf(object).Pointer()]; found {
				i, paired = at, true
			}
		}
		var err error
		if paired {
			list[j], err = p.element(old, olds[i], givens[i], element)
		} else {
			list[j], err = p.element(old, dynamic.Value{}, nil, element)
		}
		if err != nil {
			return nil, within(err, errs.Index(j))
		}
	}
	return list, nil
}

func (p *patcher) entries(old dynamic.Value, given, result any) (map[any]any, error) {
	results, ok := result.(map[string]any)
	if !ok {
		return nil, errNotA("a map", result)
	}
	olds := map[string]dynamic.Value{}
	for key, value := range old.All() {
		olds[keyText(key)] = value
	}
	givens, _ := given.(map[string]any)
	entries := make(map[any]any, len(results))
	for _, text := range slices.Sorted(maps.Keys(results)) {
		if text == markKey {
			continue
		}
		key, err := parseKey(old.Descriptor().MapKey().Kind(), text)
		if err != nil {
			return nil, errNotA("a key of type "+old.Descriptor().MapKey().Kind().String(), text)
		}
		if _, isTaken := entries[key]; isTaken {
			err = feed.ValueErrorf("the key is given twice")
		} else {
			entries[key], err = p.element(old, olds[text], givens[text], results[text])
		}
		if err != nil {
			if _, isString := key.(string); isString {
				text = strs.Quote(text)
			}
			return nil, within(err, errs.Key(text))
		}
	}
	return entries, nil
}

// parseKey is the inverse of keyText.
func parseKey(kind protoreflect.Kind, text string) (any, error) {
	switch kind {
	case protoreflect.StringKind:
		return text, nil
	case protoreflect.BoolKind:
		return strconv.ParseBool(text)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return strconv.ParseUint(text, 10, 64)
	}
	return strconv.ParseInt(text, 10, 64)
}

// scalar turns a result into a value for a place that holds one like v, or a list or a map of such.
func (p *patcher) scalar(v dynamic.Value, result any) (any, error) {
	kind := v.Kind()
	isText := kind == protoreflect.StringKind || kind == protoreflect.BytesKind
	isFloat, isUndeclared := kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind, v.Descriptor() == nil
	switch result := result.(type) {
	case []any, map[string]any:
		return nil, errNotA(kind.String(), result)
	case bool:
		return result, nil
	case int:
		if !isText && !isFloat && kind != protoreflect.EnumKind && kind != protoreflect.BoolKind && !isUndeclared {
			return result, nil
		}
	case string:
		if kind == protoreflect.StringKind {
			return result, nil
		}
		if p.reader.IsBase64(v) {
			return decodeBase64(result)
		}
		return dynamic.Literal(result, p.Literals...), nil
	case float64:
		if kind == protoreflect.FloatKind && math.IsNaN(result) {
			return narrowNaN(result), nil
		}
		if isFloat {
			return result, nil
		}
		// jq's integers are exact at any size, but a fraction on the way makes a float64.
		if !isFinite(result) {
			return nil, feed.ValueErrorf("expected %v, not %v", kind, result)
		} else if !isText && (p.hasLarge || math.Abs(result) > maxExact) {
			return nil, errInexact(result)
		}
	}
	if isText {
		return nil, feed.ValueErrorf("expected %v, not the number %s", kind, Format(result))
	}
	return dynamic.Literal(string(Format(result))), nil
}

func decodeBase64(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, feed.ValueErrorf("bytes are base64 to jq, and %s is not. For text, end the path with .as(string)", strs.Brief(text))
	}
	return data, nil
}
