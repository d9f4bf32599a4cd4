package parse

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// site is a name or a value in a document, and what the schema makes of it.
type site struct {
	start, end int
	// text is the token, without quotes.
	text   string
	isName bool
	// table is the message around the token, and field is what it names or is a
	// value of. Either is nil if the schema does not say.
	table *wire.Table
	field *wire.Field
}

// outline follows a document along the schema. It is tolerant, and is used only
// to tell where a token belongs, never to read a value.
type outline struct {
	lexer
	json  bool
	room  int
	steps []string
	// visit returns false to stop, which leaves steps as they are.
	visit func(site) bool
}

func (d *document) outline(visit func(site) bool) *outline {
	o := &outline{lexer: lexer{src: d.src}, json: d.json, room: 2 * d.parserLimit(), visit: visit}
	if d.json {
		o.value(nil, d.table.Self, false)
	} else {
		o.message(d.table)
	}
	return o
}

func (o *outline) path() string {
	return strings.ReplaceAll(strings.Join(slices.DeleteFunc(o.steps, func(s string) bool { return s == "" }), "."), ".[", "[")
}

// under walks what lies below a step.
func (o *outline) under(step string, walk func() bool) bool {
	o.steps = append(o.steps, step)
	if len(o.steps) > o.room || !walk() {
		return false
	}
	o.steps = o.steps[:len(o.steps)-1]
	return true
}

func unquote(token string) string {
	if !isString(token) {
		return token
	}
	var text string
	if !strings.Contains(token, `\`) || json.Unmarshal([]byte(token), &text) != nil {
		return strings.Trim(token, token[:1])
	}
	return text
}

// name returns the next name in a message, or false at the message's end.
func (o *outline) name() (site, bool) {
	for {
		token := o.next()
		at := site{start: o.start, text: unquote(token), isName: true}
		switch {
		case token == "" || token == "}" || token == ">":
			return at, false
		case token == "," || token == ";" || !o.json && isString(token):
			continue
		case token == "[":
			for token != "]" && token != "" {
				token = o.next()
				at.text += token
				if len(at.text) > 4096 {
					break
				}
			}
		}
		if at.end = o.end; o.peek() == ":" {
			o.next()
		}
		return at, true
	}
}

func (o *outline) message(t *wire.Table) bool {
	if !o.json || t == nil || t.WellKnown == wire.Ordinary {
		return o.members(t)
	}
	if t = o.payloadType(t); t != nil {
		return o.under(t.Self.Name, func() bool { return o.members(t) })
	}
	return o.members(nil)
}

func (o *outline) members(t *wire.Table) bool {
	for {
		at, ok := o.name()
		if !ok {
			return true
		}
		if at.table, at.field = t, o.field(t, at.text); !o.visit(at) {
			return false
		}
		step := ""
		if at.field != nil {
			step = at.field.Name
		}
		if !o.under(step, func() bool { return o.value(t, at.field, true) }) {
			return false
		}
	}
}

func (o *outline) field(t *wire.Table, name string) *wire.Field {
	if t == nil {
		return nil
	}
	if inner, ok := strings.CutPrefix(name, "["); ok && t.WellKnown == wire.Any {
		if payload, _ := t.Schema.ByURL(strings.TrimSuffix(inner, "]")); payload != nil {
			return payload.Self
		}
	}
	if f := t.Named(name); f != nil && (!o.json || t.WellKnown == wire.Ordinary) {
		return f
	}
	if o.json && t.WellKnown != wire.Ordinary && name == "value" {
		return &wire.Field{Message: t}
	}
	if i := slices.IndexFunc(t.Fields, func(f *wire.Field) bool { return f.TextName == name }); i >= 0 {
		return t.Fields[i]
	}
	return nil
}

// payloadType looks ahead for the "@type" of an Any in JSON.
func (o *outline) payloadType(t *wire.Table) *wire.Table {
	look := o.lexer
	for open := 0; open >= 0 && t.WellKnown == wire.Any; {
		switch look.next() {
		case "":
			return nil
		case "{", "[":
			open++
		case "}", "]":
			open--
		case `"@type"`:
			if open == 0 && look.next() == ":" {
				inner, _ := t.Schema.ByURL(unquote(look.next()))
				return inner
			}
		}
	}
	return nil
}

// value walks a value of f, which may be nil. whole allows a list or a map.
func (o *outline) value(t *wire.Table, f *wire.Field, whole bool) bool {
	switch token := o.next(); {
	case token == "[":
		return o.list(t, f)
	case token != "{" && token != "<":
		return o.visit(site{start: o.start, end: o.end, text: unquote(token), table: t, field: f})
	case f == nil:
		return o.message(nil)
	case !o.json || !whole || !f.IsMap():
		// Text format repeats a list's name, so its index is not at hand.
		if whole && f.Repeated {
			return o.under("[*]", func() bool { return o.message(f.Message) })
		}
		return o.message(f.Message)
	}
	for {
		at, ok := o.name()
		if !ok {
			return true
		}
		if f.Key.Class == wire.String {
			at.text = strs.Quote(at.text)
		}
		if !o.under("["+at.text+"]", func() bool { return o.value(t, f.Value, false) }) {
			return false
		}
	}
}

func (o *outline) list(t *wire.Table, f *wire.Field) bool {
	for i := 0; ; {
		switch o.peek() {
		case "", "]":
			o.next()
			return true
		case ",":
			o.next()
			continue
		}
		step := ""
		if f != nil && f.Repeated {
			if step = "[*]"; f.IsList() {
				step = "[" + strconv.Itoa(i) + "]"
			}
		}
		if !o.under(step, func() bool { return o.value(t, f, false) }) {
			return false
		}
		i++
	}
}
