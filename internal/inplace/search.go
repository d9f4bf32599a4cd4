package inplace

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/encoding/reflected"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file is the fast path for ClearField("..name"). A redaction has to visit every message, and encoding them
// all for a shadow would cost several times as much as the visit. So a search walks the messages in place. It falls
// back to the shadow at anything that needs the executor's rules: unknown fields, an Any, an extension, a number
// that a closed enum lacks, or nesting so deep that it may be a cycle.

// Selector returns the fields and the entries that a ".." names in a message of the type t.
type Selector func(t *wire.Table) []tree.Step

type search struct {
	selects Selector
	found   []match
	// budget is how many more messages the search may visit. A message that is shared by many parents is visited
	// once for each, so without a budget the work could grow exponentially.
	budget int
}

type match struct {
	in protoreflect.Message
	at *tree.Step
}

func (h *Host) search(selects Selector) (found []match, ok bool) {
	s := search{selects: selects, budget: 1 << 24}
	ok = h.Ready() && !h.family.shadowed && s.visit(h.Message, h.Table, selects(h.Table), wire.DefaultDepth)
	return s.found, ok
}

// IsPlain reports whether a search meets nothing that needs the shadow. If so, the message has no unknown field at
// any depth.
func (h *Host) IsPlain() bool {
	_, ok := h.search(func(*wire.Table) []tree.Step { return nil })
	return ok
}

// ClearEverywhere clears the selected places at every depth. If it returns false, it has changed nothing.
func (h *Host) ClearEverywhere(selects Selector) bool {
	found, ok := h.search(selects)
	if !ok {
		return false
	}
	for _, m := range found {
		if f := m.at.Field; m.at.Select == tree.Field {
			m.in.Clear(f.Desc)
		} else {
			m.in.Mutable(f.Desc).Map().Clear(reflected.MapKey(f, m.at.Key))
		}
	}
	return true
}

// visit searches m, and at most levels levels below it. places has what the path selects in m's type. visit returns
// false if the search must fall back to the shadow.
func (s *search) visit(m protoreflect.Message, t *wire.Table, places []tree.Step, levels int) bool {
	if s.budget--; s.budget < 0 || levels < 0 || len(m.GetUnknown()) > 0 || hasOpaquePart(m, t) {
		return false
	}
	outer := len(s.found)
	for i := range places {
		if isSet(m, &places[i]) {
			s.found = append(s.found, match{m, &places[i]})
		}
	}
	own := s.found[outer:]
	for _, f := range t.Fields {
		mayHide := f.Element().Class == wire.Message || f.IsClosed()
		if mayHide && !f.Extension && m.Has(f.Desc) && !s.visitField(f, m.Get(f.Desc), own, levels-1) {
			return false
		}
	}
	return true
}

// visitField is visit for the values of a field.
func (s *search) visitField(f *wire.Field, value protoreflect.Value, own []match, levels int) bool {
	item := items{s, f, own, nil, levels}
	if t := f.Element().Message; t != nil {
		item.places = s.selects(t)
	}
	switch {
	case f.IsMap():
		return item.visitEntries(value.Map())
	case f.Repeated:
		list := value.List()
		for i := range list.Len() {
			if !item.visit(list.Get(i), "") {
				return false
			}
		}
		return true
	}
	return item.visit(value, "")
}

// items is a search through the values of one field. own has the matches in the field's message.
type items struct {
	*search
	field  *wire.Field
	own    []match
	places []tree.Step
	levels int
}

// visitEntries has a value receiver, so that items escapes to the heap only in a search through a map.
func (s items) visitEntries(entries protoreflect.Map) bool {
	for key, value := range entries.Range {
		if !s.visit(value, key.String()) {
			return false
		}
	}
	return true
}

func (s *items) visit(value protoreflect.Value, key string) bool {
	element, before := s.field.Element(), len(s.found)
	if element.Message == nil {
		return element.Enum.Allows(uint64(value.Enum()))
	}
	ok := s.search.visit(value.Message(), element.Message, s.places, s.levels)
	for _, m := range s.own {
		// A value that is cleared as a whole must not be changed inside, since the caller may still hold it.
		if m.at.Field == s.field && (m.at.Select == tree.Field || m.at.Key.Text == key) {
			s.found = s.found[:before]
		}
	}
	return ok
}

func isSet(m protoreflect.Message, at *tree.Step) bool {
	f := at.Field
	if f.Extension || !m.Has(f.Desc) {
		return false
	}
	return at.Select == tree.Field || m.Get(f.Desc).Map().Has(reflected.MapKey(f, at.Key))
}

// hasOpaquePart reports whether m is an Any, has an extension, or is a Builder, which may have shadowed records.
func hasOpaquePart(m protoreflect.Message, t *wire.Table) bool {
	return t.WellKnown == wire.Any || reflected.IsView(m) || t.Desc.ExtensionRanges().Len() > 0 && hasExtension(m)
}

func hasExtension(m protoreflect.Message) bool {
	for desc := range m.Range {
		if desc.IsExtension() {
			return true
		}
	}
	return false
}
