package edit

// tally has what each edit has met: in one message, or summed over a file. It is nil before the first record.
type tally []outcome

type outcome struct {
	matched bool
	// whyNot says what the first message lacked, if that is known.
	whyNot error
}

// add takes the tally of a later message, and may keep it.
func (t *tally) add(later tally) {
	if *t == nil {
		*t = later
	}
	for i, o := range later {
		(*t)[i].matched = (*t)[i].matched || o.matched
	}
}

// matched counts the edits that have matched.
func (t tally) matched() (n int) {
	for _, o := range t {
		if o.matched {
			n++
		}
	}
	return n
}
