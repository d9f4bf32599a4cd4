package wire

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
)

// This file checks a message that moves from one load of a schema to another. The new load reads the bytes by field
// number, so a field that has been narrowed, or whose number has been reused, would otherwise get another value
// without any error.

// Origin is the type that a message comes from, paired with the table of another load that receives the message.
type Origin struct {
	// Table is the type as its own load has it.
	Table *Table

	target *Table
	// key is the *Table or the descriptor under which the origin is cached.
	key any
	// alike is set if no value of the type can change its meaning in the target, so that Check need not read the
	// message.
	alike bool
}

// OriginOf returns the type from as an origin of messages for t.
func (t *Table) OriginOf(from *Table) *Origin {
	return t.origin(from, func() *Table { return from })
}

// OriginOfDescriptor is OriginOf for a type that has only a descriptor, such as a generated one.
func (t *Table) OriginOfDescriptor(desc protoreflect.MessageDescriptor) *Origin {
	return t.origin(desc, func() *Table {
		if desc == t.Desc {
			return t
		}
		return NewSchema([]protoreflect.FileDescriptor{desc.ParentFile()}).Of(desc)
	})
}

// origin returns the cached Origin for a key, or makes one. It caches only the latest few, since each keeps its
// whole load alive.
func (t *Table) origin(key any, table func() *Table) *Origin {
	const cacheKey, remembered = "\x00origins", 4
	known, _ := t.Cache.Load(cacheKey).([]*Origin)
	for _, o := range known {
		if o.key == key {
			return o
		}
	}
	o := &Origin{Table: table(), target: t, key: key}
	// Only a whole load knows the types that its Any fields hold.
	_, opensAny := key.(*Table)
	o.alike = o.Table == nil || alike(o.Table, t, opensAny, map[[2]*Table]bool{})
	t.Cache.Store(cacheKey, append([]*Origin{o}, known[:min(len(known), remembered-1)]...))
	return o
}

func alike(from, to *Table, opensAny bool, seen map[[2]*Table]bool) bool {
	if from == to || seen[[2]*Table{from, to}] {
		return true
	}
	seen[[2]*Table{from, to}] = true
	if from.WellKnown == Any && opensAny {
		return false
	}
	for _, f := range from.Fields {
		g, err := counterpart(f, to)
		switch {
		case err != nil:
			return false
		case g == nil:
		case f.Kind != g.Kind || g.Oneof != nil && (f.Oneof == nil || f.Oneof.Name != g.Oneof.Name):
			return false
		case f.Enum != nil && !g.Enum.hasAllOf(f.Enum):
			return false
		case f.Message != nil && !alike(f.Message, g.Message, opensAny, seen):
			return false
		}
	}
	return true
}

func (e *Enum) hasAllOf(other *Enum) bool {
	values := other.Desc.Values()
	for i := range values.Len() {
		if e.CheckMeaning(other.Desc, uint64(values.Get(i).Number())) != nil {
			return false
		}
	}
	return other.Closed || !e.Closed
}

// Check fails if a value in the message b would mean something else in the target. A
// field that the target lacks is no fault: it becomes an unknown field.
func (o *Origin) Check(b []byte, depth Depth) error {
	if o.alike {
		return nil
	}
	// The unknown fields of a proto.Message may be any bytes.
	if _, err := o.Table.Check(b, Depth{Limit: MaxDepth}); err != nil {
		return err
	}
	return checkMeaning(o.Table, o.target, b, depth)
}

// Admit fails unless the message b, of the type from, is valid as a t and means the same there.
func (t *Table) Admit(from *Table, b []byte, depth Depth) error {
	if from == t {
		return nil
	}
	if err := t.OriginOf(from).Check(b, depth); err != nil {
		return err
	}
	_, err := t.Check(b, depth)
	return err
}

func changesMeaning(format string, args ...any) *errs.Error {
	err := errs.New(errs.ErrValue, "the value is from another load, and "+format, args...)
	err.Advice = "To go by number all the same, decode the message's binary encoding"
	return err
}

// counterpart returns the field of t that gets the records of f, or nil if they become unknown.
func counterpart(f *Field, t *Table) (*Field, *errs.Error) {
	g := t.Field(f.Number)
	switch {
	case g == nil:
		if moved := t.Named(f.Name); moved != nil && moved.Name == f.Name {
			return nil, changesMeaning("its field has the number %d there and %d here", f.Number, moved.Number)
		}
	case g.Name != f.Name:
		return nil, changesMeaning("here its number %d is that of %s", f.Number, g.Name)
	case !sameSort(f, g):
		return nil, changesMeaning("its type %s is %s here", f.WholeTypeName(), g.WholeTypeName())
	}
	return g, nil
}

