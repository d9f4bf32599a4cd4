package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// file gathers declarations by their full names. One file has one package, so
// what is left of other packages' names becomes messages that only hold others.
type file struct {
	*Samples
	// renames moves the types of the packages google.* aside.
	renames bool
	root    scope
	scopes  map[protoreflect.FullName]*scope
	imports map[string]bool
	// syntaxes holds those of the declarations. Editions can say all that the others can.
	syntaxes map[protoreflect.Syntax]bool
	shapes   map[*shape]protoreflect.FullName
	// pending declares the types that fields have named.
	pending []func()
}

// scope is a message, an enum or a part of a package's name.
type scope struct {
	name protoreflect.Name
	// keyword is "" for what only holds others.
	keyword, comment string
	// lines write the body, once the syntax is known.
	lines []func(protoreflect.Syntax) string
	inner []*scope
}

// File returns a .proto file for the samples. Call it last. With ErrUnknownField it
// still returns one, which explains all that can be.
func (s *Samples) File() (string, error) {
	if s.count == 0 {
		return "", errs.New(errs.ErrValue, "there is no sample to infer a schema from")
	}
	k := folder{budget: 16 * maxFields}
	for _, n := range s.named {
		if n.table == nil {
			k.fold(n.shape)
			continue
		}
		s.dropDeclared(n)
		for _, f := range n.shape.fields {
			if v, _ := f.judge(); v.hasShape() {
				k.fold(f.inner)
			}
		}
	}
	w := newFile(s, false)
	// A message cannot have the name of a package that is imported.
	if google := w.scopes["google"]; google != nil && len(w.imports) > 0 && (len(w.root.inner) > 1 || len(google.inner) > 1 && w.scopes["google.protobuf"] != nil) {
		w = newFile(s, true)
	}
	return w.String(), s.problem
}

func newFile(s *Samples, renames bool) *file {
	w := &file{
		Samples: s, renames: renames, scopes: map[protoreflect.FullName]*scope{}, imports: map[string]bool{},
		syntaxes: map[protoreflect.Syntax]bool{}, shapes: map[*shape]protoreflect.FullName{},
	}
	for _, n := range s.named {
		if n.table == nil {
			w.shapes[n.shape] = w.rename(n.name)
			w.declareShape(w.rename(n.name), n.shape)
		} else {
			w.message(n.table)
		}
		for len(w.pending) > 0 {
			declare := w.pending[0]
			w.pending = w.pending[1:]
			declare()
		}
	}
	return w
}

// rename returns the name under which a type is declared.
func (w *file) rename(name protoreflect.FullName) protoreflect.FullName {
	if rest, ok := strings.CutPrefix(string(name), "google."); ok && w.renames {
		return protoreflect.FullName("google_." + rest)
	}
	return name
}

// scope returns the scope of the name, and makes it and those around it if need be.
func (w *file) scope(name protoreflect.FullName) *scope {
	if name == "" {
		return &w.root
	}
	if w.scopes[name] == nil {
		outer := w.scope(name.Parent())
		w.scopes[name] = &scope{name: name.Name()}
		outer.inner = append(outer.inner, w.scopes[name])
	}
	return w.scopes[name]
}

func (w *file) declareShape(name protoreflect.FullName, h *shape) {
	s := w.scope(name)
	s.keyword, s.comment = "message", "seen "+strs.Count(h.messages, "time")
	if h.recursive {
		s.comment += "; recursive"
	}
	w.inferred(name, h, func(string) bool { return false })
}

