package yaml

import (
	"encoding/json"
	"math/bits"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/dynpb/dynpb/dynamic"
)

// This file learns which old element each element of an edited list is. KeepLayout follows the
// elements through the edits, but shows that only in the text that it keeps. So the document's
// JSON has a label of blanks at the end of each element's line, which stays with the element.

// inserted is the origin of an element that the document does not have.
const inserted = -1

// labelDigits are the 0 and 1 of a label, which is the element's index plus one in binary.
const labelDigits = " \t"

func appendLabel(out []byte, index int) []byte {
	for bit := bits.Len(uint(index+1)) - 1; bit >= 0; bit-- {
		out = append(out, labelDigits[(index+1)>>bit&1])
	}
	return out
}

// labelsOf returns the index that each element of a list from parseJSON is labelled with, or inserted.
func labelsOf(list *goyaml.Node) []int {
	labels := make([]int, len(list.Content))
	tokens := tokensOf([]byte(list.Value))
	_, _ = tokens.Token() // the text has been parsed before
	var element json.RawMessage
	for i := range labels {
		_ = tokens.Decode(&element)
		rest := strings.TrimPrefix(list.Value[tokens.InputOffset():], ",")
		after := strings.TrimLeft(rest, labelDigits)
		number := 0
		if strings.HasPrefix(after, "\n") {
			for _, digit := range rest[:len(rest)-len(after)] {
				number = 2*number + strings.IndexRune(labelDigits, digit)
			}
		}
		labels[i] = number - 1
	}
	return labels
}

// followedLists has the lists of an edited message's JSON whose labels are their elements' origins.
// Any other list was set as a whole, and there KeepLayout has handed the labels out by value and position.
type followedLists map[*goyaml.Node]bool

// findFollowed tells the two kinds of list apart by a trial edit, which inserts a copy before each
// element. In a list that is followed, the copies are new. In any other, a copy takes the label,
// since it comes first. after is the JSON of edited.
func findFollowed(edited *dynamic.Message, after *goyaml.Node, encoding []dynamic.Option) (followedLists, error) {
	b := edited.ToBuilder()
	insertCopies(b, edited)
	doubled, err := b.BuildPartial()
	if err != nil {
		return nil, err
	}
	text, err := doubled.Encode(dynamic.JSON, encoding...)
	if err != nil {
		return nil, err
	}
	trial, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	followed := followedLists{}
	followed.add(after, trial)
	return followed, nil
}

// insertCopies doubles each element of each list in b, which holds m.
func insertCopies(b *dynamic.Builder, m *dynamic.Message) {
	if payload, ok := payloadPath(m); ok {
		if value, err := m.GetField(payload); err == nil { // or else it has been left unread
			insertCopies(b.FieldBuilder(payload), value.Message())
		}
		return
	}
	for field, value := range m.Fields() {
		if value.IsMessage() {
			insertCopies(b.FieldBuilder(field), value.Message())
		}
		index := 0
		for key, element := range value.All() {
			at := key.Interface()
			if value.IsList() {
				b.InsertRepeatedField(field, index, element)
				at, index = index+1, index+2
			}
			if element.IsMessage() {
				insertCopies(b.FieldBuilder(dynamic.At(field, at)), element.Message())
			}
		}
	}
}

// payloadPath returns the path that opens m, if m is an Any.
func payloadPath(m *dynamic.Message) (path string, isAny bool) {
	if m.Type().Descriptor().FullName() != "google.protobuf.Any" {
		return "", false
	}
	url, _ := dynamic.Get[string](m, "type_url")
	return "as(" + url[strings.LastIndexByte(url, '/')+1:] + ")", true
}

// add compares a value with the same value after the trial edit.
func (f followedLists) add(after, trial *goyaml.Node) {
	switch {
	case trial == nil || trial.Kind != after.Kind || same(after, trial):
	case after.Kind == goyaml.MappingNode:
		inTrial := byName(trial)
		for name, value := range byName(after) {
			f.add(value, inTrial[name])
		}
	case len(trial.Content) == 2*len(after.Content):
		labels := labelsOf(trial)
		for i := range after.Content {
			if labels[2*i] != inserted {
				return
			}
		}
		f[after] = true
		for i, element := range after.Content {
			f.add(element, trial.Content[2*i+1])
		}
	}
}
