package json

import (
	stdjson "encoding/json"
	"hash/maphash"
	"sync"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/strs"
)

// ToValue returns what encoding/json would make of src, which this package has written.
// Numbers are float64, or json.Number if useNumber is set. Strings share the memory
// of src, so the caller must give that up.
func ToValue(src []byte, useNumber bool) any {
	p := valueParsers.Get().(*valueParser)
	p.Src, p.useNumber = src, useNumber
	value := p.value()
	const maxReused = 1 << 10
	if cap(p.members) <= maxReused && cap(p.elements) <= maxReused {
		clear(p.members[:cap(p.members)])
		clear(p.elements[:cap(p.elements)])
		*p = valueParser{members: p.members, elements: p.elements}
		valueParsers.Put(p)
	}
	return value
}

var valueParsers = sync.Pool{New: func() any { return new(valueParser) }}

// valueParser spends most of its time allocating, so it does as little of that as it can.
type valueParser struct {
	reader
	useNumber bool
	// members and elements are stacks for the open objects and arrays, so
	// that each map and slice is made at its final size.
	members  []valueMember
	elements []any
	// recent holds strings by their hash. To put a string in an interface
	// allocates, and many strings of a message repeat.
	recent [64]any
}

type valueMember struct {
	name  string
	value any
}

var recentSeed = maphash.MakeSeed()

func (p *valueParser) value() any {
	switch p.peek() {
	case '"':
		text := p.keep(p.string())
		slot := &p.recent[maphash.String(recentSeed, text[:min(len(text), 64)])%uint64(len(p.recent))]
		if known, ok := (*slot).(string); !ok || known != text {
			*slot = text
		}
		return *slot
	case '{':
		return p.object()
	case '[':
		return p.array()
	case 't':
		return p.word("true")
	case 'f':
		return !p.word("false")
	case 'n':
		p.word("null")
		return nil
	}
	var d encoding.Decimal
	size, negative := scanNumber(&d, p.Src[p.Pos:])
	p.Pos += size
	switch {
	case p.useNumber:
		return stdjson.Number(strs.UnsafeString(p.Src[p.Pos-size : p.Pos]))
	case negative:
		return -d.Float(64)
	}
	return d.Float(64)
}

func (p *valueParser) object() map[string]any {
	base := len(p.members)
	for more := p.first('}'); more; more = p.more('}') {
		name, _ := p.name()
		member := valueMember{p.keep(name), p.value()}
		p.members = append(p.members, member)
	}
	object := make(map[string]any, len(p.members)-base)
	for _, member := range p.members[base:] {
		object[member.name] = member.value
	}
	p.members = p.members[:base]
	return object
}

func (p *valueParser) array() []any {
	base := len(p.elements)
	for more := p.first(']'); more; more = p.more(']') {
		element := p.value()
		p.elements = append(p.elements, element)
	}
	array := make([]any, len(p.elements)-base)
	copy(array, p.elements[base:])
	p.elements = p.elements[:base]
	return array
}

// keep returns the latest string without a copy. One that had escapes lies in the reader's
// buffer, which the next such string must then not reuse.
func (p *valueParser) keep(text []byte) string {
	p.text = nil
	return strs.UnsafeString(text)
}
