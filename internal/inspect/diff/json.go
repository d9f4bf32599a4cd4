package diff

import (
	"bytes"
	stdjson "encoding/json"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/encoding/json"
	"github.com/dynpb/dynpb/internal/tree"
)

// object is a change in JSON.
type object struct {
	Kind    string `json:"kind"`
	OldPath string `json:"oldPath,omitempty"`
	NewPath string `json:"newPath,omitempty"`
	// A value that is too long, is secret or has no JSON form is left out.
	Old stdjson.RawMessage `json:"old,omitempty"`
	New stdjson.RawMessage `json:"new,omitempty"`
	// The sizes stand for values that are left out: in elements for a whole list,
	// and otherwise in bytes, as is FirstDifference.
	OldSize         *int `json:"oldSize,omitempty"`
	NewSize         *int `json:"newSize,omitempty"`
	FirstDifference *int `json:"firstDifference,omitempty"`
	Moved           int  `json:"moved,omitempty"`
	Redacted        bool `json:"redacted,omitempty"`
}

// JSON returns the change for programs. With full it leaves out no value for
// being long or secret.
func (c *Change) JSON(full bool, options encoding.WriteOptions) []byte {
	const longest = 4096
	j := object{Kind: c.Kind.String()}
	j.OldPath, j.NewPath = c.Paths(full)
	switch {
	case c.Kind == Reordered:
		j.Moved = c.Tally.Differing
	case !full && (c.secret || c.Old.HasSecret() || c.New.HasSecret()):
		j.Redacted = true
	case !full && c.Old.Shape != tree.Single:
		j.OldSize, j.NewSize, j.FirstDifference = &c.Tally.Old, &c.Tally.New, &c.Tally.First
	default:
		fits := full || !c.damaged && max(c.Old.Size(), c.New.Size()) <= longest
		encode := func(v *tree.Value) (stdjson.RawMessage, *int) {
			if v.Field == nil {
				return nil, nil
			}
			if fits {
				if text, err := json.Write(nil, v, options); err == nil {
					return text, nil
				}
			}
			return nil, new(int(v.Size()))
		}
		j.Old, j.OldSize = encode(&c.Old)
		j.New, j.NewSize = encode(&c.New)
		if !fits && (c.damaged || c.isLong()) {
			j.FirstDifference = new(firstDifference(c.Old.Data, c.New.Data))
		}
	}
	var line bytes.Buffer
	encoder := stdjson.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(j) // the values are valid JSON
	return bytes.TrimSpace(line.Bytes())
}
