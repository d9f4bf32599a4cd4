package encoding

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Names is a type's fields as documents name them.
type Names struct {
	Table *wire.Table
	// Members is in step with Table.Fields.
	Members    []Member
	JSON, Text Index[*Member]
	// byTag has the member for each tag of one byte that starts a record of it,
	// but for those records that may hide an enum's number.
	byTag [128]*Member
	short [128]shortTag
}

// Member is a field, with what it takes to read and write it quickly.
type Member struct {
	*wire.Field
	// Labels holds each result of JSONName between a comma and a colon, unless that is "".
	Labels [2]Label
	// Form says how a record of it is written in JSON.
	Form Form
	// TextLabel is the result of the function of that name.
	TextLabel Label
	// jsonNames holds the results of JSONName.
	jsonNames [2]string
	// tag starts a record of one value, and packedTag one that has a length.
	tag, packedTag uint32
	index          int32
	// ranks orders the fields of a message, without and within an Any.
	ranks [2]int32
	// bit stands for the field and for every 64th after it. oneofMask has its bit, and
	// those of the rest of its oneof.
	bit, oneofMask uint64
	enum           atomic.Pointer[enumNames]
}

// NamesOf returns the names of t, which are compiled once.
func NamesOf(t *wire.Table) *Names {
	if names, ok := t.Names.Load().(*Names); ok {
		return names
	}
	return compileNames(t)
}

func compileNames(t *wire.Table) *Names {
	n := &Names{Table: t, Members: make([]Member, len(t.Fields))}
	for i, f := range t.Fields {
		m := &n.Members[i]
		m.Field, m.index, m.bit, m.Form = f, int32(i), 1<<(i%64), formOf(f)
		m.tag = uint32(protowire.EncodeTag(f.Number, f.Wire))
		m.packedTag = uint32(protowire.EncodeTag(f.Number, protowire.BytesType))
		if m.packedTag < uint32(len(n.byTag)) && (!f.IsMap() || f.Value.Enum == nil) {
			n.addTag(m, m.tag)
			if f.IsList() && f.Enum == nil && f.Class.IsPackable() {
				n.addTag(m, m.packedTag)
			}
		}
	}
	n.markOneofs()
	n.rank()
	n.index()
	t.Names.CompareAndSwap(nil, n)
	return NamesOf(t)
}

func (n *Names) markOneofs() {
	oneofs := map[*wire.Oneof]uint64{}
	for i := range n.Members {
		if m := &n.Members[i]; m.Oneof != nil {
			oneofs[m.Oneof] |= m.bit
		}
	}
	for i := range n.Members {
		m := &n.Members[i]
		m.oneofMask = m.bit | oneofs[m.Oneof]
	}
}

func (n *Names) all() []*Member {
	members := make([]*Member, len(n.Members))
	for i := range members {
		members[i] = &n.Members[i]
	}
	return members
}

// rank puts fields in the order of their numbers. In the payload of an Any they go
// as protobuf-go packs them: extensions, plain fields, and then oneof by oneof.
func (n *Names) rank() {
	group := func(m *Member) int {
		switch {
		case m.Desc.IsExtension():
			return -2
		case m.Oneof == nil:
			return -1
		}
		return m.Desc.ContainingOneof().Index()
	}
	members := n.all()
	slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(group(a), group(b)) })
	for i, m := range members {
		m.ranks = [2]int32{m.index + 1, int32(i) + 1}
	}
}

// index gives a name that two fields claim to a JSON name before a name in the
// .proto file, and then to the field that is declared first.
func (n *Names) index() {
	members := n.all()
	slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(a.Desc.Index(), b.Desc.Index()) })
	n.JSON, n.Text = newIndex[*Member](3*len(members)), newIndex[*Member](2*len(members))
	for _, m := range members {
		n.JSON.add(m.Desc.JSONName(), m)
		n.Text.add(m.TextName, m)
	}
	for _, m := range members {
		n.JSON.add(m.TextName, m)
	}
	for _, m := range members {
		// A group goes by the name of its type, and also by its own.
		if m.Wire == protowire.StartGroupType && strings.ToLower(m.TextName) == m.Name {
			n.JSON.add(m.Name, m)
			n.Text.add(m.Name, m)
		}
	}
	for _, m := range members {
		readsBack := func(name string) string {
			if found, _ := n.JSON.Get(strs.UnsafeBytes(name)); found != m {
				return ""
			}
			return string(strs.AppendJSON(nil, name))
		}
		json, proto := readsBack(m.Desc.JSONName()), readsBack(m.TextName)
		if !m.Desc.IsExtension() {
			proto = readsBack(m.Name) // only protobuf-go would take a group by the name of its type
		}
		m.jsonNames = [2]string{cmp.Or(json, proto), cmp.Or(proto, json)}
		if m.jsonNames[0] != "" {
			m.Labels = [2]Label{newLabel("," + m.jsonNames[0] + ":"), newLabel("," + m.jsonNames[1] + ":")}
		}
		m.TextLabel = TextLabel(m.Field)
	}
}

// TextLabel returns all that comes before a value of f in text format.
func TextLabel(f *wire.Field) Label {
	if f.Class == wire.Message {
		return newLabel(f.TextName + " {\n")
	}
	return newLabel(f.TextName + ": ")
}

// Of returns the member for one of the type's fields.
func (n *Names) Of(f *wire.Field) *Member { return &n.Members[f.Index] }

// JSONName returns the quoted name to write. Where the one asked for would read back
// as another field it is the member's other name, and it is "" if both would.
func (m *Member) JSONName(protoNames bool) string {
	if protoNames {
		return m.jsonNames[1]
	}
	return m.jsonNames[0]
}

// Clash returns the error for a field that has no name to write in JSON.
func (n *Names) Clash(f *wire.Field) error {
	other := "the type of the Any"
	if m, _ := n.JSON.Get([]byte(f.Desc.JSONName())); m.Field != f {
		other = "the field " + m.Name
	}
	return errs.New(errs.ErrValue, "JSON would read %s back as %s, which has the same name there. Text format can hold it", f.Name, other)
}

// HoldsNull reports whether JSON's null is a value of the member, and not its absence.
func (m *Member) HoldsNull() bool {
	return !m.Repeated && (m.Message != nil && m.Message.WellKnown == wire.JSONValue || m.Enum != nil && m.Enum.Null)
}

// UnsetIsNull reports whether EmitNulls writes the member when it is unset.
func (m *Member) UnsetIsNull() bool { return m.Presence && !m.Extension && !m.HoldsNull() }
