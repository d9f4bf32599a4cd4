package guess

import (
	"fmt"

	"github.com/dynpb/dynpb/internal/inspect/schemaless"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Misfit says why binary messages seem to have another type than t, and which
// types fit them better. why is "" if there is no reason to think so.
func Misfit(t *wire.Table, messages [][]byte) (why string, better []*wire.Table) {
	s := NewSample(messages...)
	fit := s.Judge(t)
	if fit.Share >= 0.5 && !fit.Clashes || 2*s.root.broken > s.root.messages {
		return "", nil
	}
	for _, other := range s.Rank(t.Schema) {
		if other.Rank == 1 && other.Fits() && !other.Clashes && other.Share >= fit.Share && other.Table != t {
			better = append(better, other.Table)
		}
	}
	switch {
	// A file that is newer than its schema fits badly too, but no other type fits
	// it better. Damage is left to the decoder, which knows its place.
	case better == nil && (fit.Known > 0 || fit.Invalid || !wire.IsMessage(messages[0], wire.Top) || t.Name() == schemaless.TypeName):
		return "", nil
	case fit.Share >= 0.5 || fit.Invalid:
		return fmt.Sprintf("the data does not look like %s: %s", t.Name(), fit.Objection), better
	case fit.Known > 0:
		return fmt.Sprintf("most of the data does not fit %s, which explains %s of it", t.Name(), strs.Percent(fit.Share)), better
	}
	return "no field matched " + t.Name(), better
}