// inferred adds the fields of a shape to the message with the name.
func (w *file) inferred(name protoreflect.FullName, h *shape, taken func(string) bool) {
	s := w.scope(name)
	if h.overflowed {
		w.cannot("%s has too many different fields", name)
	}
	for _, f := range h.fields {
		v, whole := f.judge()
		if f.isReserved() {
			w.cannot("%s has the field %d, whose number protobuf reserves", name, f.number)
			continue
		}
		if !whole {
			v.doubt = "some of its records have another wire type, and stay unknown"
			w.cannot("field %d of %s has several wire types, so they may be of several types", f.number, name)
		}
		d := declaration{
			name: "field" + strconv.Itoa(int(f.number)), number: f.number, kind: v.kind, typeName: v.kind.String(),
			repeated: f.maxRun > 1 || v.packed, packed: v.packed, presence: true, utf8: true,
		}
		for taken(d.name) {
			d.name += "x"
		}
		switch {
		case v.inexact && w.AllowReordering:
			v.kind, v.doubt = protoreflect.MessageKind, "JSON would give it back in other bytes"
			d.kind, d.typeName = v.kind, w.nameShape(name, f)
		case v.inexact:
			v.doubt = "reads as " + w.nameShape(name, f) + ", but JSON would give that back in other bytes"
		case v.hasShape():
			d.typeName = w.nameShape(name, f)
		}
		d.comment = f.comment(h, v)
		w.add(s, d)
	}
}

// nameShape returns the name of the type of a field of holder, which is declared beside that.
func (w *file) nameShape(holder protoreflect.FullName, f *field) string {
	name, ok := w.shapes[f.inner]
	if !ok {
		const longest = 40
		name = holder + protoreflect.FullName("_"+strconv.Itoa(int(f.number)))
		if len(name.Name()) > longest {
			name = name.Parent().Append(protoreflect.Name(rootName + strconv.Itoa(len(w.shapes))))
		}
		for w.isTaken(name) {
			name += "x"
		}
		w.shapes[f.inner] = name
		w.scope(name)
		w.pending = append(w.pending, func() { w.declareShape(name, f.inner) })
	}
	if name.Parent() == holder.Parent() {
		return string(name.Name())
	}
	return "." + string(name)
}

func (w *file) isTaken(name protoreflect.FullName) bool {
	if t := w.named[0].table; t != nil {
		if other, err := t.Schema.Exact(string(name)); other != nil || err != nil {
			return true
		}
	}
	return w.scopes[name] != nil || w.byName[name] != nil
}

func (w *file) add(s *scope, d declaration) {
	if d.kind == protoreflect.GroupKind {
		w.syntaxes[protoreflect.Editions] = true
	}
	s.lines = append(s.lines, d.line)
}

func (w *file) String() string {
	syntax := protoreflect.Editions
	if all := slices.Collect(maps.Keys(w.syntaxes)); len(all) < 2 {
		syntax = cmp.Or(append(all, protoreflect.Proto3)...)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "// Inferred from %s. A field's comment says how many of its messages had it.\n", strs.Count(w.count, "sample"))
	if syntax == protoreflect.Editions {
		out.WriteString("edition = \"2023\";\n")
	} else {
		fmt.Fprintf(&out, "syntax = %q;\n", syntax)
	}
	top, parts := &w.root, []string(nil)
	for len(top.inner) == 1 && top.inner[0].keyword == "" {
		top, parts = top.inner[0], append(parts, string(top.inner[0].name))
	}
	if parts != nil {
		fmt.Fprintf(&out, "\npackage %s;\n", strings.Join(parts, "."))
	}
	for i, path := range slices.Sorted(maps.Keys(w.imports)) {
		fmt.Fprintf(&out, "%simport %q;\n", "\n"[min(i, 1):], path)
	}
	if syntax == protoreflect.Editions {
		out.WriteString("\noption features.json_format = LEGACY_BEST_EFFORT;\n")
	}
	for _, s := range top.inner {
		out.WriteString("\n")
		s.write(&out, syntax, "")
	}
	return out.String()
}

func (s *scope) write(out *strings.Builder, syntax protoreflect.Syntax, margin string) {
	fmt.Fprintf(out, "%s%s %s {", margin, cmp.Or(s.keyword, "message"), s.name)
	if comment := cmp.Or(s.comment, "holds only types"); s.keyword == "" || s.comment != "" {
		out.WriteString(" // " + comment)
	}
	out.WriteString("\n")
	for _, line := range s.lines {
		if text := line(syntax); text != "" {
			out.WriteString(margin + "  " + text + "\n")
		}
	}
	for i, inner := range s.inner {
		if i > 0 || len(s.lines) > 0 {
			out.WriteString("\n")
		}
		inner.write(out, syntax, margin+"  ")
	}
	out.WriteString(margin + "}\n")
}