// sameSort reports whether g can read at least some values of f with their meaning intact.
func sameSort(f, g *Field) bool {
	switch {
	case f.Wire != g.Wire || f.Repeated != g.Repeated || f.IsMap() != g.IsMap():
		return false
	case f.Class == Message:
		return g.Class == Message && f.Message.WellKnown == g.Message.WellKnown
	}
	return f.Class == g.Class || f.Class.IsInteger() && g.Class.IsInteger() || f.Class.IsText() && g.Class.IsText()
}

func checkMeaning(from, to *Table, b []byte, depth Depth) error {
	if from == to {
		return nil
	}
	if inner, payload, _ := from.Unpack(b, depth); inner != nil {
		switch target, unresolved := to.Schema.ByURL(inner.Name()); {
		case target != nil:
			return errs.PrependPath(target.OriginOf(inner).Check(payload, depth.Below()), inner.Self.Step())
		case !unresolved.LacksType:
			return unresolved
		}
	}
	var (
		scratch [8]Run
		oneofs  []*Oneof
	)
	for _, run := range from.Scan(b, scratch[:]).Runs {
		g, err := counterpart(run.Field, to)
		if g != nil && g.Oneof != nil {
			if slices.Contains(oneofs, g.Oneof) {
				err = changesMeaning("here its field shares the oneof %s with another that is set", g.Oneof.Name)
			}
			oneofs = append(oneofs, g.Oneof)
		}
		if err != nil {
			return errs.PrependPath(err, run.Field.Step())
		}
		if g == nil {
			continue
		}
		if err := checkValues(&run, g, b, depth); err != nil {
			return err
		}
	}
	return nil
}

// checkValues checks each value of a run of the message b against the field g.
func checkValues(run *Run, g *Field, b []byte, depth Depth) error {
	f := run.Field
	for item := range run.Items(b) {
		err := checkValue(f.Element(), g.Element(), item.Bits, item.Data, depth.In(f))
		if err == nil && f.IsMap() {
			err = checkValue(f.Key, g.Key, item.Key.Bits, nil, depth)
		}
		switch {
		case err == nil:
		case f.IsMap(): // a key may be secret in either load
			return errs.PrependPath(err, f.Step(), errs.Every())
		case f.Repeated:
			return errs.PrependPath(err, f.Step(), errs.Index(int(item.Key.Bits)))
		default:
			return errs.PrependPath(err, f.Step())
		}
	}
	return nil
}

func checkValue(f, g *Field, bits uint64, data []byte, depth Depth) error {
	switch {
	case !sameSort(f, g):
		return changesMeaning("its type %s is %s here", f.TypeName(), g.TypeName())
	case f.Class == Message:
		return checkMeaning(f.Message, g.Message, data, depth)
	case f.Kind != g.Kind && f.Class.IsInteger() && !sameInteger(f, g, bits):
		return changesMeaning("its %s would be another number as the %s that it is here", f.TypeName(), g.TypeName())
	case f.Enum != nil && g.Enum != nil:
		return g.Enum.CheckMeaning(f.Enum.Desc, bits)
	}
	return nil
}

// sameInteger reports whether g reads the encoding of a number of f as that number.
func sameInteger(f, g *Field, bits uint64) bool {
	var w Buffer
	w.Number(f, bits)
	read, _ := g.ReadNumber(w.Inline, 0)
	return read == bits && g.Fits(bits, f.Class == Signed && int64(bits) < 0)
}

// CheckMeaning fails if a number of the enum from, which may be of another load, would mean
// something else in e. A value that e lacks altogether is no fault, unless e is closed.
func (e *Enum) CheckMeaning(from protoreflect.EnumDescriptor, bits uint64) error {
	value := from.Values().ByNumber(protoreflect.EnumNumber(bits))
	if from != e.Desc && value != nil {
		named := e.Desc.Values().ByName(value.Name())
		if named != nil && named.Number() != value.Number() || named == nil && e.Name(bits) != "" {
			return changesMeaning("its name and its number do not go together in %s here", e.Desc.FullName())
		}
	}
	if !e.Allows(bits) {
		return e.Undeclared(bits)
	}
	return nil
}
