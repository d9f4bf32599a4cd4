package guess

import (
	"regexp"

	"github.com/dynpb/dynpb/internal/wire"
)

// firstName finds the first field's name in JSON or in text format.
var firstName = regexp.MustCompile(`^\x{feff}?(?:\s|#.*\n)*(?:\{\s*")?(\w+)`)

// RankDocuments is Sample.Rank for JSON or text. A type is ranked only if it has
// the first name in the first document, and encode can turn each of them into binary.
func RankDocuments(schema *wire.Schema, documents [][]byte, encode func(t *wire.Table, i int) ([]byte, bool)) (fits []Fit) {
	var name string
	if len(documents) > 0 {
		if found := firstName.FindSubmatch(documents[0][:min(len(documents[0]), 64<<10)]); found != nil {
			name = string(found[1])
		}
	}
	for t := range schema.Tables() {
		if name != "" && t.Named(name) == nil || t.WellKnown != wire.Ordinary {
			continue
		}
		messages, ok := make([][]byte, len(documents)), true
		for i := 0; i < len(documents) && ok; i++ {
			messages[i], ok = encode(t, i)
		}
		if ok {
			fits = append(fits, NewSample(messages...).Judge(t))
		}
	}
	return rank(schema, fits)
}
