package feed

import (
	"errors"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/errs"
)

// NewGaps returns an error for each required field that the message after lacks, and that the message before did
// not. Elements may have moved, so the gaps are counted by their field. before may be nil.
func NewGaps(before, after *dynamic.Message) (gaps []*dynamic.Error) {
	fieldOf := func(gap *dynamic.Error) string { return errs.PlaceOf(gap).Starred().String() }
	now := gapsOf(after)
	if len(now) == 0 {
		return nil
	}
	old := map[string]int{}
	for _, gap := range gapsOf(before) {
		old[fieldOf(gap)]++
	}
	for _, gap := range now {
		field := fieldOf(gap)
		if old[field]--; old[field] < 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// gapsOf is MissingRequired with places that are data, and that hide the keys of secret maps.
func gapsOf(m *dynamic.Message) (gaps []*dynamic.Error) {
	count := len(m.MissingRequired())
	if count == 0 {
		return nil
	}
	for e := range inspect.Check(m) {
		if errors.Is(e, dynamic.ErrRequired) {
			gaps = append(gaps, e)
		}
		if len(gaps) == count {
			break
		}
	}
	return gaps
}
