package feed

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file keeps what --salvage and --skip-damaged have gone past, to be reported at the end.

// maxListed is how many damaged records are reported one by one.
const maxListed = 10

type damage struct {
	listed console.List
	// skipped counts the records that were left out, and salvaged those that were used,
	// whose only fault is a string that is not UTF-8.
	skipped, salvaged int
}

// addRecord notes the damage to a record of a stream that goes on.
func (d *damage) addRecord(err error, salvaged bool) {
	if d.skipped+d.salvaged < maxListed {
		d.listed = append(d.listed, err)
	}
	if salvaged {
		d.salvaged++
	} else {
		d.skipped++
	}
}

// isDamage reports whether err is a fault in the data, so that what lies before it is sound.
func isDamage(err error) bool {
	e, ok := errors.AsType[*input.Error](err)
	return ok && e.Damage
}

// salvages reports whether err is damage that ends only its file, and keeps it for Outcome.
func (r *Reader) salvages(err error) bool {
	if !isDamage(err) || !r.Salvage && !r.Input.SkipDamaged {
		return false
	}
	r.damage.listed = append(r.damage.listed, err)
	return true
}

// Damaged reports whether --salvage or --skip-damaged has gone past any damage.
func (r *Reader) Damaged() bool { return len(r.damage.listed) > 0 }

// Outcome returns the result of a command that has written its output. Damage
// outranks err if that is only a plain no.
func (r *Reader) Outcome(err error) error {
	all := slices.Clip(r.damage.listed)
	if n := r.damage.salvaged; n > 1 {
		all = append(all, fmt.Errorf("read past strings that are not UTF-8 in %s", strs.Count(n, "record")))
	}
	if n := r.damage.skipped; n > 0 {
		all = append(all, fmt.Errorf("skipped %s", strs.Count(n, "damaged record")))
	}
	switch {
	case len(all) == 0:
		return err
	case err == nil || errors.Is(err, console.ErrNo):
		return all
	}
	return append(all, err)
}
