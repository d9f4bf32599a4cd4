package encoding

import (
	"slices"
	"strings"
	"sync"

	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// This file knows the names of an enum's values, as the schema has them and as people spell them.

// EnumValue returns the number that a name stands for in the member's enum.
func (m *Member) EnumValue(name []byte) (bits uint64, ok bool) { return m.enumNames().values.Get(name) }

// enumNames is what is compiled for an enum when it is first met.
type enumNames struct {
	values Index[uint64]
	// json holds, for small numbers, the result of JSONEnum.
	json []string
	// loose is the result of looseNames, which few documents need.
	loose func() map[string][]uint64
}

func (m *Member) enumNames() *enumNames {
	if names := m.enum.Load(); names != nil {
		return names
	}
	values := m.Enum.Desc.Values()
	names := &enumNames{
		values: newIndex[uint64](values.Len()),
		json:   make([]string, min(2*values.Len(), 256)),
		loose:  sync.OnceValue(func() map[string][]uint64 { return looseNames(m.Enum) }),
	}
	for i := range values.Len() {
		names.values.add(string(values.Get(i).Name()), uint64(values.Get(i).Number()))
	}
	for i := range names.json {
		names.json[i] = QuotedEnum(m.Enum, uint64(i))
	}
	m.enum.Store(names)
	return names
}

// JSONEnum is QuotedEnum for the member's enum.
func (m *Member) JSONEnum(bits uint64) string {
	if names := m.enumNames(); bits < uint64(len(names.json)) {
		return names.json[bits]
	}
	return QuotedEnum(m.Enum, bits)
}

// QuotedEnum returns the string that JSON has for a number of an enum, or "".
func QuotedEnum(e *wire.Enum, bits uint64) string {
	if own, ok := e.JSONName(int32(bits)); ok {
		return string(strs.AppendJSON(nil, own))
	}
	if name := e.Name(bits); name != "" {
		return `"` + name + `"`
	}
	return ""
}

// LooseEnumValue is EnumValue for a name such as strict_dns or RunStarted, which must fit just
// one value once case, underscores and the enum's prefix are ignored.
func (m *Member) LooseEnumValue(name string) (bits uint64, ok bool) {
	return onlyFit(m.enumNames().loose(), name)
}

// LooseEnumValue is Member.LooseEnumValue for a single use.
func LooseEnumValue(e *wire.Enum, name string) (bits uint64, ok bool) {
	return onlyFit(looseNames(e), name)
}

func onlyFit(names map[string][]uint64, name string) (bits uint64, ok bool) {
	if fits := names[fold(name)]; len(fits) == 1 {
		return fits[0], true
	}
	return 0, false
}

// looseNames returns the numbers that each folded name could mean. The prefix of an enum is its
// own name, or the words that all its values start with.
func looseNames(e *wire.Enum) map[string][]uint64 {
	values := e.Desc.Values()
	prefixes := []string{"", fold(string(e.Desc.Name())), fold(sharedWords(e))}
	names := map[string][]uint64{}
	for i := range values.Len() {
		full, bits := fold(string(values.Get(i).Name())), uint64(values.Get(i).Number())
		for _, prefix := range prefixes {
			if name := strings.TrimPrefix(full, prefix); name != "" && !slices.Contains(names[name], bits) {
				names[name] = append(names[name], bits)
			}
		}
	}
	return names
}

// sharedWords returns what all the names of the enum's values start with, up to an underscore.
func sharedWords(e *wire.Enum) string {
	values := e.Desc.Values()
	if values.Len() < 2 {
		return ""
	}
	shared := string(values.Get(0).Name())
	for i := range values.Len() {
		for !strings.HasPrefix(string(values.Get(i).Name()), shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared[:strings.LastIndexByte(shared, '_')+1]
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
