package edit

// tally sums the results of a file's records.
type tally struct {
	// matched and whyNot are by edit, and nil before the first record.
	matched []bool
	whyNot  []error
	// whyNotIn says which record whyNot is about, if there may be others.
	whyNotIn string
}

func (t *tally) add(r result) {
	if t.matched == nil {
		t.matched, t.whyNot = make([]bool, len(r.matched)), r.whyNot
	}
	for i, matched := range r.matched {
		t.matched[i] = t.matched[i] || matched
	}
}
