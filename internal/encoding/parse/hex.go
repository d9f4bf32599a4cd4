package parse

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// hexToBase64 returns the JSON with the values of the Hex fields as protojson
// wants them. Base64 is the shorter, so padding keeps every column in its place.
func (d *document) hexToBase64() ([]byte, error) {
	out := bytes.Clone(d.src)
	var failed *site
	o := d.outline(func(at site) bool {
		if at.isName || at.field == nil || !at.field.IsHex(d.Hex) || at.end-at.start < 2 || d.src[at.start] != '"' || d.src[at.end-1] != '"' {
			return true
		}
		data, err := hex.DecodeString(at.text)
		if err != nil {
			failed = &at
			return false
		}
		token := out[at.start:at.end]
		copy(token, bytes.Repeat([]byte{' '}, len(token)))
		copy(token, `"`+base64.RawStdEncoding.EncodeToString(data)+`"`)
		return true
	})
	if failed != nil {
		err := errs.New(errs.ErrMalformed, "expected hex digits in pairs, not %s", strs.Brief(failed.text))
		return nil, errs.PrependPath(d.place(err, failed.start), o.path())
	}
	return out, nil
}
